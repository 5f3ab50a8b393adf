package rules

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// No rule moves a condition such as RAND() < 0.5: it must be drawn once for each solution of the pattern that it was
// put on. An EXISTS moves only if it ends up in a request: anywhere else it is cheapest last, when fewest rows are left.

// moveEach offers move the conditions of a filter one by one, with the input as it is by then. move returns the input
// with the condition in it, or nil.
func moveEach(filter *logical.Filter, move func(input logical.Node, condition *logical.Expr) logical.Node) logical.Node {
	input := filter.Input
	_, kept := logical.Partition(filter.Conditions, func(condition *logical.Expr) bool {
		if condition.IsVolatile() {
			return false
		}
		moved := move(input, condition)
		if moved != nil {
			input = moved
		}
		return moved != nil
	})
	if len(kept) == len(filter.Conditions) {
		return nil
	}
	return logical.FilterOf(input, kept...)
}

// moveAll has put place those plain conditions of a filter for which test holds.
func moveAll(filter *logical.Filter, test func(*logical.Expr) bool, put func([]*logical.Expr) logical.Node) logical.Node {
	moved, kept := logical.Partition(filter.Conditions, func(condition *logical.Expr) bool { return condition.IsPlain() && test(condition) })
	if len(moved) == 0 {
		return nil
	}
	return logical.FilterOf(put(moved), kept...)
}

// filterIntoRequest gives a member each condition that it evaluates exactly.
func filterIntoRequest(o *Optimizer, filter *logical.Filter) logical.Node {
	if _, ok := filter.Input.(*logical.Request); !ok {
		return nil
	}
	return moveEach(filter, func(request logical.Node, condition *logical.Expr) logical.Node {
		if condition.HasExists() {
			return nil
		}
		return o.absorb(logical.FilterOf(request, condition))
	})
}

// filterIntoJoin gives a condition to every input in which its variables have their final values.
// "Possibly bound" is not enough: !BOUND(?x) changes when another input binds ?x.
func filterIntoJoin(_ *Optimizer, filter *logical.Filter) logical.Node {
	join, ok := filter.Input.(*logical.Join)
	if !ok {
		return nil
	}
	binders, given := bindersOf(join), make([][]*logical.Expr, len(join.Inputs))
	return moveAll(filter, func(condition *logical.Expr) bool {
		deciders := binders.deciding(condition.Vars)
		for _, i := range deciders {
			given[i] = append(given[i], condition)
		}
		return len(deciders) > 0
	}, func([]*logical.Expr) logical.Node {
		inputs := make([]logical.Node, len(join.Inputs))
		for i, input := range join.Inputs {
			inputs[i] = logical.FilterOf(input, given[i]...)
		}
		return logical.JoinOf(inputs...)
	})
}

// binders knows which inputs of a join may bind each variable.
type binders struct {
	join *logical.Join
	of   map[string][]int
}

func bindersOf(join *logical.Join) binders {
	b := binders{join, map[string][]int{}}
	for i, input := range join.Inputs {
		for _, name := range input.Props().Possible {
			b.of[name] = append(b.of[name], i)
		}
	}
	return b
}

