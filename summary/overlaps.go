package summary

import (
	"iter"
	"slices"
)

// Overlaps yields the positions of two sets that may share a term other than a blank node. To stay linear it yields
// only enough pairs to connect them: for every such two, a chain of yielded pairs leads from one to the other.
func Overlaps(left, right []*Terms) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		o := overlaps{sets: [2][]*Terms{left, right}, yield: yield}
		var open, all sides
		byFamily := map[string]sides{}
		for side, sets := range o.sets {
			o.compared[side] = make([]bool, len(sets))
			for i, terms := range sets {
				if terms.IsOpen() {
					open[side], all[side] = append(open[side], i), append(all[side], i)
				} else if len(terms.Families) > 0 {
					all[side] = append(all[side], i)
					for _, family := range terms.Families {
						holders := byFamily[family]
						holders[side] = append(holders[side], i)
						byFamily[family] = holders
					}
				}
			}
		}
		o.meet(sides{open[0], all[1]})
		o.meet(sides{all[0], open[1]})
		for _, holders := range byFamily {
			o.meet(holders)
		}
		o.compareHashes()
	}
}

// sides holds positions of sets on the left and on the right.
type sides [2][]int

type overlaps struct {
	sets [2][]*Terms
	// compared marks the sets whose hashes decide.
	compared [2][]bool
	yield    func(int, int) bool
	stopped  bool
}

func (o *overlaps) pair(i, j int) { o.stopped = o.stopped || !o.yield(i, j) }

// meet deals with sets whose families do not tell them apart.
func (o *overlaps) meet(group sides) {
	if o.stopped || len(group[0]) == 0 || len(group[1]) == 0 {
		return
	}
	var unhashed, others sides
	for side, positions := range group {
		for _, i := range positions {
			terms := o.sets[side][i]
			if terms == nil || len(terms.Hashes) == 0 {
				unhashed[side] = append(unhashed[side], i)
				continue
			}
			o.compared[side][i] = true
			if terms.HasOthers() {
				others[side] = append(others[side], i)
			}
		}
	}
	for _, all := range [...]sides{{unhashed[0], group[1]}, {group[0], unhashed[1]}, others} {
		if len(all[0]) == 0 || len(all[1]) == 0 {
			continue
		}
		for _, i := range all[0] {
			o.pair(i, all[1][0])
		}
		for _, j := range all[1][1:] {
			o.pair(all[0][0], j)
		}
	}
}

// compareHashes pairs each set with one on the other side that has the same hash.
func (o *overlaps) compareHashes() {
	if !slices.Contains(o.compared[0], true) || !slices.Contains(o.compared[1], true) {
		return
	}
	each := func(side int, visit func(i int, hash uint32)) {
		for i, terms := range o.sets[side] {
			if o.compared[side][i] && !o.stopped {
				for _, hash := range terms.Hashes {
					visit(i, hash)
				}
			}
		}
	}
	count := 0
	each(0, func(int, uint32) { count++ })
	table := make(sharerTable, 2*count+1)
	each(0, func(i int, hash uint32) { *table.slot(hash) = sharers{hash: hash, left: int32(i + 1)} })
	each(1, func(j int, hash uint32) {
		if found := table.slot(hash); found.left > 0 {
			found.right = int32(j + 1)
			o.pair(int(found.left-1), j)
		}
	})
	each(0, func(i int, hash uint32) {
		if found := table.slot(hash); found.right > 0 {
			o.pair(i, int(found.right-1))
		}
	})
}

// sharers has a set with the hash on each side, as its position plus one. It is zero for none.
type sharers struct {
	hash        uint32
	left, right int32
}

// sharerTable has linear probing, and never fills. At thousands of members, a map would outgrow the processor's cache.
type sharerTable []sharers

func (t sharerTable) slot(hash uint32) *sharers {
	for i := uint64(hash) * uint64(len(t)) >> 32; ; i++ {
		if i == uint64(len(t)) {
			i = 0
		}
		if slot := &t[i]; slot.left == 0 || slot.hash == hash {
			return slot
		}
	}
}
