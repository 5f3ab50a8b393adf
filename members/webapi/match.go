package webapi

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// matcher gives out the solutions that pages have for a star and its keys, each once: an item may come in several
// calls. It leaves the star's filters to the engine, and is safe for concurrent use.
type matcher struct {
	star *unfold.Star
	// vars start with those of the keys. values holds what they are bound to.
	vars   algebra.Vars
	values []rdf.Term
	// allowed holds the terms that the keys have for each of their variables, and keys their digests.
	allowed []map[rdf.Term]bool
	keys    map[digest]bool
	columns []int

	mu     sync.Mutex
	out    members.Sink
	given  map[digest]bool
	memory *budget.Account
	row    []rdf.Term
	text   []byte
	steps  int
	// err is the first error. Nothing goes out after it.
	err error
}

// digest stands for some terms. At 128 bits, no two lists share one.
type digest [16]byte

const digestBytes = 40

func newMatcher(ctx context.Context, star *unfold.Star, request members.Request, out members.Sink) *matcher {
	m := &matcher{
		star: star, vars: algebra.Vars{}.With(request.KeyVars...), out: out, row: make([]rdf.Term, len(request.Vars)),
		keys: map[digest]bool{}, given: map[digest]bool{}, memory: budget.From(ctx).Open(),
	}
	for _, arm := range star.Arms {
		m.vars = m.vars.With(arm.Vars()...)
	}
	m.vars = m.vars.With(request.Vars...)
	m.values = make([]rdf.Term, len(m.vars))
	for _, name := range request.Vars {
		m.columns = append(m.columns, slices.Index(m.vars, name))
	}
	for range request.KeyVars {
		m.allowed = append(m.allowed, map[rdf.Term]bool{})
	}
	for _, key := range request.Keys {
		m.keys[m.digest(key)] = true
		for i, term := range key {
			m.allowed[i][term] = true
		}
	}
	return m
}

func (m *matcher) digest(terms []rdf.Term) digest {
	m.text = m.text[:0]
	for _, term := range terms {
		if !term.IsZero() {
			m.text = term.Append(m.text)
		}
		m.text = append(m.text, ' ')
	}
	sum := sha256.Sum256(m.text)
	return digest(sum[:len(digest{})])
}

// match gives out the solutions of a page, or only those for a subject unless that is zero.
func (m *matcher) match(ctx context.Context, page *graph.Graph, subject rdf.Term) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if clear(m.values); m.star.Subject.IsVariable() {
		m.values[slices.Index(m.vars, m.star.Subject.Value())] = subject
	}
	if m.err == nil {
		m.err = m.extend(ctx, page, m.star.Arms)
	}
	return m.err
}

func (m *matcher) endResponse() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err == nil {
		m.err = m.out.EndResponse()
	}
	return m.err
}

// extend matches arms with the values so far.
func (m *matcher) extend(ctx context.Context, page *graph.Graph, arms []unfold.Arm) error {
	if m.steps++; m.steps%1024 == 0 && ctx.Err() != nil {
		return ctx.Err()
	}
	if len(arms) == 0 {
		return m.emit()
	}
	known, open := arms[0].Terms(), [3]int{-1, -1, -1}
	for i, term := range known {
		if term.IsVariable() {
			slot := slices.Index(m.vars, term.Value())
			if known[i] = m.values[slot]; known[i].IsZero() {
				open[i] = slot
			}
		}
	}
	for t := range page.Match(rdf.Triple{Subject: known[0], Predicate: known[1], Object: known[2]}) {
		fits := true
		for i, term := range t.Terms() {
			if slot := open[i]; slot >= 0 {
				fits = fits && (m.values[slot].IsZero() || m.values[slot] == term) &&
					(slot >= len(m.allowed) || m.allowed[slot][term])
				m.values[slot] = term
			}
		}
		if fits {
			if err := m.extend(ctx, page, arms[1:]); err != nil {
				return err
			}
		}
		for _, slot := range open {
			if slot >= 0 {
				m.values[slot] = rdf.Term{}
			}
		}
	}
	return nil
}

func (m *matcher) emit() error {
	if len(m.allowed) > 1 && !m.keys[m.digest(m.values[:len(m.allowed)])] {
		return nil
	}
	solution := m.digest(m.values)
	if m.given[solution] {
		return nil
	}
	m.given[solution] = true
	if err := m.memory.Charge(digestBytes); err != nil {
		return err
	}
	for i, slot := range m.columns {
		m.row[i] = m.values[slot]
	}
	return m.out.Row(m.row)
}
