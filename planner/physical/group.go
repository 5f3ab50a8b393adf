package physical

import (
	"context"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/rules"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// buildGroup joins the operands of a node to in, and tests each condition as soon as its variables are final.
func (b *Builder) buildGroup(n logical.Node, filter []*logical.Expr, in plan.Node, w want) plan.Node {
	nodes, conditions := logical.Flatten(n)
	for _, condition := range filter {
		if !slices.Contains(conditions, condition) {
			conditions = append(conditions, condition)
		}
	}
	nodes = b.operandsFor(nodes, conditions, n.Props())
	return b.joinInOrder(in, b.order(nodes, conditions, in), conditions, w, isStart(in))
}

// operandsFor splits scans into triple patterns, and adds the values to which conditions pin variables.
func (b *Builder) operandsFor(nodes []logical.Node, conditions []*logical.Expr, whole *logical.Props) (operands []logical.Node) {
	for _, condition := range conditions {
		table, ok := condition.AllowedValues()
		if ok && b.Rules.Enabled(rules.KeysFromFilter) && whole.Certain.Covers(table.Vars) && whole.Keyable.Covers(table.Vars) {
			b.Rules.Fire(rules.KeysFromFilter)
			operands = append(operands, table)
		}
	}
	for _, n := range nodes {
		scan, ok := n.(*logical.Scan)
		if !ok {
			operands = append(operands, n)
			continue
		}
		for _, t := range scan.Patterns {
			operands = append(operands, logical.ScanOf(t))
		}
	}
	return operands
}

// maxCheckpoints bounds the steps of one join whose rows are counted against their estimates.
const maxCheckpoints = 3

// joinInOrder joins operands to in. If adaptive is set, in has no keys, and the order may change while the query runs.
func (b *Builder) joinInOrder(in plan.Node, ordered []*operand, conditions []*logical.Expr, w want, adaptive bool) plan.Node {
	rest := newRemainder(ordered, conditions, w)
	adaptive = adaptive && w.limit == 0 && !b.Rules.KeepOrder && b.Rules.Enabled(rules.Replan)
	var checkpoints []*plan.Replan
	for i, o := range ordered {
		if !b.Step(len(in.Shape().Vars) + len(rest.conditions)) {
			break
		}
		before := in
		in = b.joinOperand(in, o, rest, w)
		in = b.filter(in, rest.takeFinal(in.Shape())...)
		in = rest.withoutDeadColumns(in)
		if adaptive && len(checkpoints) < maxCheckpoints && b.mayMislead(o, before) && leaveChoice(ordered[i+1:]) {
			checkpoints = append(checkpoints, b.checkpoint(in, ordered[i+1:], slices.Clone(rest.conditions), w))
		}
	}
	in = b.filter(in, rest.conditions...)
	for _, checkpoint := range slices.Backward(checkpoints) {
		checkpoint.Unary = over(in)
		in = checkpoint
	}
	return in
}

// joinOperand joins the next operand to in.
func (b *Builder) joinOperand(in plan.Node, o *operand, rest *remainder, w want) plan.Node {
	rest.remove(o)
	var equalities []*logical.Expr
	if b.Rules.Enabled(rules.HashOnEquality) && !in.Shape().Vars.Meets(o.Vars) && len(o.props.Required) == 0 {
		equalities = rest.takeEqualities(in.Shape(), o)
	}
	need := want{vars: rest.needed(in.Shape().Vars.With(o.Vars...)), set: w.set && !rest.volatile}
	if rest.operands == 0 && len(rest.conditions) == 0 {
		need.limit, need.top = w.limit, w.top
	}
	prefix := b.prefixOf(in)
	scan, isScan := o.node.(*logical.Scan)
	switch {
	case len(equalities) > 0:
		b.Rules.Fire(rules.HashOnEquality)
		in = b.join(plan.Inner, in, o.node, equalities, need)
		in.Shape().Rows = prefix.RowsWhereEqual(o.Operand)
	case isScan:
		match := &plan.Match{Unary: over(in), Pattern: scan.Patterns[0]}
		match.Output = plan.Output{Vars: match.Vars.With(o.Vars...), Certain: match.Certain.With(o.Vars...), Rows: prefix.RowsWith(o.Operand)}
		in = match
	default:
		in = b.build(o.node, in, need)
	}
	prefix.Add(o.Operand, in.Shape().Rows)
	if b.distinct == nil {
		b.distinct = map[string]float64{}
	}
	maps.Copy(b.distinct, prefix.Distinct)
	return in
}

// remainder is what is left to do of a join.
type remainder struct {
	operands   int
	conditions []*logical.Expr
	volatile   bool
	// binders counts the operands that may bind each variable. readers counts all that still needs it.
	binders, readers map[string]int
}

func newRemainder(operands []*operand, conditions []*logical.Expr, w want) *remainder {
	r := &remainder{
		operands: len(operands), conditions: conditions, volatile: slices.ContainsFunc(conditions, (*logical.Expr).IsVolatile),
		binders: map[string]int{}, readers: map[string]int{},
	}
	count(r.readers, w.vars, 1)
	for _, o := range operands {
		count(r.binders, o.Vars, 1)
		count(r.readers, o.Vars.With(o.props.Required...), 1)
	}
	for _, condition := range conditions {
		count(r.readers, condition.Vars, 1)
	}
	return r
}

func count(counts map[string]int, vars algebra.Vars, step int) {
	for _, name := range vars {
		counts[name] += step
	}
}

func (r *remainder) remove(o *operand) {
	r.operands--
	count(r.binders, o.Vars, -1)
	count(r.readers, o.Vars.With(o.props.Required...), -1)
}

func (r *remainder) needed(vars algebra.Vars) algebra.Vars {
	needed, _ := logical.Partition(vars, func(name string) bool { return r.readers[name] > 0 })
	return needed
}

// take removes and returns the plain conditions for which test holds.
func (r *remainder) take(test func(*logical.Expr) bool) (taken []*logical.Expr) {
	taken, r.conditions = logical.Partition(r.conditions, func(condition *logical.Expr) bool { return condition.IsPlain() && test(condition) })
	for _, condition := range taken {
		count(r.readers, condition.Vars, -1)
	}
	return taken
}

// takeFinal takes the conditions whose variables no operand that is left can change.
func (r *remainder) takeFinal(in *plan.Output) []*logical.Expr {
	return r.take(func(condition *logical.Expr) bool {
		return !slices.ContainsFunc(condition.Vars, func(name string) bool { return r.binders[name] > 0 && !in.Certain.Has(name) })
	})
}

// takeEqualities takes the conditions that equate the rows so far with an operand, and are final once it is joined.
func (r *remainder) takeEqualities(in *plan.Output, o *operand) []*logical.Expr {
	return r.take(func(condition *logical.Expr) bool {
		left, right, ok := condition.Equated()
		return ok && (in.Vars.Covers(left) && o.Vars.Covers(right) || in.Vars.Covers(right) && o.Vars.Covers(left)) &&
			!slices.ContainsFunc(condition.Vars, func(name string) bool {
				return r.binders[name] > 0 && !in.Certain.Has(name) && !o.props.Certain.Has(name)
			})
	})
}

// maxDeadColumns is how many columns that nothing needs a row may carry. Dropping them takes a copy of the row.
const maxDeadColumns = 8

func (r *remainder) withoutDeadColumns(in plan.Node) plan.Node {
	if needed := r.needed(in.Shape().Vars); len(in.Shape().Vars)-len(needed) > maxDeadColumns {
		return project(in, needed)
	}
	return in
}

// mayMislead reports whether the estimate for joining an operand is less than certain.
func (b *Builder) mayMislead(o *operand, before plan.Node) bool {
	if request, ok := o.node.(*logical.Request); ok && isStart(before) {
		estimate, known := b.Stats.FullFetch(request)
		return !known || estimate.AtLeast
	}
	return logical.Has(o.node, logical.HasMember)
}

// leaveChoice reports whether the order of some operands matters.
func leaveChoice(operands []*operand) bool {
	remote := 0
	for _, o := range operands[:min(len(operands), maxCompared)] {
		if logical.Has(o.node, logical.HasRemote) {
			remote++
		}
	}
	return remote > 1
}

// checkpoint returns a step that orders the rest of a join again, if at has many more or fewer rows than estimated.
func (b *Builder) checkpoint(at plan.Node, rest []*operand, conditions []*logical.Expr, w want) *plan.Replan {
	b.Rules.Fire(rules.Replan)
	nodes, later := make([]logical.Node, len(rest)), b.Later
	for i, o := range rest {
		nodes[i] = o.node
	}
	return &plan.Replan{At: at, Again: func(ctx context.Context, rows float64) (plan.Node, error) {
		return later(ctx, func(b *Builder) plan.Node {
			if rows > at.Shape().Rows {
				b.Stats.ProbeOperands(ctx, nodes, at.Shape().Vars)
			}
			counted := &plan.Counted{Unary: over(at)}
			counted.Rows = rows
			ordered := b.order(nodes, conditions, counted)
			if slices.EqualFunc(ordered, nodes, func(o *operand, n logical.Node) bool { return o.node == n }) {
				return nil
			}
			return b.joinInOrder(counted, ordered, conditions, w, true)
		})
	}}
}
