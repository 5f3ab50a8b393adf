package spool

import "bytes"

// rowSet is a set of encoded rows in the order of their coming. It has no pointer for each row, so the garbage
// collector has nothing to trace.
type rowSet struct {
	pages   []Block
	entries []setEntry
	// slots is a hash table of indexes into entries, plus one.
	slots []int32
}

type setEntry struct{ page, offset, hash uint32 }

// setEntryBytes is what a row takes beside its encoding, also while the rows are being grouped.
const setEntryBytes = 48

const maxPageBytes = 256 << 10

func (s *rowSet) row(e setEntry) Block {
	row, _ := s.pages[e.page][e.offset:].cut()
	return row
}

// add reports whether a row is new.
func (s *rowSet) add(row Block, hash uint64) bool {
	if 2*len(s.entries) >= len(s.slots) {
		s.grow()
	}
	mask := uint32(len(s.slots) - 1)
	slot := uint32(hash) & mask
	for ; s.slots[slot] != 0; slot = (slot + 1) & mask {
		if e := s.entries[s.slots[slot]-1]; e.hash == uint32(hash) && bytes.Equal(s.row(e), row) {
			return false
		}
	}
	last := len(s.pages) - 1
	if last < 0 || len(s.pages[last])+len(row) > maxPageBytes {
		// Only the first page starts small.
		s.pages, last = append(s.pages, make(Block, 0, min(last+1, 1)*maxPageBytes)), last+1
	}
	s.entries = append(s.entries, setEntry{uint32(last), uint32(len(s.pages[last])), uint32(hash)})
	s.pages[last], s.slots[slot] = append(s.pages[last], row...), int32(len(s.entries))
	return true
}

func (s *rowSet) grow() {
	s.slots = make([]int32, max(2*len(s.slots), 16))
	mask := uint32(len(s.slots) - 1)
	for i, e := range s.entries {
		slot := e.hash & mask
		for s.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		s.slots[slot] = int32(i) + 1
	}
}
