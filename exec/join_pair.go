package exec

import (
	"context"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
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
		if to[i] = at(left, b.left[i]); to[i].IsZero() && right != nil {
			to[i] = at(right, b.right[i])
		}
	}
	return to
}

// pairing is what a join means for two rows, whichever way they were brought together.
type pairing struct {
	kind                           plan.JoinKind
	sharedVars                     algebra.Vars
	shared, hashed, domain, output bothSides
	// alwaysHashed is set if every row of both sides binds the hashed columns, of which there are some.
	alwaysHashed bool
	// condition, unless nil, reads a row of the columns tested.
	condition  func(Row) bool
	comparable func(Row) error
	tested     bothSides
	// precondition, unless nil, reads a left row.
	precondition func(Row) bool
}

func (c compiler) pairing(node *plan.Join) *pairing {
	left, right := node.Left.Shape(), node.Right.Shape()
	shared := left.Vars.Only(right.Vars)
	hashed := shared.Only(left.Certain).Only(right.Certain)
	alwaysHashed := len(hashed) > 0
	if !alwaysHashed {
		hashed = shared
	}
	p := &pairing{
		kind: node.Kind, sharedVars: shared, alwaysHashed: alwaysHashed,
		shared: locate(node, shared), hashed: locate(node, hashed),
		domain: locate(node, node.Domain), output: locate(node, node.Vars),
	}
	if node.Condition != nil {
		vars := algebra.ExprVars(node.Condition)
		p.condition, p.comparable = expr.CompileCondition(node.Condition, c.environment(vars)), c.comparable(node.Condition, vars)
		p.tested = locate(node, vars)
	}
	if node.Precondition != nil {
		p.precondition = expr.CompileCondition(node.Precondition, c.environment(left.Vars))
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
	tried   uint
}

func (p *pairing) start(ctx context.Context, emit emitFunc) *matcher {
	return &matcher{pairing: p, ctx: ctx, out: batcher{emit: emit}, scratch: make(Row, len(p.tested.left))}
}

// pair reports whether two rows match, and emits their merge if the join gives one.
func (m *matcher) pair(left, right Row) (bool, error) {
	// A long stretch without matches emits nothing, and would not notice a cancellation.
	if m.tried++; m.tried%4096 == 0 && m.ctx.Err() != nil {
		return false, m.ctx.Err()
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
		return true, m.out.push(m.output.merge(m.out.row(len(m.output.left)), left, right))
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
		if row[len(row)-1] = falseTerm; matched {
			row[len(row)-1] = trueTerm
		}
	}
	return m.out.push(row)
}

// probe joins a left row with all the right rows that it can match.
func (m *matcher) probe(left Row, right []Row, index *rowIndex) error {
	matched := false
	for i := range index.candidates(left, m.hashed.left) {
		ok, err := m.pair(left, right[i])
		if err != nil {
			return err
		}
		if matched = matched || ok; matched && !m.merges() {
			break
		}
	}
	return m.conclude(left, matched)
}

// sweep joins some right rows with the left rows, and notes which of those have matched.
func (m *matcher) sweep(left []Row, index *rowIndex, matched []bool, right []Row) error {
	for _, row := range right {
		for i := range index.candidates(row, m.hashed.right) {
			if matched[i] && !m.merges() {
				continue
			}
			ok, err := m.pair(left[i], row)
			if err != nil {
				return err
			}
			matched[i] = matched[i] || ok
		}
	}
	return nil
}
