package scan

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// evaluation is one request. Workers share it, and only read it.
type evaluation struct {
	query
	request members.Request
	files   Files
	out     members.Sink
	memory  *budget.Budget
	slips   *slips

	// vars name the places in a solution. needed are those whose terms something reads.
	vars, needed algebra.Vars
	// keys holds the wanted terms of each key variable, and tuples the wanted combinations if there are several.
	keys   map[string]map[rdf.Term]bool
	tuples map[string]bool
	// delivered counts the solutions that have gone out.
	delivered int64
}

func newEvaluation(ctx context.Context, q query, request members.Request, files Files, out members.Sink) *evaluation {
	e := &evaluation{query: q, request: request, files: files, out: out, memory: budget.From(ctx), slips: &slips{ctx: ctx},
		keys: map[string]map[rdf.Term]bool{}}
	e.needed = algebra.Vars{}.With(request.Vars...)
	e.noteVars(q.Steps)
	if q.group != nil {
		e.needed = e.needed.With(q.group.Keys...)
		for _, a := range q.group.Aggregates {
			e.need(a.Args...)
		}
	}
	for _, key := range q.order {
		e.need(key.Expr)
	}
	if e.wantsAny() {
		e.needed = e.vars // Only whole solutions can be told apart.
	}
	for i, name := range request.KeyVars {
		e.keys[name] = make(map[rdf.Term]bool, len(request.Keys))
		for _, key := range request.Keys {
			e.keys[name][key[i]] = true
		}
	}
	if len(request.KeyVars) > 1 {
		e.tuples = make(map[string]bool, len(request.Keys))
		for _, key := range request.Keys {
			e.tuples[string(spool.Block{}.With(key))] = true
		}
	}
	return e
}

func (e *evaluation) noteVars(steps []unfold.Step) {
	for _, step := range steps {
		switch {
		case step.Arm >= 0:
			e.vars = e.vars.With(e.Arms[step.Arm].Vars()...)
		case step.Optional != nil:
			e.noteVars(step.Optional)
		default:
			e.vars = e.vars.With(step.Var)
			e.need(step.Expr)
		}
		e.need(step.Filters...)
	}
}

func (e *evaluation) need(exprs ...algebra.Expr) {
	for _, one := range exprs {
		e.needed = e.needed.With(algebra.ExprVars(one)...)
	}
}

// slot returns the place of a variable in a solution, or -1.
func (e *evaluation) slot(name string) int { return slices.Index(e.vars, name) }

func (e *evaluation) slots(names []string) []int {
	slots := make([]int, len(names))
	for i, name := range names {
		slots[i] = e.slot(name)
	}
	return slots
}

// pick fills a row with the terms in some slots of a solution.
func pick(row, solution []rdf.Term, slots []int) []rdf.Term {
	row = row[:0]
	for _, slot := range slots {
		if slot < 0 {
			row = append(row, rdf.Term{})
		} else {
			row = append(row, solution[slot])
		}
	}
	return row
}

// admits reports whether a term in some place of an arm may be part of a wanted solution.
func (e *evaluation) admits(pattern rdf.Term, optional bool) func(rdf.Term) bool {
	if !pattern.IsVariable() {
		return func(term rdf.Term) bool { return term == pattern }
	}
	// An OPTIONAL must see all its matches: one that contradicts a key still keeps it from being empty.
	if wanted, keyed := e.keys[pattern.Value()]; keyed && !optional {
		return func(term rdf.Term) bool { return wanted[term] }
	}
	return nil
}

// keyTest returns a function that tells whether a solution has one of the keys, or nil if admits is enough.
func (e *evaluation) keyTest() func(solution []rdf.Term) bool {
	if e.tuples == nil {
		return nil
	}
	slots := e.slots(e.request.KeyVars)
	var key []rdf.Term
	var encoded spool.Block
	return func(solution []rdf.Term) bool {
		key = pick(key, solution, slots)
		encoded = encoded[:0].With(key)
		return e.tuples[string(encoded)]
	}
}

// wantsAny reports whether the request asks for a few solutions, of which any will do.
func (e *evaluation) wantsAny() bool { return e.order == nil && e.limit > 0 && e.limit <= maxSorted }

// deliver sends the rows of a block out.
func (e *evaluation) deliver(rows spool.Block) error {
	return rows.Each(len(e.request.Vars), e.deliverRow)
}

func (e *evaluation) deliverRow(row []rdf.Term) error {
	if err := e.out.Row(row); err != nil {
		return err
	}
	e.delivered++
	if e.order == nil && e.delivered == e.limit {
		return errEnough
	}
	return nil
}

// environment returns what the expressions of one solver need. If they run out of memory, they set its error.
func (s *solver) environment() expr.Env {
	warn := func(message string) { journal.From(s.slips.ctx).Warn("%s", message) }
	return expr.Env{Slot: s.slot, Warn: warn, Memory: s}
}

// Reserve implements expr.Memory.
func (s *solver) Reserve(bytes int) bool {
	if s.failure == nil {
		s.failure = s.memory.Reserve(int64(bytes))
	}
	return s.failure == nil
}

// Release implements expr.Memory.
func (s *solver) Release(bytes int) { s.memory.Release(int64(bytes)) }
