package logical

import (
	"iter"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Unit returns the pattern with one empty solution, which changes nothing in a join.
func Unit() Node { return New(&Scan{}) }

// ScanOf returns the scan of some triple patterns.
func ScanOf(patterns ...rdf.Triple) Node { return New(&Scan{Patterns: patterns}) }

// ProjectOf returns input with only the given variables.
func ProjectOf(input Node, vars algebra.Vars) Node {
	if inner, ok := input.(*Project); ok && inner.Vars.Covers(vars) {
		input = inner.Input
	}
	return New(&Project{Input: input, Vars: vars})
}

// DistinctOf returns the distinct values that input has for the given variables.
func DistinctOf(input Node, vars algebra.Vars) Node {
	return New(&Distinct{Input: ProjectOf(input, vars)})
}

// IsUnit reports whether a node is the empty pattern.
func IsUnit(n Node) bool {
	scan, ok := n.(*Scan)
	return ok && len(scan.Patterns) == 0
}

// Nothing returns the pattern with the given variables and no solutions.
func Nothing(vars algebra.Vars) Node { return New(&Table{Vars: vars}) }

// JoinOf returns the join of inputs, with nested joins flattened and empty patterns left out.
func JoinOf(inputs ...Node) Node {
	var flat []Node
	for _, input := range inputs {
		if join, ok := input.(*Join); ok {
			flat = append(flat, join.Inputs...)
		} else if !IsUnit(input) {
			flat = append(flat, input)
		}
	}
	switch len(flat) {
	case 0:
		return Unit()
	case 1:
		return flat[0]
	}
	return New(&Join{Inputs: flat})
}

// UnionOf returns the union of inputs, with nested unions flattened.
func UnionOf(inputs ...Node) Node {
	var flat []Node
	for _, input := range inputs {
		flat = append(flat, Branches(input)...)
	}
	switch len(flat) {
	case 0:
		return Nothing(nil)
	case 1:
		return flat[0]
	}
	return New(&Union{Inputs: flat})
}

// Branches returns the inputs of a union, and any other node as the only branch.
func Branches(n Node) []Node {
	if union, ok := n.(*Union); ok {
		return slices.Clip(union.Inputs)
	}
	return []Node{n}
}

// FilterOf returns input under the given conditions, of which there may be none.
func FilterOf(input Node, conditions ...*Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	if filter, ok := input.(*Filter); ok {
		input, conditions = filter.Input, slices.Concat(filter.Conditions, conditions)
	}
	return New(&Filter{Input: input, Conditions: withoutCopies(conditions)})
}

func withoutCopies(conditions []*Expr) (unique []*Expr) {
	seen := make(map[algebra.Expr]bool, len(conditions))
	for _, condition := range conditions {
		if !seen[condition.Written] {
			seen[condition.Written], unique = true, append(unique, condition)
		}
	}
	return unique
}

// Flatten returns the operands of a join and the conditions over them. It looks through a filter only if that reads
// nothing but variables which its own input certainly binds, so that the other operands cannot change its verdict.
func Flatten(nodes ...Node) (operands []Node, conditions []*Expr) {
	var add func(Node)
	add = func(n Node) {
		switch n := n.(type) {
		case *Join:
			for _, input := range n.Inputs {
				add(input)
			}
			return
		case *Filter:
			if !StandsAlone(n) && len(Blocked(n)) == 0 {
				add(n.Input)
				conditions = append(conditions, n.Conditions...)
				return
			}
		}
		if !IsUnit(n) {
			operands = append(operands, n)
		}
	}
	for _, n := range nodes {
		add(n)
	}
	return operands, withoutCopies(conditions)
}

// Inputs returns a node's direct inputs. A request has none: its pattern is the member's business.
// The caller must not change the slice.
func Inputs(n Node) []Node {
	switch n := n.(type) {
	case *Join:
		return slices.Clip(n.Inputs)
	case *Union:
		return slices.Clip(n.Inputs)
	}
	var inputs []Node
	inputSlots, _ := slotsOf(n)
	for _, slot := range inputSlots {
		inputs = append(inputs, *slot)
	}
	return inputs
}

// Exprs returns a node's own expressions.
func Exprs(n Node) (exprs []*Expr) {
	switch n.(type) {
	case *Join, *Union:
		return nil
	}
	_, exprSlots := slotsOf(n)
	for _, slot := range exprSlots {
		exprs = append(exprs, *slot)
	}
	return exprs
}

// Parts returns a node's inputs, and then the plans of its EXISTS.
func Parts(n Node) []Node {
	parts := Inputs(n)
	for _, e := range Exprs(n) {
		for _, exists := range e.Exists {
			parts = append(parts, exists.Plan)
		}
	}
	return parts
}

// All yields a node and every node beneath it, those inside EXISTS and requests included.
func All(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) { walk(n, yield) }
}

func walk(n Node, yield func(Node) bool) bool {
	if !yield(n) {
		return false
	}
	if request, ok := n.(*Request); ok {
		return walk(request.Pattern, yield)
	}
	return !slices.ContainsFunc(Parts(n), func(part Node) bool { return !walk(part, yield) })
}

// Map passes a node's parts through f, in the order of [Parts]. It returns the node itself if none changes.
func Map(n Node, f func(Node) Node) Node {
	copied, changed := shallowCopy(n), false
	inputs, exprs := slotsOf(copied)
	for _, slot := range inputs {
		mapped := f(*slot)
		changed, *slot = changed || mapped != *slot, mapped
	}
	for _, slot := range exprs {
		mapped := (*slot).MapPlans(f)
		changed, *slot = changed || mapped != *slot, mapped
	}
	if !changed {
		return n
	}
	switch copied := copied.(type) {
	case *Join:
		return JoinOf(copied.Inputs...)
	case *Union:
		return UnionOf(copied.Inputs...)
	case *Filter:
		return FilterOf(copied.Input, copied.Conditions...)
	}
	return New(copied)
}

