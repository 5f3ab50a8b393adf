package exec

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// slipLog watches for parts of a query that give nothing, rightly by the standard, but hardly on purpose.
type slipLog struct {
	mu      sync.Mutex
	watches []*slipWatch
}

// slipWatch follows one condition or triple pattern at one place in the plan.
type slipWatch struct {
	// subject is the same for the copies that a plan has of one part of the query.
	subject func() string
	// worked is set once the part has had a value or a match.
	worked atomic.Bool
	// cause, unless nil, is why it had none for some row.
	cause atomic.Pointer[string]
}

// watch returns a new watch. A plan made at run time gets one that is off, since it sees only a few of the rows.
func (c compiler) watch(subject func() string) *slipWatch {
	w := &slipWatch{subject: subject}
	if c.deferred {
		w.worked.Store(true)
		return w
	}
	c.slips.mu.Lock()
	defer c.slips.mu.Unlock()
	c.slips.watches = append(c.slips.watches, w)
	return w
}

func (w *slipWatch) noteSuccess() {
	if !w.worked.Load() {
		w.worked.Store(true)
	}
}

func (w *slipWatch) needsCause() bool { return !w.worked.Load() && w.cause.Load() == nil }

func (w *slipWatch) isSuspect() bool { return !w.worked.Load() && w.cause.Load() != nil }

// report warns of each part that failed somewhere and worked nowhere.
func (l *slipLog) report(j *journal.Journal) {
	if !slices.ContainsFunc(l.watches, (*slipWatch).isSuspect) {
		return
	}
	settled := map[string]bool{}
	for _, w := range l.watches {
		if w.worked.Load() {
			settled[w.subject()] = true
		}
	}
	for _, w := range l.watches {
		if w.isSuspect() && !settled[w.subject()] {
			settled[w.subject()] = true
			j.Warn("%s: %s", w.subject(), *w.cause.Load())
		}
	}
}

// condition compiles a condition on rows with the given columns, and watches each conjunct for errors.
func (c compiler) condition(e algebra.Expr, vars algebra.Vars) func(Row) bool {
	var tests []func(Row) bool
	for _, conjunct := range expr.Conjuncts(e) {
		tests = append(tests, c.conjunct(conjunct, vars))
	}
	return func(row Row) bool {
		for _, passes := range tests {
			if !passes(row) {
				return false
			}
		}
		return true
	}
}

func (c compiler) conjunct(e algebra.Expr, vars algebra.Vars) func(Row) bool {
	env := c.environment(vars)
	test, columns := expr.CompileTest(e, env), columnsOf(vars, algebra.ExprVars(e))
	watch := c.watch(func() string { return expr.FilterSlip(e) })
	return func(row Row) bool {
		passes, isError := test(row)
		if !isError {
			watch.noteSuccess()
			return passes
		}
		// An error for an unbound variable is the usual way to drop the rows that an OPTIONAL did not match.
		if watch.needsCause() && bindsAll(row, columns) {
			watch.cause.Store(new(expr.Cause(e, env, row)))
		}
		return false
	}
}

// maxLookalikeSearch is how many triples one pattern may search for another spelling of its constant.
const maxLookalikeSearch = 100_000

// constantWatch follows a triple pattern whose object is a literal.
type constantWatch struct {
	*slipWatch
	searched atomic.Int64
}

// watchConstant returns nil for a pattern that has no literal object.
func (c compiler) watchConstant(pattern rdf.Triple) *constantWatch {
	if !pattern.Object.IsLiteral() {
		return nil
	}
	return &constantWatch{slipWatch: c.watch(func() string { return expr.ConstantSlip(pattern) })}
}

// see looks, if the graph lacks the wanted triples, for ones whose object only looks like the wanted one.
func (w *constantWatch) see(g *graph.Graph, wanted rdf.Triple) {
	if w == nil || w.worked.Load() {
		return
	}
	if g.Count(wanted) > 0 {
		w.noteSuccess()
		return
	}
	for t := range g.Match(rdf.Triple{Subject: wanted.Subject, Predicate: wanted.Predicate}) {
		if !w.needsCause() || w.searched.Add(1) > maxLookalikeSearch {
			return
		}
		if cause, ok := expr.Lookalike(t.Object, wanted.Object); ok {
			w.cause.Store(&cause)
		}
	}
}
