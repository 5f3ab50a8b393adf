package planner

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// filtered returns op under the conditions, each as deep in it as it can go.
func (p *planner) filtered(op algebra.Op, conditions ...algebra.Expr) algebra.Op {
	var kept []algebra.Expr
	for _, condition := range conditions {
		pushed, done := op, false
		// A condition such as RAND() < 0.5 must be drawn once for each solution of the pattern that it was put on.
		if !expr.Volatile(condition) {
			pushed, done = p.pushFilter(op, condition)
		}
		if op = pushed; !done {
			kept = append(kept, condition)
		}
	}
	return algebra.FilterOf(op, kept...)
}

// pushFilter moves a condition into op, and reports whether it now holds for all solutions. An EXISTS moves only if
// it ends up in a request: anywhere else it is cheapest last, when the fewest rows are left.
func (p *planner) pushFilter(op algebra.Op, condition algebra.Expr) (algebra.Op, bool) {
	if _, pattern, ok := p.request(op); ok {
		if filter, ok := pattern.(*algebra.Filter); ok && slices.Contains(algebra.Conjuncts(filter.Condition), condition) {
			return op, true
		}
		if absorbed, ok := p.absorb(&algebra.Filter{Input: op, Condition: condition}); ok {
			return absorbed, true
		}
		return op, false
	}
	vars := algebra.ExprVars(condition)
	switch op := op.(type) {
	case *algebra.Join:
		return p.filterIntoJoin(op, condition)
	case *algebra.Union:
		if !hasExists(condition) {
			return algebra.Rebuild(op, func(branch algebra.Op) algebra.Op { return p.filtered(branch, condition) }, nil), true
		}
	case *algebra.Service:
		// The copy saves transfer. The original still has to judge the empty solution of a failure.
		if s := p.sourceNamed(op.Name); op.Silent && s != nil && s.evaluator != nil {
			inner, _ := p.pushFilter(op.Input, condition)
			return &algebra.Service{Name: op.Name, Silent: true, Input: inner}, false
		}
	default:
		if filterPasses(op, vars) {
			return p.filterIntoFirst(op, condition)
		}
	}
	return op, false
}

// filterPasses reports whether a condition on vars means the same on op's first input as on op.
// FILTER(!BOUND(?x)) must stay above the OPTIONAL that binds ?x, and no filter may pass a LIMIT.
func filterPasses(op algebra.Op, vars algebra.Vars) bool {
	switch op := op.(type) {
	case *algebra.LeftJoin:
		return decides(op.Left, vars, op.Right)
	case *algebra.Extend:
		return !vars.Has(op.Var)
	case *algebra.Unfold:
		return !vars.Has(op.First) && !vars.Has(op.Second)
	case *algebra.Project:
		// Even a variable that is never bound inside may not pass: under EXISTS it may have a value from outside.
		return algebra.Vars(op.Vars).Covers(vars)
	case *algebra.Minus, *algebra.Filter, *algebra.Distinct, *algebra.Reduced, *algebra.OrderBy:
		return true
	}
	return false
}

// decides reports whether the variables have their final values in op: it certainly binds each of them, or nothing
// that it is joined with can. "Possibly" is not enough: !BOUND(?x) changes when the other side binds ?x.
func decides(op algebra.Op, vars algebra.Vars, others ...algebra.Op) bool {
	open := vars.Without(algebra.Certain(op))
	return len(open) == 0 || !slices.ContainsFunc(others, func(other algebra.Op) bool { return open.Meets(algebra.Possible(other)) })
}

func (p *planner) filterInto(op algebra.Op, condition algebra.Expr) (algebra.Op, bool) {
	if hasExists(condition) {
		return p.pushFilter(op, condition)
	}
	return p.filtered(op, condition), true
}

func (p *planner) filterIntoFirst(op algebra.Op, condition algebra.Expr) (algebra.Op, bool) {
	input, done := p.filterInto(algebra.Inputs(op)[0], condition)
	if filter, ok := op.(*algebra.Filter); ok {
		return algebra.FilterOf(input, algebra.Conjuncts(filter.Condition)...), done
	}
	return withInput(op, 0, input), done
}