// WithInput returns a node with one input replaced.
func WithInput(n Node, position int, input Node) Node {
	return Map(n, func(old Node) Node {
		position--
		if position == -1 {
			return input
		}
		return old
	})
}

// ReplaceRequest offers replace the requests that every solution of a node builds on, until it returns a node for one.
// It returns nil if that never happens.
func ReplaceRequest(n Node, replace func(*Request) Node) Node {
	var inputs []Node
	switch n := n.(type) {
	case *Request:
		return replace(n)
	case *Join:
		inputs = n.Inputs
	case *LeftJoin, *Minus, *Filter, *Extend:
		inputs = Inputs(n)[:1]
	}
	for i, input := range inputs {
		if replaced := ReplaceRequest(input, replace); replaced != nil {
			return WithInput(n, i, replaced)
		}
	}
	return nil
}

// MergePatterns joins patterns in their plainest form, which members are most likely to accept: all triple patterns
// in one scan, and all filters on top.
func MergePatterns(patterns ...Node) Node {
	operands, conditions := Flatten(patterns...)
	var triples []rdf.Triple
	var others []Node
	for _, operand := range operands {
		if scan, ok := operand.(*Scan); ok {
			triples = append(triples, scan.Patterns...)
		} else {
			others = append(others, operand)
		}
	}
	return FilterOf(JoinOf(append([]Node{ScanOf(triples...)}, others...)...), conditions...)
}

// slotsOf returns the fields in which a node keeps its inputs and expressions.
func slotsOf(n Node) (inputs []*Node, exprs []**Expr) {
	sortSlots := func(keys []SortKey) {
		for i := range keys {
			exprs = append(exprs, &keys[i].Expr)
		}
	}
	switch n := n.(type) {
	case *Call:
		inputs = []*Node{&n.Input}
	case *Silent:
		inputs = []*Node{&n.Input}
	case *Closure:
		inputs = []*Node{&n.Step}
		if n.Nodes != nil {
			inputs = append(inputs, &n.Nodes)
		}
	case *InGraph:
		inputs = []*Node{&n.Input}
	case *Join:
		inputs = pointersTo(n.Inputs)
	case *Union:
		inputs = pointersTo(n.Inputs)
	case *LeftJoin:
		inputs, exprs = []*Node{&n.Left, &n.Right}, pointersTo(n.Conditions)
	case *Minus:
		inputs = []*Node{&n.Left, &n.Right}
	case *Filter:
		inputs, exprs = []*Node{&n.Input}, pointersTo(n.Conditions)
	case *Extend:
		inputs, exprs = []*Node{&n.Input}, []**Expr{&n.Expr}
	case *Unfold:
		inputs, exprs = []*Node{&n.Input}, []**Expr{&n.Expr}
	case *Group:
		inputs = []*Node{&n.Input}
		for _, aggregate := range n.Aggregates {
			exprs = append(exprs, pointersTo(aggregate.Args)...)
			sortSlots(aggregate.Order)
		}
	case *OrderBy:
		inputs = []*Node{&n.Input}
		sortSlots(n.Keys)
	case *Project:
		inputs = []*Node{&n.Input}
	case *Distinct:
		inputs = []*Node{&n.Input}
	case *Slice:
		inputs = []*Node{&n.Input}
	}
	return inputs, exprs
}

// shallowCopy returns a node whose slots can be assigned without changing n.
func shallowCopy(n Node) Node {
	switch n := n.(type) {
	case *Call:
		return new(*n)
	case *Silent:
		return new(*n)
	case *Closure:
		return new(*n)
	case *InGraph:
		return new(*n)
	case *Join:
		return &Join{Inputs: slices.Clone(n.Inputs)}
	case *Union:
		return &Union{Inputs: slices.Clone(n.Inputs)}
	case *LeftJoin:
		return &LeftJoin{Left: n.Left, Right: n.Right, Conditions: slices.Clone(n.Conditions)}
	case *Minus:
		return new(*n)
	case *Filter:
		return &Filter{Input: n.Input, Conditions: slices.Clone(n.Conditions)}
	case *Extend:
		return new(*n)
	case *Unfold:
		return new(*n)
	case *Group:
		aggregates := slices.Clone(n.Aggregates)
		for i, a := range aggregates {
			aggregates[i].Args, aggregates[i].Order = slices.Clone(a.Args), slices.Clone(a.Order)
		}
		return &Group{Input: n.Input, Keys: n.Keys, Aggregates: aggregates}
	case *OrderBy:
		return &OrderBy{Input: n.Input, Keys: slices.Clone(n.Keys)}
	case *Project:
		return new(*n)
	case *Distinct:
		return new(*n)
	case *Slice:
		return new(*n)
	}
	return n
}

func pointersTo[T any](items []T) []*T {
	pointers := make([]*T, len(items))
	for i := range items {
		pointers[i] = &items[i]
	}
	return pointers
}

// Without returns a copy of items that lacks one position.
func Without[T any](items []T, position int) []T {
	return slices.Concat(items[:position], items[position+1:])
}

// Partition splits items into those for which test holds and the rest.
func Partition[T any](items []T, test func(T) bool) (yes, no []T) {
	for _, item := range items {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}
