package planner

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// This file says which variables may be bound before a pattern is evaluated, without changing the join with it.

// blocked returns the variables that must not be bound in op's first input from outside. They are those that op reads
// or hides, and that its input does not certainly bind. In { OPTIONAL { ?s :p ?x } FILTER(!BOUND(?x)) }, a value for ?x
// would turn every solution away.
func blocked(op algebra.Op) algebra.Vars {
	switch op := op.(type) {
	case *algebra.Project:
		return algebra.Mentioned(op.Input).Without(op.Vars)
	case *algebra.Distinct:
		return algebra.Possible(op).Without(algebra.Certain(op))
	case *algebra.Graph:
		return algebra.TermVars(op.Name).Only(algebra.Mentioned(op.Input))
	case *algebra.Filter, *algebra.Extend, *algebra.Unfold, *algebra.LeftJoin, *algebra.Minus:
		return rightVars(op).Without(algebra.Certain(algebra.Inputs(op)[0]))
	}
	return nil
}

// standsAlone reports whether op has to be evaluated once, with no keys at all. Keys beneath a LIMIT or a GROUP BY
// change which rows it sees, and UUID() has one value for a solution however many keys it joins with.
func standsAlone(op algebra.Op) bool {
	switch op.(type) {
	case *algebra.Slice, *algebra.Group, *algebra.Values:
		return true
	}
	return slices.ContainsFunc(algebra.Exprs(op), expr.Volatile)
}

// keyable returns the variables of an assignment by which keys can narrow it.
func (p *planner) keyable(op algebra.Op) (vars algebra.Vars) {
	if p.exhausted(op) {
		return nil
	}
	if s, pattern, ok := p.request(op); ok {
		if s.member.Traits.BindJoin == members.BindNever {
			return nil
		}
		return keyableAtMember(pattern)
	}
	if standsAlone(op) {
		return nil
	}
	inputs := algebra.Inputs(op)
	switch op := op.(type) {
	case *algebra.BGP, *algebra.PathPattern:
		return algebra.Possible(op)
	case *algebra.Service:
		if len(op.Params) > 0 {
			return nil
		}
		if op.Name.IsVariable() {
			return algebra.Certain(op.Input)
		}
	case *algebra.Graph:
		vars = algebra.TermVars(op.Name)
	case *algebra.LeftJoin, *algebra.Minus:
		inputs = inputs[:1]
	}
	for _, input := range inputs {
		vars = vars.With(p.keyable(input)...)
	}
	return vars.Without(blocked(op))
}

// keyableAtMember returns the variables for which a request can carry keys. A pattern with a LIMIT has none, since each
// batch might see other rows of it. Nor does a key help a grouped subquery or a built-in service.
func keyableAtMember(pattern algebra.Op) algebra.Vars {
	if contains[*algebra.Slice](pattern, nil) {
		return nil
	}
	var open func(algebra.Op) algebra.Op
	open = func(op algebra.Op) algebra.Op {
		if _, groups := op.(*algebra.Group); groups || isBuiltin(op) {
			return &algebra.BGP{}
		}
		return algebra.Rebuild(op, open, nil)
	}
	return algebra.Certain(open(pattern))
}

// required returns the variables that must be bound before op can run: those of PARAMS and of SERVICE ?v.
func (p *planner) required(op algebra.Op) (vars algebra.Vars) {
	if _, _, ok := p.request(op); ok {
		return nil
	}
	inputs := algebra.Inputs(op)
	switch op := op.(type) {
	case *algebra.Slice, *algebra.Group:
		return nil
	case *algebra.Project:
		return p.required(op.Input).Only(op.Vars)
	case *algebra.Service:
		return algebra.Mentioned(withInput(op, 0, &algebra.BGP{})).With(p.required(op.Input)...)
	case *algebra.Join, *algebra.Union:
		_, joined := op.(*algebra.Join)
		for i, input := range inputs {
			needs := p.required(input)
			if joined && len(needs) > 0 {
				needs = needs.Without(algebra.Possible(algebra.JoinOf(without(inputs, i)...)))
			}
			vars = vars.With(needs...)
		}
		return vars
	}
	for i, input := range append(inputs, existsPatterns(algebra.Exprs(op)...)...) {
		needs := p.required(input)
		if i > 0 && len(needs) > 0 {
			needs = needs.Without(algebra.Possible(algebra.JoinOf(inputs[:min(i, len(inputs))]...)))
		}
		vars = vars.With(needs...)
	}
	return vars
}

// substitutesAsJoin reports whether putting a value for a variable into op gives solutions exactly when joining op with
// that value does. Only then can EXISTS be answered for many rows at once. It holds if the variable is certainly bound
// wherever it is read. It fails for ?x :p* ?y, where a constant matches itself though the graph lacks it.
func substitutesAsJoin(op algebra.Op, name string) bool {
	if !algebra.Mentioned(op).Has(name) {
		return true
	}
	switch op := op.(type) {
	case *algebra.PathPattern:
		return !matchesEmpty(op.Path)
	case *algebra.Slice, *algebra.Group:
		return false
	case *algebra.Project:
		return !slices.Contains(op.Vars, name) || substitutesAsJoin(op.Input, name)
	case *algebra.Minus:
		if rightVars(op).Has(name) {
			return false
		}
	case *algebra.Distinct:
	default:
		if blocked(op).Has(name) {
			return false
		}
	}
	parts := append(algebra.Inputs(op), existsPatterns(algebra.Exprs(op)...)...)
	return !slices.ContainsFunc(parts, func(part algebra.Op) bool { return !substitutesAsJoin(part, name) })
}
