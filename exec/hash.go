package exec

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"runtime"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

var hashSeed = maphash.MakeSeed()

// hashOf hashes the given columns of a row, and reports whether all of them are bound. It hashes the address of a
// term's interned language or datatype, so the row must be kept, packed or not, for as long as its hash.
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

// chains finds the items that have a hash, and rarely some others. Items are numbered from 0. It holds no pointer.
type chains struct {
	// slots is a hash table with linear probing, which has the first item of each chain.
	slots []chainSlot
	used  int
	// next has the item after each. It and the slots count from 1, so that 0 is none.
	next []int32
}

type chainSlot struct {
	hash  uint32
	first int32
}

// chainBytes is the most that chains take for an item.
const chainBytes = 26

func (c *chains) slotOf(hash uint32) *chainSlot {
	mask := uint32(len(c.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		if s := &c.slots[i]; s.first == 0 || s.hash == hash {
			return s
		}
	}
}

// reserve makes room for so many different hashes.
func (c *chains) reserve(count int) {
	if count <= len(c.slots)/4*3 {
		return
	}
	old := c.slots
	c.slots = make([]chainSlot, max(8, 1<<bits.Len(uint(count+count/3))))
	for _, s := range old {
		if s.first != 0 {
			*c.slotOf(s.hash) = s
		}
	}
}

// prepend puts an item, for which next has room, at the start of its chain.
func (c *chains) prepend(hash uint64, item int) {
	c.reserve(c.used + 1)
	s := c.slotOf(uint32(hash))
	if s.first == 0 {
		c.used++
	}
	c.next[item], *s = s.first, chainSlot{uint32(hash), int32(item + 1)}
}

// first returns the start of a chain, and after the item that follows another. Both return -1 for none.
func (c *chains) first(hash uint64) int {
	if c.used == 0 {
		return -1
	}
	return int(c.slotOf(uint32(hash)).first) - 1
}

func (c *chains) after(item int) int { return int(c.next[item]) - 1 }

// keySet numbers the distinct values of some columns in order of arrival. The zero keySet is empty.
type keySet struct {
	keys   rowList
	chains chains
	arena  arena
}

// bytes returns the size of the set.
func (s *keySet) bytes() int64 { return s.keys.bytes + int64(s.keys.len())*chainBytes }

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
	number = s.keys.len()
	if s.keys.isPacked(number) {
		var space [8]rdf.Term
		s.keys.addPacked(pick(slices.Grow(space[:0], len(columns))[:len(columns)], row, columns))
	} else {
		s.keys.add(pick(s.arena.row(len(columns)), row, columns))
	}
	s.chains.next = append(s.chains.next, 0)
	s.chains.prepend(hash, number)
	return number, true
}

func (s *keySet) search(hash uint64, row Row, columns []int) int {
chain:
	for number := s.chains.first(hash); number >= 0; number = s.chains.after(number) {
		for i, term := range s.keys.view(number) {
			if term != at(row, columns[i]) {
				continue chain
			}
		}
		return number
	}
	return -1
}

// rowIndex finds the rows that may be compatible with a probe.
type rowIndex struct {
	size int
	// hashed, unless nil, chains the rows in their order.
	hashed *chains
	// partial holds the rows that leave an indexed column unbound, and so may match anything.
	partial []int32
}

// worthHashing is the number of rows from which a hash table beats a scan.
const worthHashing = 8

func indexRows(rows *rowList, columns []int) rowIndex {
	index := rowIndex{size: rows.len()}
	if index.size < worthHashing || len(columns) == 0 {
		return index
	}
	// Hashing comes first, so that the processor can wait for many slots of a large table at once.
	hashes := make([]uint32, index.size)
	for i := range hashes {
		hash, bound := hashOf(rows.view(i), columns)
		if hashes[i] = uint32(hash); !bound {
			index.partial = append(index.partial, int32(i))
		}
	}
	index.hashed = &chains{next: make([]int32, index.size)}
	index.hashed.reserve(index.size)
	partial := index.partial
	for i, hash := range slices.Backward(hashes) {
		if last := len(partial) - 1; last >= 0 && int(partial[last]) == i {
			partial = partial[:last]
		} else {
			index.hashed.prepend(uint64(hash), i)
		}
	}
	return index
}

// candidates yields the positions of all rows that are compatible with probe, and perhaps of others.
func (x *rowIndex) candidates(probe Row, columns []int) iter.Seq[int] {
	return func(yield func(int) bool) {
		var hash uint64
		hashed := x.hashed != nil
		if hashed {
			hash, hashed = hashOf(probe, columns)
		}
		if !hashed {
			for i := 0; i < x.size && yield(i); i++ {
				continue
			}
			return
		}
		for i := x.hashed.first(hash); i >= 0; i = x.hashed.after(i) {
			if !yield(i) {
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

// prefetch has the processor load the rows that some probes will find. In a table that is larger than its caches,
// each probe alone waits for memory three times in turn. Here all probes wait for each step together.
func (x *rowIndex) prefetch(rows *rowList, probes []Row, columns []int) {
	if x.hashed == nil || rows.rest == nil {
		return
	}
	var space [batchRows]int
	found := space[:min(len(probes), batchRows)]
	for i := range found {
		hash, _ := hashOf(probes[i], columns)
		found[i] = int(uint32(hash))
	}
	touched := 0
	for _, hash := range found {
		touched += int(x.hashed.slots[hash&(len(x.hashed.slots)-1)].first)
	}
	for i, hash := range found {
		found[i] = max(x.hashed.first(uint64(hash)), 0)
	}
	for _, row := range found {
		touched += x.hashed.after(row)
	}
	runtime.KeepAlive(touched + rows.touch(found)) // or the compiler drops the loads
}
