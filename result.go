package fedquery

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/exec"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/planner"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Form is the kind of answer that a query has.
type Form string

// The forms of answer.
const (
	FormRows    Form = "rows"    // SELECT
	FormBoolean Form = "boolean" // ASK
	FormTriples Form = "triples" // CONSTRUCT and DESCRIBE
)

// Result is a planned query. Its answer can be read once: with Rows, Boolean or Triples, whichever fits its Form, or
// with Write. The other methods may be called at any time and from any goroutine.
type Result struct {
	engine    *Engine
	query     *algebra.Query
	plan      *planner.Plan
	data      *graph.Dataset
	execution *exec.Execution
	journal   *journal.Journal
	ctx       context.Context
	cancel    context.CancelFunc

	began   time.Time
	planned time.Duration
	started atomic.Bool
	// firstRow and ended count from began.
	firstRow, ended, rows atomic.Int64
}

// Form returns the kind of answer.
func (r *Result) Form() Form {
	switch r.query.Form {
	case algebra.Select:
		return FormRows
	case algebra.Ask:
		return FormBoolean
	default:
		return FormTriples
	}
}

// Vars returns the selected variables, without their "?". It is empty unless the form is FormRows.
func (r *Result) Vars() []string {
	if r.Form() != FormRows {
		return nil
	}
	return slices.Clone(r.plan.Root.Shape().Vars)
}

// Row is one solution. It stays valid after the next one has been read.
type Row struct {
	vars  []string
	terms []rdf.Term
}

// Get returns the value of a variable, or the zero Term if it is unbound.
func (r Row) Get(name string) rdf.Term {
	if i := slices.Index(r.vars, name); i >= 0 {
		return r.terms[i]
	}
	return rdf.Term{}
}

// Terms returns the values in the order of [Result.Vars].
func (r Row) Terms() []rdf.Term { return slices.Clone(r.terms) }

// Rows runs a SELECT query. An error is the last element, and means that the rows before it are not the whole answer.
// Leaving the loop cancels every request that is under way.
func (r *Result) Rows() iter.Seq2[Row, error] {
	vars := r.Vars()
	return each(r, FormRows, func(terms exec.Row) Row { return Row{vars, terms} })
}

// Triples runs a CONSTRUCT or DESCRIBE query, as Rows runs a SELECT query.
func (r *Result) Triples() iter.Seq2[rdf.Triple, error] { return each(r, FormTriples, tripleOf) }

func tripleOf(terms exec.Row) rdf.Triple {
	return rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}
}

// Boolean runs an ASK query.
func (r *Result) Boolean() (answer bool, err error) {
	err = r.run(FormBoolean, func([]exec.Row, bool) error {
		answer = true
		return nil
	})
	return answer, err
}

var errStopped = errors.New("the reader has stopped")

func each[T any](r *Result, form Form, convert func(exec.Row) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := r.run(form, func(rows []exec.Row, _ bool) error {
			for _, row := range rows {
				if !yield(convert(row), nil) {
					return errStopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			var zero T
			yield(zero, err)
		}
	}
}

// run executes the plan and calls take on the caller's goroutine. more says that another batch is already waiting.
func (r *Result) run(form Form, take func(rows []exec.Row, more bool) error) error {
	if form != r.Form() {
		return errors.New("the answer has the form " + string(r.Form()) + ", not " + string(form))
	}
	if r.started.Swap(true) {
		return errors.New("the answer has been read already")
	}
	const readAhead = 4
	batches := make(chan batch, readAhead)
	var failure error
	panics.Go(func() error { return r.produce(batches) }, func(err error) {
		failure = err
		close(batches)
	})
	defer func() {
		r.cancel()
		for range batches {
			continue
		}
		r.ended.Store(int64(time.Since(r.began)))
		r.plan.Ended()
	}()
	for b := range batches {
		r.firstRow.CompareAndSwap(0, int64(time.Since(r.began)))
		r.rows.Add(int64(len(b.rows)))
		if err := take(b.rows, len(batches) > 0); err != nil {
			return err
		}
		if b.taken != nil {
			close(b.taken)
		}
	}
	if failure == nil && r.journal.Partial() {
		return ErrPartial
	}
	return r.engine.catalog.RedactError(failure)
}

// batch is rows on their way to the reader, who closes taken, unless it is nil, when done with them.
type batch struct {
	rows  []exec.Row
	taken chan struct{}
}

// produce runs the plan. It waits until a large batch has been read, so that the memory budget counts it until then.
func (r *Result) produce(batches chan<- batch) error {
	return r.execution.Run(r.ctx, r.plan.Root, r.data, func(rows []exec.Row) error {
		if !exec.IsLarge(rows) {
			batches <- batch{rows: rows}
			return nil
		}
		taken := make(chan struct{})
		batches <- batch{rows, taken}
		select {
		case <-taken:
			return nil
		case <-r.ctx.Done():
			return r.ctx.Err()
		}
	})
}

// Warnings returns the warnings so far. They are complete once the answer has been read.
func (r *Result) Warnings() []string { return r.journal.Warnings() }

// Partial reports whether something has been left out so far, in which case the answer will end with [ErrPartial].
func (r *Result) Partial() bool { return r.journal.Partial() }

// Close cancels the query if it has not ended.
func (r *Result) Close() { r.cancel() }
