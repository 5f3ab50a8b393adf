package suite

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// Isomorphic reports whether two sets of quads are equal up to the naming of blank nodes. Repeats do not count.
func Isomorphic(a, b []rdf.Quad) bool { return IsomorphicRows(distinctRows(a), distinctRows(b)) }

func distinctRows(quads []rdf.Quad) [][]rdf.Term {
	var rows [][]rdf.Term
	seen := map[rdf.Quad]bool{}
	for _, q := range quads {
		if !seen[q] {
			seen[q] = true
			rows = append(rows, []rdf.Term{q.Subject, q.Predicate, q.Object, q.Graph})
		}
	}
	return rows
}

// IsomorphicRows reports whether two bags of rows are equal up to the naming of blank nodes, inside triple terms too.
// The order of rows does not count; repeats do.
func IsomorphicRows(a, b [][]rdf.Term) bool {
	seed := maphash.MakeSeed()
	left, right := newBag(a, seed), newBag(b, seed)
	if len(a) != len(b) || left.blanks != right.blanks {
		return false
	}
	return match(left, right, make([]uint64, left.blanks), make([]uint64, right.blanks))
}

// bag holds rows with their blank nodes taken out and numbered.
type bag struct {
	rows   []row
	blanks int
	seed   maphash.Seed
}

type row struct {
	shape  uint64 // a hash of all but the blank nodes' names
	blanks []int
}

func newBag(rows [][]rdf.Term, seed maphash.Seed) bag {
	b := bag{seed: seed}
	numbers := map[rdf.Term]int{}
	var add func(*row, rdf.Term)
	add = func(r *row, term rdf.Term) {
		switch {
		case term.IsBlank():
			if _, seen := numbers[term]; !seen {
				numbers[term] = len(numbers)
			}
			r.blanks = append(r.blanks, numbers[term])
			term = rdf.Blank("")
		case term.IsTriple():
			for _, part := range term.Triple().Terms() {
				add(r, part)
			}
			term = rdf.TripleTerm(rdf.Triple{})
		}
		// The term itself would hash by an address, which can change for a literal inside a triple term.
		r.shape = b.mix(r.shape, maphash.String(seed, term.String()))
	}
	for _, terms := range rows {
		var r row
		for _, term := range terms {
			add(&r, term)
		}
		b.rows = append(b.rows, r)
	}
	b.blanks = len(numbers)
	return b
}

func (b bag) mix(x, y uint64) uint64 { return maphash.Comparable(b.seed, [2]uint64{x, y}) }

// refine recolours each blank node by the rows that it stands in, and counts the rows of each colour.
func (b bag) refine(colours []uint64) (refined []uint64, rows map[uint64]int) {
	refined, rows = slices.Clone(colours), map[uint64]int{}
	for _, r := range b.rows {
		colour := r.shape
		for _, blank := range r.blanks {
			colour = b.mix(colour, colours[blank])
		}
		rows[colour]++
		for place, blank := range r.blanks {
			refined[blank] += b.mix(colour, uint64(place))
		}
	}
	return refined, rows
}

// match refines both colourings until they settle. Where blank nodes still share a colour, it tries each pairing
// for one of them.
func match(a, b bag, coloursA, coloursB []uint64) bool {
	var sizes map[uint64]int
	for before := -1; before < len(sizes); {
		before = len(sizes)
		var rowsA, rowsB map[uint64]int
		coloursA, rowsA = a.refine(coloursA)
		coloursB, rowsB = b.refine(coloursB)
		if !maps.Equal(rowsA, rowsB) {
			return false
		}
		sizes = map[uint64]int{}
		for _, colour := range coloursA {
			sizes[colour]++
		}
	}
	tied := slices.IndexFunc(coloursA, func(colour uint64) bool { return sizes[colour] > 1 })
	if tied < 0 {
		return true
	}
	for candidate, colour := range coloursB {
		if colour != coloursA[tied] {
			continue
		}
		tryA, tryB := slices.Clone(coloursA), slices.Clone(coloursB)
		tryA[tied], tryB[candidate] = a.mix(colour, 0), a.mix(colour, 0)
		if match(a, b, tryA, tryB) {
			return true
		}
	}
	return false
}
