package scan

import (
	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// reduction turns the solutions of one solver into rows of the answer.
type reduction interface {
	add(solution []rdf.Term) error
	// flush writes the rows that are still held.
	flush() error
}

type writeFunc func(row []rdf.Term) error

// newReduction returns the reduction that the request asks for. It counts what it holds in memory.
func (s *solver) newReduction(memory *budget.Account, write writeFunc) reduction {
	plain := &projection{slots: s.slots(s.request.Vars), write: write}
	switch {
	case s.group != nil:
		return s.newGroups(memory, write)
	case s.order != nil:
		top := &firstSorted{projection: plain, memory: memory, order: s.order, limit: int(s.limit)}
		for _, key := range s.order {
			top.values = append(top.values, expr.Compile(key.Expr, s.environment()))
		}
		if !algebra.ExprVars(s.order[0].Expr).Has(s.Subject.Value()) {
			s.sorted = top
		}
		return top
	}
	return plain
}

type projection struct {
	slots []int
	row   []rdf.Term
	write writeFunc
}

func (p *projection) add(solution []rdf.Term) error {
	p.row = pick(p.row, solution, p.slots)
	return p.write(p.row)
}

func (*projection) flush() error { return nil }

// The sizes of a term without its text, and of an aggregate's state.
const termBytes, stateBytes = 24, 96

// detached returns copies of terms that do not keep a whole part in memory, and their size.
func detached(copies, terms []rdf.Term) (_ []rdf.Term, bytes int64) {
	for _, term := range terms {
		copies, bytes = append(copies, expr.Detached(term)), bytes+int64(termBytes+expr.TextBytes(term))
	}
	return copies, bytes
}
