package scan

import (
	"hash/maphash"
	"slices"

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

// groups aggregates. When memory is short it writes its groups and starts again, and the engine combines them.
type groups struct {
	// out picks the request's variables from a group's keys and aggregates.
	out      projection
	memory   *budget.Account
	keySlots []int
	starters []func() expr.Accumulator

	// table is a hash table of the numbers of groups, plus one.
	table  []int32
	hashes []uint64
	keys   []rdf.Term
	states []expr.Accumulator
	key    []rdf.Term
	seed   maphash.Seed
}

func (s *solver) newGroups(memory *budget.Account, write writeFunc) *groups {
	g := &groups{out: projection{write: write}, memory: memory, keySlots: s.slots(s.group.Keys), seed: maphash.MakeSeed()}
	names := slices.Clone(s.group.Keys)
	for _, a := range s.group.Aggregates {
		names, g.starters = append(names, a.Var), append(g.starters, expr.CompileAggregate(a, s.environment()))
	}
	for _, name := range s.request.Vars {
		g.out.slots = append(g.out.slots, slices.Index(names, name))
	}
	return g
}

func (g *groups) add(solution []rdf.Term) error {
	g.key = pick(g.key, solution, g.keySlots)
	number, grown := g.intern()
	for _, state := range g.states[number*len(g.starters):][:len(g.starters)] {
		grown += int64(state.Add(solution))
	}
	if grown > 0 && g.memory.ShouldSpill(grown) {
		return g.flush()
	}
	return nil
}

// intern returns the number of the current key's group, and its size if it is new.
func (g *groups) intern() (number int, bytes int64) {
	var hash uint64
	for _, term := range g.key {
		hash = hash*31 + maphash.String(g.seed, term.Value())
	}
	if 2*len(g.hashes) >= len(g.table) {
		g.grow()
	}
	mask := uint64(len(g.table) - 1)
	slot := hash & mask
	for ; g.table[slot] != 0; slot = (slot + 1) & mask {
		number = int(g.table[slot] - 1)
		if g.hashes[number] == hash && slices.Equal(g.keys[number*len(g.key):][:len(g.key)], g.key) {
			return number, 0
		}
	}
	g.hashes = append(g.hashes, hash)
	g.table[slot] = int32(len(g.hashes))
	g.keys, bytes = detached(g.keys, g.key)
	for _, start := range g.starters {
		g.states = append(g.states, start())
	}
	return len(g.hashes) - 1, bytes + int64(termBytes+stateBytes*len(g.starters))
}

func (g *groups) grow() {
	g.table = make([]int32, max(2*len(g.table), 16))
	mask := uint64(len(g.table) - 1)
	for number, hash := range g.hashes {
		slot := hash & mask
		for g.table[slot] != 0 {
			slot = (slot + 1) & mask
		}
		g.table[slot] = int32(number) + 1
	}
}

func (g *groups) flush() error {
	var row []rdf.Term
	for number := range g.hashes {
		row = append(row[:0], g.keys[number*len(g.keySlots):][:len(g.keySlots)]...)
		for _, state := range g.states[number*len(g.starters):][:len(g.starters)] {
			row = append(row, state.Result())
		}
		if err := g.out.add(row); err != nil {
			return err
		}
	}
	g.table, g.hashes, g.keys, g.states = nil, nil, nil, nil
	g.memory.Close()
	return nil
}

// firstSorted keeps the first solutions in an order, and some more until it next sorts them.
type firstSorted struct {
	*projection
	memory *budget.Account
	order  []algebra.OrderKey
	values []func([]rdf.Term) rdf.Term
	limit  int

	kept []sortedSolution
	// last, unless nil, holds the keys that a solution must come before.
	last, keys []expr.SortKey
}

type sortedSolution struct {
	keys     []expr.SortKey
	solution []rdf.Term
	bytes    int64
}

func (f *firstSorted) compare(a, b []expr.SortKey) int {
	for i := range a {
		if order := expr.CompareKeys(&a[i], &b[i]); order != 0 && f.order[i].Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

func (f *firstSorted) keysOf(keys []expr.SortKey, solution []rdf.Term) []expr.SortKey {
	for _, value := range f.values {
		keys = append(keys, expr.KeyOf(value(solution)))
	}
	return keys
}

func (f *firstSorted) add(solution []rdf.Term) error {
	if f.last != nil {
		if f.keys = f.keysOf(f.keys[:0], solution); f.compare(f.keys, f.last) >= 0 {
			return nil
		}
	}
	own, bytes := detached(nil, solution)
	f.kept = append(f.kept, sortedSolution{f.keysOf(nil, own), own, bytes})
	if f.memory.ShouldSpill(bytes) {
		return f.flush()
	}
	if len(f.kept) >= 2*f.limit {
		f.trim()
	}
	return nil
}

func (f *firstSorted) trim() {
	slices.SortStableFunc(f.kept, func(a, b sortedSolution) int { return f.compare(a.keys, b.keys) })
	if len(f.kept) < f.limit {
		return
	}
	for _, dropped := range f.kept[f.limit:] {
		f.memory.Refund(dropped.bytes)
	}
	f.kept, f.last = slices.Delete(f.kept, f.limit, len(f.kept)), f.kept[f.limit-1].keys
}

func (f *firstSorted) flush() error {
	f.trim()
	for _, kept := range f.kept {
		if err := f.projection.add(kept.solution); err != nil {
			return err
		}
	}
	f.kept = nil
	f.memory.Close()
	return nil
}
