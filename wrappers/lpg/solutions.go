package lpg

import (
	"errors"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// ErrEnough is what a Reader returns once the pattern's LIMIT is reached.
var ErrEnough = errors.New("the limit is reached")

// Reader turns the records of one run of a query into solutions.
type Reader struct {
	query *Query
	emit  func([]rdf.Term) error
	// row is indexed by slot, and out by column of the answer.
	row, out []rdf.Term
	// pairs has a buffer for each step.
	pairs                             [][]pair
	passes                            func([]rdf.Term) bool
	outSlots, keySlots, distinctSlots []int
	keys, seen                        rowSet
	count                             int64
}

// NewReader returns a Reader that calls emit, which must not keep the slice. Warn hears of faults in filters.
func (q *Query) NewReader(emit func([]rdf.Term) error, warn func(string)) *Reader {
	p := q.pattern
	r := &Reader{query: q, emit: emit, row: make([]rdf.Term, len(p.slots)), out: make([]rdf.Term, len(q.request.Vars))}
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
	if len(p.filters) > 0 {
		r.passes = expr.CompileCondition(algebra.And(p.filters...), expr.Env{Slot: p.index, Warn: warn})
	}
	slotsOf := func(names []string, visible algebra.Vars) (slots []int) {
		for _, name := range names {
			if visible.Has(name) {
				slots = append(slots, p.index(name))
			} else {
				slots = append(slots, noSlot)
			}
		}
		return slots
	}
	r.outSlots, r.keySlots = slotsOf(q.request.Vars, p.visible), slotsOf(q.request.KeyVars, p.visible)
	r.distinctSlots = slotsOf(p.distinct, p.distinct)
	columns := make([]int, len(r.keySlots))
	for i := range columns {
		columns[i] = i
	}
	for _, key := range q.request.Keys {
		r.keys.add(key, columns)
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
	return r.take(branches[number].steps, record)
}

// take tries each pair of the first step that agrees with the row, and leaves the row as it was.
func (r *Reader) take(steps []step, record []any) error {
	if len(steps) == 0 {
		return r.finish()
	}
	buffer := &r.pairs[len(steps)-1]
	pairs, err := steps[0].read((*buffer)[:0], record, r.row)
	if err != nil {
		return err
	}
	*buffer = pairs
	for _, terms := range pairs {
		var bound [2]bool
		agrees := true
		for i, slot := range steps[0].slots {
			if slot == noSlot {
				continue
			}
			if bound[i] = r.row[slot].IsZero(); bound[i] {
				r.row[slot] = terms[i]
			}
			agrees = agrees && r.row[slot] == terms[i]
		}
		if agrees {
			err = r.take(steps[1:], record)
		}
		for i, slot := range steps[0].slots {
			if bound[i] {
				r.row[slot] = rdf.Term{}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finish applies all that stands above the basic graph pattern to one of its solutions.
func (r *Reader) finish() error {
	p := r.query.pattern
	if r.passes != nil && !r.passes(r.row) || p.isDistinct && !r.seen.add(r.row, r.distinctSlots) {
		return nil
	}
	r.count++
	if p.slice != nil && r.count <= p.slice.Offset {
		return nil
	}
	if len(r.keySlots) == 0 || r.keys.has(r.row, r.keySlots) {
		for i, slot := range r.outSlots {
			if slot != noSlot {
				r.out[i] = r.row[slot]
			}
		}
		if err := r.emit(r.out); err != nil {
			return err
		}
	}
	if p.slice != nil && r.count-p.slice.Offset == p.slice.Limit {
		return ErrEnough
	}
	return nil
}

// rowSet is a set of rows of one width, as a tree with a level for each column.
type rowSet struct {
	children map[rowSetEdge]int
	filled   bool
}

type rowSetEdge struct {
	parent int
	term   rdf.Term
}

// add reports whether some columns of a row are new.
func (s *rowSet) add(row []rdf.Term, columns []int) (isNew bool) {
	if isNew = !s.filled; isNew {
		s.children, s.filled = map[rowSetEdge]int{}, true
	}
	at := 0
	for _, column := range columns {
		edge := rowSetEdge{at, row[column]}
		if at = s.children[edge]; at == 0 {
			at, isNew = len(s.children)+1, true
			s.children[edge] = at
		}
	}
	return isNew
}

func (s *rowSet) has(row []rdf.Term, columns []int) bool {
	at := 0
	for _, column := range columns {
		if column == noSlot {
			return false
		}
		if at = s.children[rowSetEdge{at, row[column]}]; at == 0 {
			return false
		}
	}
	return true
}
