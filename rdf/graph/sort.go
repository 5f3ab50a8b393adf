package graph

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"

	"github.com/fedquery/fedquery/internal/spool"
)

// sortIndexes sorts each graph in the first index, drops its repeats, and makes the other indexes of it.
// scratch is at least as long as the index.
func (s *store) sortIndexes(graphs []Graph, scratch []entry) {
	width := bits.Len(uint(s.terms.len()))
	spo, count := s.indexes[0].Items, 0
	for i, g := range graphs {
		entries := spo[g.from:g.to]
		sortEntries(entries, scratch, 3, width)
		entries = slices.Compact(entries)
		graphs[i].from, graphs[i].to = count, count+len(entries)
		count += copy(spo[count:], entries)
	}
	// With its last column moved to the front, a sorted index needs sorting by that column only.
	from := spo[:count]
	for _, first := range []int{2, 1} {
		s.indexes[first] = spool.NewArray[entry](count)
		s.indexes[first].Seal()
		to := s.indexes[first].Items
		for i, e := range from {
			to[i] = entry{e[2], e[0], e[1]}
		}
		for _, g := range graphs {
			sortEntries(to[g.from:g.to], scratch, 1, width)
		}
		from = to
	}
	runtime.KeepAlive(s)
}

// sortEntries sorts entries that are in order but for their first columns, whose numbers have width bits. It is a
// radix sort, whose passes read in sequence and write to few places, so it also serves entries that lie on a disk.
func sortEntries(entries, scratch []entry, columns, width int) {
	const few, maxDigitBits = 256, 12
	if len(entries) < few {
		slices.SortFunc(entries, func(a, b entry) int {
			return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]), cmp.Compare(a[2], b[2]))
		})
		return
	}
	passes := (width + maxDigitBits - 1) / maxDigitBits
	digitBits := (width + passes - 1) / passes
	starts, mask := make([]int, 1<<digitBits), uint32(1<<digitBits-1)
	from, to := entries, scratch[:len(entries)]
	for column := columns - 1; column >= 0; column-- {
		for shift := uint(0); shift < uint(width); shift += uint(digitBits) {
			clear(starts)
			for i := range from {
				starts[from[i][column]>>shift&mask]++
			}
			if starts[from[0][column]>>shift&mask] == len(from) {
				continue
			}
			start := 0
			for digit, count := range starts {
				starts[digit], start = start, start+count
			}
			for i := range from {
				next := &starts[from[i][column]>>shift&mask]
				to[*next] = from[i]
				*next++
			}
			from, to = to, from
		}
	}
	if &from[0] != &entries[0] {
		copy(entries, from)
	}
}
