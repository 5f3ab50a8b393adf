package spool

import (
	"bytes"
	"cmp"
	"context"
	"hash/maphash"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// Index finds the terms that belong to a key. Its rows are sorted by the hashes of their keys, and only the first hash
// of each block has to be in memory. It is safe for concurrent use.
type Index struct {
	seed   maphash.Seed
	blocks *Shelf
	firsts []uint64
}

// indexBlockBytes is small, since a lookup reads a whole block.
const indexBlockBytes = 1 << 10

// Index turns rows of a key and a term into an index, which must be closed. It takes the place of Each.
func (d *Distinct) Index(ctx context.Context) (*Index, error) {
	x := &Index{seed: d.seed, blocks: NewShelf(d.budget)}
	type hashed struct {
		hash  uint64
		entry setEntry
	}
	keyOf := d.keys()
	err := d.drain(ctx, func(set *rowSet) error {
		rows := make([]hashed, len(set.entries))
		for i, entry := range set.entries {
			rows[i] = hashed{maphash.Bytes(d.seed, keyOf(set.row(entry))), entry}
		}
		slices.SortFunc(rows, func(a, b hashed) int {
			return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.entry.page, b.entry.page),
				cmp.Compare(a.entry.offset, b.entry.offset))
		})
		var pending Block
		for i, row := range rows {
			if len(pending) == 0 {
				x.firsts = append(x.firsts, row.hash)
			}
			pending = append(pending, set.row(row.entry)...)
			if i+1 < len(rows) && (len(pending) < indexBlockBytes || rows[i+1].hash == row.hash) {
				continue
			}
			if err := x.blocks.Add(slices.Clone(pending)); err != nil {
				return err
			}
			pending = pending[:0]
		}
		return nil
	})
	if err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

// Find appends the terms of a key.
func (x *Index) Find(terms []rdf.Term, key rdf.Term) ([]rdf.Term, error) {
	encoded := appendTerm(make([]byte, 0, 64), key)
	number, found := slices.BinarySearch(x.firsts, maphash.Bytes(x.seed, encoded))
	if !found {
		number--
	}
	if number < 0 {
		return terms, nil
	}
	rows, err := x.blocks.Block(number)
	for len(rows) > 0 {
		var row Block
		row, rows = rows.cut()
		if rest, matches := bytes.CutPrefix(row[lengthBytes:], encoded); matches {
			in := decoder{rest}
			terms = append(terms, in.term())
		}
	}
	return terms, err
}

// Close drops the index.
func (x *Index) Close() { x.blocks.Close() }
