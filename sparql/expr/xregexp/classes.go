package xregexp

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

type runeRange struct{ low, high rune }

// runeSet is a union of ranges. It is normal if they are sorted and do not touch.
type runeSet []runeRange

func (s runeSet) normal() (merged runeSet) {
	for _, r := range slices.SortedFunc(slices.Values(s), func(a, b runeRange) int { return cmp.Compare(a.low, b.low) }) {
		if last := len(merged) - 1; last >= 0 && r.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, r.high)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// complement takes a normal set and returns one.
func (s runeSet) complement() runeSet {
	gaps, next := runeSet{}, rune(0)
	for _, r := range s {
		if r.low > next {
			gaps = append(gaps, runeRange{next, r.low - 1})
		}
		next = r.high + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, runeRange{next, unicode.MaxRune})
	}
	return gaps
}

func fromTables(tables ...*unicode.RangeTable) (set runeSet) {
	add := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, runeRange{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			set = append(set, runeRange{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return set.normal()
}

var casedRunes = sync.OnceValue(func() (cased []rune) {
	for _, r := range unicode.CaseRanges {
		for c := rune(r.Lo); c <= rune(r.Hi); c++ {
			cased = append(cased, c, unicode.SimpleFold(c))
		}
	}
	slices.Sort(cased)
	return slices.Compact(cased)
})

// otherCases returns the case variants of a range's characters that lie outside it, and how many it looked at.
func otherCases(low, high rune) (others runeSet, work int) {
	cased := casedRunes()
	for i := sort.Search(len(cased), func(i int) bool { return cased[i] >= low }); i < len(cased) && cased[i] <= high; i++ {
		for r := unicode.SimpleFold(cased[i]); r != cased[i]; r = unicode.SimpleFold(r) {
			if work++; r < low || r > high {
				others = append(others, runeRange{r, r})
			}
		}
	}
	return others, work
}

var wordCharacters = sync.OnceValue(func() runeSet { return fromTables(unicode.L, unicode.M, unicode.N, unicode.S) })

// shorthand returns the class of \s, \d, \w, \i or \c.
func shorthand(letter rune) runeSet {
	switch letter {
	case 's':
		return runeSet{{'\t', '\n'}, {'\r', '\r'}, {' ', ' '}}
	case 'd':
		return fromTables(unicode.Nd)
	case 'w':
		return wordCharacters()
	}
	name := runeSet{
		{':', ':'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}, {0xC0, 0xD6}, {0xD8, 0xF6}, {0xF8, 0x2FF}, {0x370, 0x37D},
		{0x37F, 0x1FFF}, {0x200C, 0x200D}, {0x2070, 0x218F}, {0x2C00, 0x2FEF}, {0x3001, 0xD7FF}, {0xF900, 0xFDCF},
		{0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF},
	}
	if letter == 'c' {
		name = append(name, runeSet{{'-', '.'}, {'0', '9'}, {0xB7, 0xB7}, {0x300, 0x36F}, {0x203F, 0x2040}}...)
	}
	return name.normal()
}

// property returns a general category such as Lu or a block such as IsGreek, and nil for any other name.
func property(name string) (set runeSet) {
	if table := unicode.Categories[name]; table != nil {
		return fromTables(table)
	}
	for entry := range strings.FieldsSeq(blocks) {
		if block, bounds, _ := strings.Cut(entry, "="); "Is"+block == name {
			first, last, _ := strings.Cut(bounds, "-")
			low, _ := strconv.ParseInt(first, 16, 32)
			high, _ := strconv.ParseInt(last, 16, 32)
			set = append(set, runeRange{rune(low), rune(high)})
		}
	}
	return set.normal()
}
