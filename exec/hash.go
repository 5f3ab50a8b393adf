package exec

import (
	"hash/maphash"
	"iter"

	"github.com/fedquery/fedquery/sparql/expr"
)

var hashSeed = maphash.MakeSeed()

// hashOf hashes the given columns of a row, and reports whether all of them are bound. It hashes the address of a
// term's interned language or datatype, so the row must be kept for as long as its hash.
func hashOf(row Row, columns []int) (hash uint64, bound bool) {
	bound = true
	for _, column := range columns {
		term := at(row, column)
		bound = bound && !term.IsZero()
		hash = hash*31 + maphash.Comparable(hashSeed, term)
	}
	return hash, bound
}

// hashText is slower than hashOf, but holds for a row that is written to disk and read back.
func hashText(row Row, columns []int) (hash uint64) {
	for _, column := range columns {
		hash = hash*31 + expr.HashTerm(at(row, column))
	}
	return hash
}

// keySet numbers the distinct values of some columns in order of arrival. The zero keySet is empty.
type keySet struct {
	keys  []Row
	arena arena
	// last holds the newest key with each hash, and previous chains the older ones. Both count from 1.
	last     map[uint64]int32
	previous []int32
}

// find returns the number of the row's key, or -1.
func (s *keySet) find(row Row, columns []int) int {
	hash, _ := hashOf(row, columns)
	return s.search(hash, row, columns)
}

// intern returns the number of the row's key, and whether it had to be added.
func (s *keySet) intern(row Row, columns []int) (number int, added bool) {
	hash, _ := hashOf(row, columns)
	if number := s.search(hash, row, columns); number >= 0 {
		return number, false
	}
	if s.last == nil {
		s.last = map[uint64]int32{}
	}
	s.keys = append(s.keys, pick(s.arena.row(len(columns)), row, columns))
	s.previous = append(s.previous, s.last[hash])
	s.last[hash] = int32(len(s.keys))
	return len(s.keys) - 1, true
}

func (s *keySet) search(hash uint64, row Row, columns []int) int {
chain:
	for n := s.last[hash]; n > 0; n = s.previous[n-1] {
		for i, term := range s.keys[n-1] {
			if term != at(row, columns[i]) {
				continue chain
			}
		}
		return int(n - 1)
	}
	return -1
}

// rowIndex finds the rows that may be compatible with a probe.
type rowIndex struct {
	size int
	// first and next chain the rows with one hash in their order. Both count from 1.
	first map[uint64]int32
	next  []int32
	// partial holds the rows that leave an indexed column unbound, and so may match anything.
	partial []int32
}

// worthHashing is the number of rows from which a hash table beats a scan.
const worthHashing = 8

func indexRows(rows []Row, columns []int) rowIndex {
	index := rowIndex{size: len(rows)}
	if len(rows) < worthHashing || len(columns) == 0 {
		return index
	}
	index.first, index.next = make(map[uint64]int32, len(rows)), make([]int32, len(rows))
	for i := len(rows) - 1; i >= 0; i-- {
		if hash, bound := hashOf(rows[i], columns); bound {
			index.next[i], index.first[hash] = index.first[hash], int32(i+1)
		} else {
			index.partial = append(index.partial, int32(i))
		}
	}
	return index
}

// candidates yields the positions of all rows that are compatible with probe, and perhaps of others.
func (x *rowIndex) candidates(probe Row, columns []int) iter.Seq[int] {
	return func(yield func(int) bool) {
		var hash uint64
		hashed := x.first != nil
		if hashed {
			hash, hashed = hashOf(probe, columns)
		}
		if !hashed {
			for i := 0; i < x.size && yield(i); i++ {
				continue
			}
			return
		}
		for n := x.first[hash]; n > 0; n = x.next[n-1] {
			if !yield(int(n - 1)) {
				return
			}
		}
		for _, i := range x.partial {
			if !yield(int(i)) {
				return
			}
		}
	}
}
