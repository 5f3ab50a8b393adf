package lpg

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// Reader turns the records of one run of a query into solutions.
type Reader struct {
	query *Query
	emit  func([]rdf.Term) error
	// row is indexed by slot, and out by column of the answer.
	row, out []rdf.Term
	// pairs has a buffer for each step.
	pairs              [][]pair
	outSlots, keySlots []int
	keys               rowSet
	aggregator         *aggregator
	// counts has an entry for each branch.
	counts []counts
}

type counts struct {
	records, solutions int64
	// sorted counts the solutions whose place in the order Cypher knew.
	sorted int64
}

// NewReader returns a Reader that calls emit, which must not keep the slice.
func (q *Query) NewReader(emit func([]rdf.Term) error) *Reader {
	p := q.pattern
	r := &Reader{query: q, emit: emit, row: make([]rdf.Term, len(p.slots)), out: make([]rdf.Term, len(q.request.Vars)),
		counts: make([]counts, len(q.branches))}
	for i := range p.slots {
		if p.slots[i].isConstant() {
			r.row[i] = p.slots[i].term
		}
	}
	for _, b := range q.branches {
		for len(r.pairs) < len(b.steps) {
			r.pairs = append(r.pairs, nil)
		}
	}
	slotsOf := func(names []string) (slots []int) {
		for _, name := range names {
			if p.visible.Has(name) {
				slots = append(slots, p.index(name))
			} else {
				slots = append(slots, noSlot)
			}
		}
		return slots
	}
	r.outSlots, r.keySlots = slotsOf(q.request.Vars), slotsOf(q.request.KeyVars)
	for _, key := range q.request.Keys {
		r.keys.add(key)
	}
	if p.group != nil {
		r.aggregator = newAggregator(p, q.request.Vars)
	}
	return r
}

// Read emits the solutions of one record.
func (r *Reader) Read(record []any) error {
	branches, number := r.query.branches, int64(0)
	if len(branches) > 1 {
		if len(record) != r.query.width+1 {
			return errRecord
		}
		number, _ = record[r.query.width].(int64)
	}
	if len(record) < r.query.width || number < 0 || number >= int64(len(branches)) {
		return errRecord
	}
	b, count := branches[number], &r.counts[number]
	if r.aggregator != nil && record[b.aggregates.count] == int64(0) {
		return nil // Without grouping keys, Cypher gives a record even for no matches.
	}
	before := count.solutions
	err := r.take(b, count, b.steps, record)
	count.records++
	if b.sorting.clause != "" && record[b.sorting.odd] == false {
		count.sorted += count.solutions - before
	}
	return err
}

// Solutions returns the number of solutions so far.
func (r *Reader) Solutions() (total int64) {
	for _, count := range r.counts {
		total += count.solutions
	}
	return total
}

// IsEnough reports whether the records of a query that was sent with a limit hold the solutions that are wanted. They
// may not, since a record can have no solution, or one that Cypher cannot sort.
func (r *Reader) IsEnough(limit int64) bool {
	wanted := r.query.Limit()
	if r.query.pattern.order == nil && r.Solutions() >= wanted {
		return true
	}
	return !slices.ContainsFunc(r.counts, func(c counts) bool { return c.records >= limit && c.sorted < wanted })
}

// take tries each pair of the first step that agrees with the row, and leaves the row as it was.
func (r *Reader) take(b *branch, count *counts, steps []step, record []any) error {
	if len(steps) == 0 {
		return r.finish(b, count, record)
	}
	first, buffer := &steps[0], &r.pairs[len(steps)-1]
	pairs, err := first.read((*buffer)[:0], record, r.row)
	if err != nil {
		return err
	}
	*buffer = pairs
	for _, terms := range pairs {
		bound, agrees := r.bind(first.slots, terms)
		if agrees {
			err = r.take(b, count, steps[1:], record)
		}
		for i, slot := range first.slots {
			if bound[i] {
				r.row[slot] = rdf.Term{}
			}
		}
		if err != nil || agrees && first.once {
			return err
		}
	}
	return nil
}

// bind puts terms into those of the slots that are free, and says which those were.
func (r *Reader) bind(slots [2]int, terms pair) (bound [2]bool, agrees bool) {
	for i, slot := range slots {
		if slot == noSlot || terms[i].IsZero() {
			continue
		}
		if r.row[slot].IsZero() {
			r.row[slot], bound[i] = terms[i], true
		}
		allowed := r.query.pattern.slots[slot].allowed
		if r.row[slot] != terms[i] || allowed != nil && !allowed[terms[i]] {
			return bound, false
		}
	}
	return bound, true
}

// finish emits the row if it has one of the keys. Cypher matches each of their columns by itself, and by value.
func (r *Reader) finish(b *branch, count *counts, record []any) error {
	if len(r.keySlots) > 0 && !r.keys.has(r.row, r.keySlots) {
		return nil
	}
	for i, slot := range r.outSlots {
		if slot != noSlot {
			r.out[i] = r.row[slot]
		}
	}
	if r.aggregator != nil {
		if err := r.aggregator.fill(r.out, b.aggregates, record, r.row); err != nil {
			return err
		}
	}
	count.solutions++
	return r.emit(r.out)
}

// rowSet is a set of rows of one width, as a tree with a level for each column.
type rowSet struct {
	children map[rowSetEdge]int
}

type rowSetEdge struct {
	parent int
	term   rdf.Term
}

func (s *rowSet) add(row []rdf.Term) {
	if s.children == nil {
		s.children = map[rowSetEdge]int{}
	}
	at := 0
	for _, term := range row {
		edge := rowSetEdge{at, term}
		at = s.children[edge]
		if at == 0 {
			at = len(s.children) + 1
			s.children[edge] = at
		}
	}
}

func (s *rowSet) has(row []rdf.Term, columns []int) bool {
	at := 0
	for _, column := range columns {
		if column == noSlot {
			return false
		}
		at = s.children[rowSetEdge{at, row[column]}]
		if at == 0 {
			return false
		}
	}
	return true
}