// binding returns the inputs that may bind any of the variables.
func (b binders) binding(vars algebra.Vars) (inputs []int) {
	for _, name := range vars {
		inputs = append(inputs, b.of[name]...)
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// deciding returns the inputs in which the variables have their final values.
func (b binders) deciding(vars algebra.Vars) []int {
	return slices.DeleteFunc(b.binding(vars), func(i int) bool {
		return slices.ContainsFunc(vars.Without(b.join.Inputs[i].Props().Certain), func(open string) bool {
			return slices.ContainsFunc(b.of[open], func(other int) bool { return other != i })
		})
	})
}

// filterIntoUnion gives a condition to every branch, also to one that does not bind its variables.
func filterIntoUnion(_ *Optimizer, filter *logical.Filter) logical.Node {
	union, ok := filter.Input.(*logical.Union)
	if !ok {
		return nil
	}
	return moveAll(filter, func(*logical.Expr) bool { return true }, func(conditions []*logical.Expr) logical.Node {
		return logical.Map(union, func(branch logical.Node) logical.Node { return logical.FilterOf(branch, conditions...) })
	})
}

// filterIntoCall tests a condition while a Loader's graph is matched. Under SILENT it would miss the empty solution
// of a failure.
func filterIntoCall(_ *Optimizer, filter *logical.Filter) logical.Node {
	call, ok := filter.Input.(*logical.Call)
	if !ok || call.Silent {
		return nil
	}
	return moveAll(filter, func(condition *logical.Expr) bool { return call.Props().Possible.Covers(condition.Vars) }, intoInput(call))
}

func intoInput(n logical.Node) func([]*logical.Expr) logical.Node {
	return func(conditions []*logical.Expr) logical.Node {
		return logical.WithInput(n, 0, logical.FilterOf(logical.Inputs(n)[0], conditions...))
	}
}

// filterIntoSilent copies a condition into the request of a SILENT clause, which saves transfer. The original still
// has to judge the empty solution of a failure.
func filterIntoSilent(o *Optimizer, filter *logical.Filter) logical.Node {
	silent, ok := filter.Input.(*logical.Silent)
	if !ok {
		return nil
	}
	input := silent.Input
	for _, condition := range filter.Conditions {
		if condition.IsPlain() && !holdsCopy(input, condition) {
			input = orElse(o.intoRequest(input, condition), input)
		}
	}
	if input == silent.Input {
		return nil
	}
	return logical.WithInput(filter, 0, logical.WithInput(silent, 0, input))
}

func holdsCopy(n logical.Node, condition *logical.Expr) bool {
	for part := range logical.All(n) {
		if slices.Contains(logical.Exprs(part), condition) {
			return true
		}
	}
	return false
}

func orElse(n, other logical.Node) logical.Node {
	if n == nil {
		return other
	}
	return n
}

// filterThrough moves a condition beneath an operator that does not change its verdict.
func filterThrough(_ *Optimizer, filter *logical.Filter) logical.Node {
	return moveAll(filter, func(condition *logical.Expr) bool { return passes(filter.Input, condition.Vars) }, intoInput(filter.Input))
}

// passes reports whether some variables have the same values in a node's first input as in the node.
// FILTER(!BOUND(?x)) must stay above the OPTIONAL that binds ?x, and no filter may pass a LIMIT.
func passes(n logical.Node, vars algebra.Vars) bool {
	switch n := n.(type) {
	case *logical.LeftJoin:
		return logical.Decides(n.Left, vars, n.Right)
	case *logical.Extend:
		return !vars.Has(n.Var)
	case *logical.Unfold:
		return !vars.Has(n.First) && !vars.Has(n.Second)
	case *logical.Project:
		// Even a variable that is never bound inside may not pass: under EXISTS it may have a value from outside.
		return n.Vars.Covers(vars)
	case *logical.InGraph:
		return n.Input.Props().Certain.Covers(vars)
	case *logical.Minus, *logical.Filter, *logical.Distinct, *logical.OrderBy:
		return true
	}
	return false
}

// existsIntoRequest evaluates an EXISTS at the member that gives the rows which it tests.
func existsIntoRequest(o *Optimizer, filter *logical.Filter) logical.Node {
	return moveEach(filter, func(input logical.Node, condition *logical.Expr) logical.Node {
		if !condition.HasExists() {
			return nil
		}
		return o.intoRequest(input, condition)
	})
}

// intoRequest returns a node with a condition inside a request that decides it, or nil.
func (o *Optimizer) intoRequest(n logical.Node, condition *logical.Expr) logical.Node {
	var positions []int
	switch n := n.(type) {
	case *logical.Request:
		return o.absorb(logical.FilterOf(n, condition))
	case *logical.Join:
		positions = bindersOf(n).deciding(condition.Vars)
	case *logical.InGraph: // The graph at hand would change for an EXISTS.
	default:
		if passes(n, condition.Vars) {
			positions = []int{0}
		}
	}
	for _, i := range positions {
		if moved := o.intoRequest(logical.Inputs(n)[i], condition); moved != nil {
			return logical.WithInput(n, i, moved)
		}
	}
	return nil
}

// filterJoinsRequests makes one request of two that share no variable, if a condition that reads both goes with them.
func filterJoinsRequests(o *Optimizer, filter *logical.Filter) logical.Node {
	if o.KeepOrder || !logical.Has(filter.Input, logical.HasRemote) {
		return nil
	}
	return moveEach(filter, func(input logical.Node, condition *logical.Expr) logical.Node {
		join, ok := input.(*logical.Join)
		if !ok || !o.Step(len(join.Inputs)) {
			return nil
		}
		readers := bindersOf(join).binding(condition.Vars)
		if len(readers) != 2 {
			return nil
		}
		merged := o.absorb(logical.JoinOf(join.Inputs[readers[0]], join.Inputs[readers[1]]))
		if merged != nil {
			merged = o.absorb(logical.FilterOf(merged, condition))
		}
		if merged == nil {
			return nil
		}
		inputs := logical.Without(join.Inputs, readers[1])
		inputs[readers[0]] = merged
		return logical.JoinOf(inputs...)
	})
}

// conditionIntoOptional moves the conditions of an OPTIONAL that read nothing of its left side into its pattern.
func conditionIntoOptional(_ *Optimizer, optional *logical.LeftJoin) logical.Node {
	own, others := logical.Partition(optional.Conditions, func(condition *logical.Expr) bool {
		return !condition.IsVolatile() && logical.Decides(optional.Right, condition.Vars, optional.Left)
	})
	if len(own) == 0 {
		return nil
	}
	return logical.New(&logical.LeftJoin{Left: optional.Left, Right: logical.FilterOf(optional.Right, own...), Conditions: others})
}

// inexactFilter sends a member the conditions that it evaluates loosely, and keeps them to test its reply.
func inexactFilter(o *Optimizer, filter *logical.Filter) logical.Node {
	request, ok := filter.Input.(*logical.Request)
	if !ok || request.Partial || logical.Has(request, logical.HasBuiltin) {
		return nil
	}
	var sent []*logical.Expr
	var pattern logical.Node
	for _, condition := range filter.Conditions {
		if !condition.IsPlain() || condition.Extension {
			continue
		}
		// A filter of its own tells the member that the conditions beneath it must be exact.
		offered := logical.New(&logical.Filter{Input: request.Pattern, Conditions: append(slices.Clip(sent), condition)})
		if o.Members.Offer(request.Target, offered) >= members.Inexact {
			sent, pattern = offered.Conditions, offered
		}
	}
	if pattern == nil {
		return nil
	}
	return logical.WithInput(filter, 0, logical.New(&logical.Request{Target: request.Target, Pattern: pattern, Partial: true, Whole: request}))
}
