package scan

import (
	"context"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// slips watches the filters and constants that the engine no longer sees, so that it can still warn of those that give
// nothing, rightly by the standard, but hardly on purpose.
type slips struct{ ctx context.Context }

// watch follows one part of a query through all its requests.
type watch struct {
	*watchState
	ctx     context.Context
	subject string
}

type watchState struct {
	worked, hasCause atomic.Bool
	searched         atomic.Int64
}

type watchKey string

func (s *slips) watch(subject string) watch {
	return watch{journal.PerQuery[watchState](s.ctx, watchKey(subject)), s.ctx, subject}
}

func (s *slips) filter(condition algebra.Expr) watch { return s.watch(expr.FilterSlip(condition)) }

func (s *slips) constant(pattern rdf.Triple) watch { return s.watch(expr.ConstantSlip(pattern)) }

func (w watch) noteSuccess() {
	if !w.worked.Load() {
		w.worked.Store(true)
	}
}

func (w watch) needsCause() bool { return !w.worked.Load() && !w.hasCause.Load() }

func (w watch) noteCause(cause string) {
	if !w.hasCause.Swap(true) {
		journal.From(w.ctx).WarnUnless(&w.worked, "%s: %s", w.subject, cause)
	}
}

// maxLookalikeSearch is how many terms are searched for another spelling of a constant.
const maxLookalikeSearch = 10_000

// isSearching reports whether a term that differs from the constant is still of interest.
func (w watch) isSearching() bool { return w.needsCause() && w.searched.Load() < maxLookalikeSearch }

// equals compares a term with the watched constant.
func (w watch) equals(term, constant rdf.Term) bool {
	if term == constant {
		w.noteSuccess()
		return true
	}
	if w.isSearching() {
		w.searched.Add(1)
		if cause, ok := expr.Lookalike(term, constant); ok {
			w.noteCause(cause)
		}
	}
	return false
}
