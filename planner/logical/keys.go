package logical

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// This file says which variables may, and which must, be bound before a node is evaluated.

// Blocked returns the variables that must not be bound in a node's first input from outside. They are those that it
// reads or hides, and that its input does not certainly bind. In { OPTIONAL { ?s :p ?x } FILTER(!BOUND(?x)) }, a value
// for ?x would turn every solution away.
func Blocked(n Node) algebra.Vars {
	switch n := n.(type) {
	case *Project:
		return n.Input.Props().Mentioned.Without(n.Vars)
	case *Distinct:
		if !n.Reduced {
			return n.props.Possible.Without(n.props.Certain)
		}
	case *InGraph:
		return algebra.TermVars(n.Name).Only(n.Input.Props().Mentioned)
	case *Filter, *Extend, *Unfold, *LeftJoin, *Minus:
		return OwnVars(n).Without(Inputs(n)[0].Props().Certain)
	}
	return nil
}

// StandsAlone reports whether a node has to be evaluated once, with no keys at all. Keys beneath a LIMIT or a GROUP BY
// change which rows it sees, and UUID() has one value for a solution however many keys it joins with.
func StandsAlone(n Node) bool {
	switch n.(type) {
	case *Slice, *Group, *Table:
		return true
	}
	return slices.ContainsFunc(Exprs(n), (*Expr).IsVolatile)
}

func keyableOf(n Node) algebra.Vars {
	if StandsAlone(n) {
		return nil
	}
	switch n := n.(type) {
	case *Request:
		// Each batch of keys might see other rows of a pattern with a LIMIT.
		if n.Target.Members[0].Traits.BindJoin == members.BindNever || Has(n, HasSlice) {
			return nil
		}
		return n.props.Certain.Without(boundByBuiltinsAlone(n.Pattern))
	case *Call:
		if len(n.Params) > 0 {
			return nil
		}
	case *Deferred:
		return keyableWhenPlanned(n.Pattern)
	case *Scan, *Path, *Closure, *Forward:
		return n.Props().Possible
	case *Join, *Union:
		return unionOf(Inputs(n), func(p *Props) algebra.Vars { return p.Keyable })
	case *InGraph:
		return algebra.TermVars(n.Name).With(n.Input.Props().Keyable...).Without(Blocked(n))
	}
	keyable := Inputs(n)[0].Props().Keyable
	if blocked := Blocked(n); len(blocked) > 0 {
		return keyable.Without(blocked)
	}
	return keyable
}

// boundByBuiltinsAlone returns the variables for which a key would not help, since only a function binds them.
func boundByBuiltinsAlone(pattern Node) algebra.Vars {
	if !Has(pattern, HasBuiltin) {
		return nil
	}
	return pattern.Props().Certain.Without(WithoutBuiltins(pattern, nil).Props().Certain)
}

// WithoutBuiltins returns a pattern without those built-in services for which test holds, or all if it is nil.
func WithoutBuiltins(pattern Node, test func(*Forward) bool) Node {
	if !Has(pattern, HasBuiltin) {
		return pattern
	}
	if forward, ok := pattern.(*Forward); ok && (test == nil || test(forward)) {
		return Unit()
	}
	return Map(pattern, func(part Node) Node { return WithoutBuiltins(part, test) })
}

func keyableWhenPlanned(pattern algebra.Op) algebra.Vars {
	for op := range algebra.All(pattern) {
		if _, sliced := op.(*algebra.Slice); sliced || slices.ContainsFunc(algebra.Exprs(op), expr.Volatile) {
			return nil
		}
	}
	if service, ok := pattern.(*algebra.Service); ok {
		if len(service.Params) > 0 {
			return nil
		}
		pattern = service.Input
	}
	return algebra.Certain(pattern)
}

func requiredOf(n Node) algebra.Vars {
	if !Has(n, HasRemote) {
		return nil
	}
	switch n := n.(type) {
	case *Request:
		return n.Needs
	case *Slice, *Group, *Closure:
		return nil
	case *Call:
		return OwnVars(n).With(n.Input.Props().Required...)
	case *Deferred:
		return algebra.Vars{n.By}.With(inputsOfClauses(n.Pattern)...)
	case *Project:
		return n.Input.Props().Required.Only(n.Vars)
	case *Union:
		return unionOf(n.Inputs, func(p *Props) algebra.Vars { return p.Required })
	case *Join:
		var vars algebra.Vars
		for i, input := range n.Inputs {
			for _, name := range input.Props().Required {
				if !slices.ContainsFunc(Without(n.Inputs, i), func(other Node) bool { return other.Props().Possible.Has(name) }) {
					vars = vars.With(name)
				}
			}
		}
		return vars
	}
	// The first input supplies the right side of an OPTIONAL or MINUS, and all inputs supply an EXISTS.
	inputs := Inputs(n)
	vars := inputs[0].Props().Required
	for i, part := range Parts(n)[1:] {
		needs := part.Props().Required
		for _, input := range inputs[:min(i+1, len(inputs))] {
			needs = needs.Without(input.Props().Possible)
		}
		vars = vars.With(needs...)
	}
	return vars
}

// inputsOfClauses returns the variables that the SERVICE clauses of a pattern read and that the pattern does not bind.
func inputsOfClauses(pattern algebra.Op) (vars algebra.Vars) {
	var bound map[string]bool
	if service, ok := pattern.(*algebra.Service); ok {
		vars = algebra.Mentioned(&algebra.Service{Name: service.Name, Params: service.Params, Input: &algebra.BGP{}})
		pattern = service.Input
	}
	for op := range algebra.All(pattern) {
		service, ok := op.(*algebra.Service)
		if !ok {
			continue
		}
		if bound == nil {
			bound = VariablesOf(pattern, nil).Bound
		}
		for _, name := range algebra.Mentioned(&algebra.Service{Name: service.Name, Params: service.Params, Input: &algebra.BGP{}}) {
			if !bound[name] {
				vars = vars.With(name)
			}
		}
	}
	return vars
}

// Decides reports whether the variables have their final values in a node: it certainly binds each of them, or nothing
// that it is joined with can. "Possibly" is not enough: !BOUND(?x) changes when the other side binds ?x.
func Decides(n Node, vars algebra.Vars, others ...Node) bool {
	open := vars.Without(n.Props().Certain)
	return len(open) == 0 || !slices.ContainsFunc(others, func(other Node) bool { return open.Meets(other.Props().Possible) })
}
