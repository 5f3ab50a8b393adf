package exec

import (
	"context"

	"github.com/fedquery/fedquery/internal/packed"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

var (
	trueTerm  = rdf.Literal("true", rdf.XSDBoolean)
	falseTerm = rdf.Literal("false", rdf.XSDBoolean)
)

// bothSides says where some variables stand in left and in right rows.
type bothSides struct{ left, right []int }

func locate(node *plan.Join, vars algebra.Vars) bothSides {
	return bothSides{columnsOf(node.Left.Shape().Vars, vars), columnsOf(node.Right.Shape().Vars, vars)}
}

// merge fills to with the left row's terms, and the right row's where those are unbound. right may be nil.
func (b bothSides) merge(to, left, right Row) Row {
	for i := range to {
		to[i] = at(left, b.left[i])
		if to[i].IsZero() && right != nil {
			to[i] = at(right, b.right[i])
		}
	}
	return to
}

// pairing is what a join means for two rows, whichever way they were brought together.
type pairing struct {
	kind                   plan.JoinKind
	sharedVars             algebra.Vars
	shared, domain, output bothSides
	leftKey, rightKey      *joinKey
	// condition, unless nil, reads a row of the columns tested.
	condition  func(Row) bool
	comparable func(Row) error
	tested     bothSides
	// precondition, unless nil, reads a left row.
	precondition func(Row) bool
}

func (c compiler) pairing(node *plan.Join) *pairing {
	left := node.Left.Shape()
	shared := left.Vars.Only(node.Right.Shape().Vars)
	p := &pairing{
		kind: node.Kind, sharedVars: shared,
		shared: locate(node, shared), domain: locate(node, node.Domain), output: locate(node, node.Vars),
	}
	p.leftKey, p.rightKey = c.joinKeys(node)
	if node.Condition != nil {
		vars := algebra.ExprVars(node.Condition)
		p.condition, p.comparable = c.condition(node.Condition, vars), c.comparable(node.Condition, vars)
		p.tested = locate(node, vars)
	}
	if node.Precondition != nil {
		p.precondition = c.condition(node.Precondition, left.Vars)
	}
	return p
}

// merges reports whether the join gives a row for every match, and not one verdict for the left row.
func (p *pairing) merges() bool { return p.kind == plan.Inner || p.kind == plan.Optional }

// canMatch is false for a left row that fails the precondition, or that binds nothing of a MINUS pattern.
func (p *pairing) canMatch(left Row) bool {
	if p.precondition != nil {
		return p.precondition(left)
	}
	for _, column := range p.domain.left {
		if !at(left, column).IsZero() {
			return true
		}
	}
	return p.kind != plan.Minus
}

// matcher writes the output of one run of a join.
type matcher struct {
	*pairing
	ctx     context.Context
	out     batcher
	scratch Row
}

func (p *pairing) start(ctx context.Context, emit emitFunc) *matcher {
	return &matcher{pairing: p, ctx: ctx, out: batcher{emit: emit}, scratch: make(Row, len(p.tested.left))}
}

// pair reports whether two rows match, and emits their merge if the join gives one. borrowed says that the right
// row is the view of a packed one.
func (m *matcher) pair(left, right Row, borrowed bool) (bool, error) {
	// A long stretch without matches emits nothing, and would not notice a cancellation.
	if err := m.ctx.Err(); err != nil {
		return false, err
	}
	for i, column := range m.shared.left {
		if a, b := left[column], right[m.shared.right[i]]; a != b && !a.IsZero() && !b.IsZero() {
			return false, nil
		}
	}
	if m.condition != nil {
		m.tested.merge(m.scratch, left, right)
		if err := m.comparable(m.scratch); err != nil || !m.condition(m.scratch) {
			return false, err
		}
	}
	if m.merges() {
		row := m.output.merge(m.out.row(len(m.output.left)), left, right)
		for i := 0; borrowed && i < len(row); i++ {
			if at(left, m.output.left[i]).IsZero() {
				row[i] = packed.Clone(row[i])
			}
		}
		return true, m.out.push(row)
	}
	for i, column := range m.domain.left {
		if !at(left, column).IsZero() && !at(right, m.domain.right[i]).IsZero() {
			return true, nil
		}
	}
	return m.kind == plan.Exists, nil
}

// conclude emits what is due for a left row that has met all right rows.
func (m *matcher) conclude(left Row, matched bool) error {
	if m.kind == plan.Inner || matched && m.kind != plan.Exists {
		return nil
	}
	row := m.output.merge(m.out.row(len(m.output.left)), left, nil)
	if m.kind == plan.Exists {
		row[len(row)-1] = falseTerm
		if matched {
			row[len(row)-1] = trueTerm
		}
	}
	return m.out.push(row)
}

// probe joins a left row with all the right rows that it can match.
func (m *matcher) probe(left Row, right *rowList, index *joinIndex) error {
	matched := false
	for i := range index.candidates(left, m.leftKey) {
		ok, err := m.pair(left, right.view(i), right.isPacked(i))
		if err != nil {
			return err
		}
		matched = matched || ok
		if matched && !m.merges() {
			break
		}
	}
	return m.conclude(left, matched)
}

// sweep joins some right rows with the left rows, and notes which of those have matched.
func (m *matcher) sweep(left []Row, index *joinIndex, matched []bool, right ...Row) error {
	for _, row := range right {
		if err := m.ctx.Err(); err != nil {
			return err
		}
		for i := range index.candidates(row, m.rightKey) {
			if matched[i] && !m.merges() {
				continue
			}
			ok, err := m.pair(left[i], row, false)
			if err != nil {
				return err
			}
			matched[i] = matched[i] || ok
		}
	}
	return nil
}