// withInput returns op with one input replaced.
func withInput(op algebra.Op, position int, input algebra.Op) algebra.Op {
	return algebra.Rebuild(op, func(old algebra.Op) algebra.Op {
		if position--; position == -1 {
			return input
		}
		return old
	}, nil)
}

// filterIntoJoin gives a condition to every input that decides it. If none does, but two requests to one member do
// together, they become one.
func (p *planner) filterIntoJoin(join *algebra.Join, condition algebra.Expr) (algebra.Op, bool) {
	vars, inputs, done := algebra.ExprVars(condition), slices.Clone(join.Inputs), false
	var readers []int
	for i, input := range join.Inputs {
		if !vars.Meets(algebra.Possible(input)) {
			continue
		}
		if readers = append(readers, i); decides(input, vars, without(join.Inputs, i)...) {
			var holds bool
			inputs[i], holds = p.filterInto(input, condition)
			done = done || holds
		}
	}
	if !done && len(readers) == 2 && !p.KeepOrder {
		pair := &algebra.Join{Inputs: []algebra.Op{inputs[readers[0]], inputs[readers[1]]}}
		if merged, ok := p.absorb(pair); ok {
			if merged, done = p.pushFilter(merged, condition); done {
				inputs[readers[0]] = merged
				inputs = without(inputs, readers[1])
			}
		}
	}
	return algebra.JoinOf(inputs...), done
}

func without[T any](items []T, position int) []T {
	return slices.Concat(items[:position], items[position+1:])
}

// flatten returns the operands of a join and the conditions over them. It looks through a filter only if that reads
// nothing but variables which its own input certainly binds, so that the other operands cannot change its verdict.
func flatten(ops ...algebra.Op) (operands []algebra.Op, conditions []algebra.Expr) {
	var add func(algebra.Op)
	add = func(op algebra.Op) {
		switch op := op.(type) {
		case *algebra.Join:
			for _, input := range op.Inputs {
				add(input)
			}
			return
		case *algebra.Filter:
			if !expr.Volatile(op.Condition) && algebra.Certain(op.Input).Covers(algebra.ExprVars(op.Condition)) {
				add(op.Input)
				conditions = addConditions(conditions, op.Condition)
				return
			}
		}
		if !algebra.IsUnit(op) {
			operands = append(operands, op)
		}
	}
	for _, op := range ops {
		add(op)
	}
	return operands, conditions
}

func addConditions(conditions []algebra.Expr, e algebra.Expr) []algebra.Expr {
	for _, conjunct := range algebra.Conjuncts(e) {
		if !slices.Contains(conditions, conjunct) {
			conditions = append(conditions, conjunct)
		}
	}
	return conditions
}

// allowedValues returns the table of the terms that a condition such as ?x IN (<a>, "b") lets a variable have, so that
// they can serve as keys. Only IRIs and plain strings qualify: 1 = 1.0, though they are different terms.
func allowedValues(condition algebra.Expr) (*algebra.Values, bool) {
	call, ok := condition.(*algebra.Call)
	if !ok {
		return nil, false
	}
	var vars algebra.Vars
	table := &algebra.Values{}
	allow := func(term rdf.Term) {
		if !slices.ContainsFunc(table.Rows, func(row []rdf.Term) bool { return row[0] == term }) {
			table.Rows = append(table.Rows, []rdf.Term{term})
		}
	}
	for i, arg := range call.Args {
		if call.Name == "||" {
			part, ok := allowedValues(arg)
			if !ok {
				return nil, false
			}
			vars = vars.With(part.Vars...)
			for _, row := range part.Rows {
				allow(row[0])
			}
			continue
		}
		switch term, ok := arg.(*algebra.Term); {
		case !ok || call.Name != "=" && call.Name != "SAMETERM" && call.Name != "IN":
			return nil, false
		case term.Term.IsVariable() && len(vars) == 0 && (i == 0 || call.Name != "IN"):
			vars = algebra.Vars{term.Term.Value()}
		case term.Term.IsIRI() || term.Term.Datatype() == rdf.XSDString:
			allow(term.Term)
		default:
			return nil, false
		}
	}
	table.Vars = vars
	return table, len(vars) == 1
}
