package scan

import (
	"hash/maphash"
	"slices"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

// groups aggregates. When memory is short it writes its groups and starts again, and the engine combines them.
type groups struct {
	// out picks the request's variables from a group's keys and aggregates.
	out      projection
	memory   *budget.Account
	keySlots []int
	starters []func() expr.Accumulator
	seed     maphash.Seed

	table  []groupSlot
	count  int
	keys   []rdf.Term
	states []expr.Accumulator
	// grown is what they have grown by since it was last counted.
	grown int64

	// Solutions wait in a batch. Many groups do not fit the processor's cache, and a short loop over a batch lets the
	// processor fetch several of them at once.
	width   int
	waiting []rdf.Term
	slots   []groupSlot
}

// groupSlot is a place in the hash table. after is the number of its group plus one, or 0.
type groupSlot struct{ hash, after uint32 }

// batchRows is the size of a batch, unless a large value ends it early.
const batchRows = 64

func (s *solver) newGroups(memory *budget.Account, write writeFunc) *groups {
	g := &groups{out: projection{write: write}, memory: memory, keySlots: s.slots(s.group.Keys), seed: maphash.MakeSeed(),
		width: len(s.vars)}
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
	var hash uint32
	for _, slot := range g.keySlots {
		if slot >= 0 {
			hash = hash*31 + uint32(maphash.String(g.seed, solution[slot].Value()))
		}
	}
	large := false
	for _, term := range solution {
		g.waiting, large = append(g.waiting, term), large || len(term.Value()) >= largeValue
	}
	if g.slots = append(g.slots, groupSlot{hash: hash}); len(g.slots) < batchRows && !large {
		return nil
	}
	g.aggregate()
	grown := g.grown
	if g.grown = 0; grown > 0 && g.memory.ShouldSpill(grown) {
		return g.flush()
	}
	return nil
}

// aggregate adds the waiting solutions to their groups.
func (g *groups) aggregate() {
	for 2*(g.count+len(g.slots)) >= len(g.table) {
		g.grow()
	}
	mask := uint32(len(g.table) - 1)
	for i, wanted := range g.slots {
		at := wanted.hash & mask
		for g.table[at].after != 0 && g.table[at].hash != wanted.hash {
			at = (at + 1) & mask
		}
		g.slots[i].after = g.table[at].after
	}
	for i, found := range g.slots {
		if solution := g.waiting[i*g.width:][:g.width]; found.after == 0 || !g.hasKey(found, solution) {
			g.slots[i] = g.intern(found.hash, solution)
		}
	}
	for i, found := range g.slots {
		for _, state := range g.states[int(found.after-1)*len(g.starters):][:len(g.starters)] {
			g.grown += int64(state.Add(g.waiting[i*g.width:][:g.width]))
		}
	}
	g.waiting, g.slots = g.waiting[:0], g.slots[:0]
}

func (g *groups) hasKey(group groupSlot, solution []rdf.Term) bool {
	for i, term := range g.keys[int(group.after-1)*len(g.keySlots):][:len(g.keySlots)] {
		if slot := g.keySlots[i]; slot >= 0 && solution[slot] != term {
			return false
		}
	}
	return true
}

// intern finds or starts the group of a solution.
func (g *groups) intern(hash uint32, solution []rdf.Term) groupSlot {
	mask := uint32(len(g.table) - 1)
	at := hash & mask
	for ; g.table[at].after != 0; at = (at + 1) & mask {
		if g.table[at].hash == hash && g.hasKey(g.table[at], solution) {
			return g.table[at]
		}
	}
	g.count++
	g.table[at] = groupSlot{hash, uint32(g.count)}
	var bytes int64
	g.out.row = pick(g.out.row, solution, g.keySlots)
	g.keys, bytes = detached(g.keys, g.out.row)
	for _, start := range g.starters {
		g.states = append(g.states, start())
	}
	g.grown += bytes + int64(termBytes+stateBytes*len(g.starters))
	return g.table[at]
}

func (g *groups) grow() {
	old := g.table
	g.table = make([]groupSlot, max(2*len(old), 16))
	mask := uint32(len(g.table) - 1)
	for _, entry := range old {
		if entry.after == 0 {
			continue
		}
		at := entry.hash & mask
		for g.table[at].after != 0 {
			at = (at + 1) & mask
		}
		g.table[at] = entry
	}
}

func (g *groups) flush() error {
	g.aggregate()
	var row []rdf.Term
	for number := range g.count {
		row = append(row[:0], g.keys[number*len(g.keySlots):][:len(g.keySlots)]...)
		for _, state := range g.states[number*len(g.starters):][:len(g.starters)] {
			row = append(row, state.Result())
		}
		if err := g.out.add(row); err != nil {
			return err
		}
	}
	g.table, g.count, g.keys, g.states, g.grown = nil, 0, nil, nil, 0
	g.memory.Close()
	return nil
}
