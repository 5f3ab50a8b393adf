package expr

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// Env is what an expression knows of its query.
type Env struct {
	// Slot returns a variable's index in a row, or a negative number if no row binds it.
	Slot func(name string) int
	// Now is the value of NOW.
	Now time.Time
	// Warn, which may be nil, hears of unknown functions, faulty patterns and limits that were reached.
	// It is also called during evaluation, from any goroutine.
	Warn func(message string)
	// Memory, which may be nil, is asked for the large operands that wait while others are evaluated.
	Memory Memory
}

// Memory is a query's memory budget. It is safe for concurrent use.
type Memory interface {
	// Reserve reports false, and reserves nothing, if the query has ended. Running out of memory ends it.
	Reserve(bytes int) bool
	Release(bytes int)
}

// Compile returns a function that evaluates e. EXISTS must have been replaced by a variable.
func Compile(e algebra.Expr, env Env) func(row []rdf.Term) rdf.Term {
	return (&compiler{env: env}).term(e)
}

// CompileCondition returns a function that gives the effective boolean value of e, and false for an error.
func CompileCondition(e algebra.Expr, env Env) func(row []rdf.Term) bool {
	test := (&compiler{env: env}).test(e)
	return func(row []rdf.Term) bool { return test(row) == yes }
}

// CompileTest is CompileCondition for a caller that tells an error from false.
func CompileTest(e algebra.Expr, env Env) func(row []rdf.Term) (passes, isError bool) {
	test := (&compiler{env: env}).test(e)
	return func(row []rdf.Term) (bool, bool) {
		result := test(row)
		return result == yes, result == unknown
	}
}

// Known reports whether the engine implements the function with this IRI.
func Known(functionIRI string) bool {
	_, known := functions()[functionIRI]
	return known && !keyword(functionIRI)
}

// Volatile reports whether e may differ between two evaluations, or two engines, for the same row.
func Volatile(e algebra.Expr) bool {
	// Walking from a filter also reaches the expressions inside EXISTS.
	for op := range algebra.All(&algebra.Filter{Input: &algebra.BGP{}, Condition: e}) {
		for _, inner := range algebra.Exprs(op) {
			for part := range algebra.Parts(inner) {
				if call, ok := part.(*algebra.Call); ok && slices.Contains(volatileFunctions, call.Name) {
					return true
				}
			}
		}
	}
	return false
}

var volatileFunctions = []string{"RAND", "UUID", "STRUUID", "BNODE", "NOW"}

type (
	evaluator func(row []rdf.Term) value
	tester    func(row []rdf.Term) truth
)

// compiler holds what the parts of one compiled expression share.
type compiler struct {
	env Env

	mu     sync.Mutex
	warned map[string]bool
}

// maxWarnings keeps faults that come from the data, such as a column of bad patterns, from flooding the user.
const maxWarnings = 20

func (c *compiler) warn(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.env.Warn == nil || c.warned[message] || len(c.warned) >= maxWarnings {
		return
	}
	if c.warned == nil {
		c.warned = map[string]bool{}
	}
	c.warned[message] = true
	c.env.Warn(message)
}

// failed returns the error value. An error that SPARQL defines is silent, but one that is a limit of ours warns.
func (c *compiler) failed(err error) value {
	if err != nil && !errors.Is(err, xsd.ErrUndefined) && !errors.Is(err, cdt.ErrIllFormed) {
		c.warn("an expression has no value because %v", err)
	}
	return value{}
}

// refused returns the error value for unusable operands, and warns if one is unusable only because of a limit.
func (c *compiler) refused(operands ...value) value {
	for _, v := range operands {
		c.failed(limitPassedBy(v.term))
	}
	return value{}
}

// largeText is the size from which an operand counts against the query's memory.
const largeText = 16 << 10

// reserve returns the bytes to release once t is no longer needed. If it reports false, evaluation must stop.
func (c *compiler) reserve(t rdf.Term) (bytes int, ok bool) {
	bytes = TextBytes(t)
	if bytes < largeText || c.env.Memory == nil {
		return 0, true
	}
	if !c.env.Memory.Reserve(bytes) {
		return 0, false
	}
	return bytes, true
}

func (c *compiler) release(bytes int) {
	if bytes > 0 {
		c.env.Memory.Release(bytes)
	}
}

func (c *compiler) term(e algebra.Expr) func([]rdf.Term) rdf.Term {
	if term, ok := e.(*algebra.Term); ok && term.Term.IsVariable() {
		slot := c.env.Slot(term.Term.Value())
		return func(row []rdf.Term) rdf.Term {
			if slot < 0 || slot >= len(row) {
				return rdf.Term{}
			}
			return row[slot]
		}
	}
	evaluate := c.compile(e)
	return func(row []rdf.Term) rdf.Term { return evaluate(row).asTerm() }
}

func (c *compiler) compile(e algebra.Expr) evaluator {
	switch e := e.(type) {
	case *algebra.Term:
		if !e.Term.IsVariable() {
			return constant(value{e.Term, numberOf(e.Term)})
		}
		slot := c.env.Slot(e.Term.Value())
		return func(row []rdf.Term) value {
			if slot < 0 || slot >= len(row) {
				return value{}
			}
			return value{term: row[slot]}
		}
	case *algebra.Call:
		if test := c.logical(e); test != nil {
			return func(row []rdf.Term) value { return test(row).asValue() }
		}
		return c.call(call{c, e.Name, e.Args, e.Base})
	case *algebra.Function:
		if Known(e.IRI) {
			return c.call(call{c, e.IRI, e.Args, ""})
		}
		c.warn("the function <%s> is unknown, so its calls have no value", e.IRI)
	default:
		c.warn("an expression of type %T cannot be evaluated here", e)
	}
	return constant(value{})
}

func constant(v value) evaluator { return func([]rdf.Term) value { return v } }

func constantOf(e algebra.Expr) (rdf.Term, bool) {
	if t, ok := e.(*algebra.Term); ok && !t.Term.IsVariable() {
		return t.Term, true
	}
	return rdf.Term{}, false
}

// call is one application of a function, while it is being compiled.
type call struct {
	*compiler
	name string
	args []algebra.Expr
	base string
}

func (c call) evaluators() []evaluator {
	all := make([]evaluator, len(c.args))
	for i, arg := range c.args {
		all[i] = c.compile(arg)
	}
	return all
}

func (c *compiler) call(site call) evaluator {
	f, known := functions()[site.name]
	if !known || len(site.args) < f.least || len(site.args) > f.most {
		c.warn("there is no function %s with %d arguments, so its calls have no value", site.name, len(site.args))
		return constant(value{})
	}
	return f.compile(site)
}
