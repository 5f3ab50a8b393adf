package spool

import (
	"bytes"
	"context"
	"hash/maphash"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/rdf"
)

// Distinct collects rows, and then gives each once, together with those that have the same key: the same first terms.
// What does not fit the budget goes to partitions on disk, by the hash of its key. It is not safe for concurrent use.
type Distinct struct {
	budget          *budget.Budget
	memory          *budget.Account
	width, keyWidth int
	seed            maphash.Seed
	// shift is how many leading bits of the hash are the same for all rows.
	shift int

	rows       rowSet
	store      *Store
	partitions [][]block
	encoded    Block
}

const partitionBits = 6

// minSpill keeps a small budget from making partitions of single rows.
const minSpill = 64 << 10

// NewDistinct returns an empty collection of rows of width terms, which must be closed.
func NewDistinct(memory *budget.Budget, width, keyWidth int) *Distinct {
	return &Distinct{budget: memory, memory: memory.Open(), width: width, keyWidth: keyWidth, seed: maphash.MakeSeed(),
		store: &Store{}}
}

// Close drops the rows.
func (d *Distinct) Close() {
	d.rows = rowSet{}
	d.memory.Close()
	_ = d.store.Close()
}

// Add adds a row, and keeps no reference to it.
func (d *Distinct) Add(row []rdf.Term) error {
	d.encoded = d.encoded[:0].With(row)
	return d.AddBlock(d.encoded)
}

// AddBlock adds the rows of a block, and keeps no reference to it.
func (d *Distinct) AddBlock(b Block) error {
	for len(b) > 0 {
		var row Block
		row, b = b.cut()
		if !d.rows.add(row, maphash.Bytes(d.seed, row)) {
			continue
		}
		size := int64(len(row) + setEntryBytes)
		var err error
		if d.shift+partitionBits > 64 {
			err = d.memory.Charge(size) // These rows have one key, so they cannot be parted.
		} else if d.memory.ShouldSpill(size) && d.memory.Bytes() > minSpill {
			err = d.spill()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keys returns a function that gives the encoding of a row's key.
func (d *Distinct) keys() func(Block) []byte {
	if d.keyWidth == d.width {
		return func(row Block) []byte { return row[lengthBytes:] }
	}
	terms := make([]rdf.Term, d.keyWidth)
	return func(row Block) []byte { return row.decode(terms) }
}

func (d *Distinct) spill() error {
	if d.partitions == nil {
		d.partitions = make([][]block, 1<<partitionBits)
	}
	keyOf, pending := d.keys(), make([]Block, len(d.partitions))
	write := func(number int) error {
		offset, err := d.store.append(pending[number])
		d.partitions[number] = append(d.partitions[number], block{offset: offset, size: len(pending[number])})
		pending[number] = pending[number][:0]
		return err
	}
	for _, entry := range d.rows.entries {
		row := d.rows.row(entry)
		number := int(maphash.Bytes(d.seed, keyOf(row)) << d.shift >> (64 - partitionBits))
		pending[number] = append(pending[number], row...)
		if len(pending[number]) < maxBlockBytes {
			continue
		}
		if err := write(number); err != nil {
			return err
		}
	}
	for number := range pending {
		if len(pending[number]) == 0 {
			continue
		}
		if err := write(number); err != nil {
			return err
		}
	}
	d.rows = rowSet{}
	d.memory.Close()
	return nil
}

// drain gives visit sets that hold each row once. A set has all the rows of its keys, whose hashes are greater than
// those of earlier sets.
func (d *Distinct) drain(ctx context.Context, visit func(*rowSet) error) error {
	if d.partitions == nil {
		return visit(&d.rows)
	}
	if err := d.spill(); err != nil {
		return err
	}
	for _, blocks := range d.partitions {
		if err := d.drainPartition(ctx, blocks, visit); err != nil {
			return err
		}
	}
	return nil
}

func (d *Distinct) drainPartition(ctx context.Context, blocks []block, visit func(*rowSet) error) error {
	part := NewDistinct(d.budget, d.width, d.keyWidth)
	defer part.Close()
	part.seed, part.shift = d.seed, d.shift+partitionBits
	for _, b := range blocks {
		data, err := d.store.read(b)
		if err == nil {
			err = part.AddBlock(data)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return part.drain(ctx, visit)
}

// Each gives visit the rows of each key, in slices that it must not keep. Unless rows have gone to disk, keys and rows
// come in the order in which they were first added. It may be called once.
func (d *Distinct) Each(ctx context.Context, visit func(rows [][]rdf.Term) error) error {
	var terms []rdf.Term
	var rows [][]rdf.Term
	return d.drain(ctx, func(set *rowSet) error {
		firsts, next := d.link(set)
		for _, at := range firsts {
			terms, rows = terms[:0], rows[:0]
			for ; at >= 0; at = next[at] {
				terms = append(terms, make([]rdf.Term, d.width)...)
				rows = append(rows, terms[len(terms)-d.width:])
				set.row(set.entries[at]).decode(rows[len(rows)-1])
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(rows); err != nil {
				return err
			}
		}
		return nil
	})
}

// link returns the first row of each key, and for each row the next with its key, or -1.
func (d *Distinct) link(set *rowSet) (firsts, next []int32) {
	next = make([]int32, len(set.entries))
	// last is a hash table of the latest row of each key, plus one.
	keyOf, last := d.keys(), make([]int32, len(set.slots))
	for i, entry := range set.entries {
		next[i] = -1
		key, mask := keyOf(set.row(entry)), uint64(len(last)-1)
		slot := maphash.Bytes(d.seed, key) & mask
		for last[slot] != 0 && !bytes.HasPrefix(set.row(set.entries[last[slot]-1])[lengthBytes:], key) {
			slot = (slot + 1) & mask
		}
		if last[slot] == 0 {
			firsts = append(firsts, int32(i))
		} else {
			next[last[slot]-1] = int32(i)
		}
		last[slot] = int32(i) + 1
	}
	return firsts, next
}
