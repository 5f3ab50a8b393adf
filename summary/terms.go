package summary

import (
	"hash/crc32"
	"iter"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// The families of terms that are not IRIs, and the family that stands for all IRIs.
const (
	Strings = "(strings)"
	Others  = "(other literals and triple terms)"
	AnyIRI  = "(any IRI)"
)

// Terms describes a set of terms. The nil Terms may hold anything.
type Terms struct {
	Distinct int64 `json:"distinct"`
	Blanks   bool  `json:"blanks,omitempty"`
	// Families is sorted. It holds the authority of each IRI, such as "https://example.org", and the constants above.
	Families []string `json:"families,omitempty"`
	// Hashes, unless empty, is sorted and has the hash of every IRI and string. Other literals are left out, because
	// stores spell them in several ways.
	Hashes []uint32 `json:"hashes,omitempty"`
}

// Key is a term, prepared for being looked up in many sets.
type Key struct {
	family string
	hash   uint32
}

// KeyOf prepares a term. The key of a blank node has no family.
func KeyOf(term rdf.Term) Key {
	switch {
	case term.IsBlank():
		return Key{}
	case term.IsIRI():
		return Key{authority(term.Value()), crc32.ChecksumIEEE([]byte(term.Value()))}
	case term.Language() != "" || term.Datatype() == rdf.XSDString:
		return Key{Strings, crc32.ChecksumIEEE([]byte(term.Value()))}
	}
	return Key{family: Others}
}

// authority returns an IRI's scheme and host or, if it has no host, its scheme.
func authority(iri string) string {
	scheme, rest, _ := strings.Cut(iri, ":")
	host, hasHost := strings.CutPrefix(rest, "//")
	if !hasHost {
		return scheme + ":"
	}
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		return iri[:len(iri)-len(host)+end]
	}
	return iri
}

func (t *Terms) has(family string) bool {
	_, found := slices.BinarySearch(t.Families, family)
	return found
}

// MayContain returns false only if the set lacks the term.
func (t *Terms) MayContain(key Key) bool {
	switch {
	case t == nil:
		return true
	case key.family == "":
		return t.Blanks
	case !t.has(key.family) && (key.family == Strings || key.family == Others || !t.has(AnyIRI)):
		return false
	}
	_, found := slices.BinarySearch(t.Hashes, key.hash)
	return found || key.family == Others || len(t.Hashes) == 0
}

func (t *Terms) isOpen() bool { return t == nil || t.has(AnyIRI) }

// Overlaps yields the positions of every two sets that may share a term other than a blank node. It may repeat a pair.
func Overlaps(left, right []*Terms) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		byFamily := make(map[string][]int, len(right))
		var open, all []int
		for j, terms := range right {
			if all = append(all, j); terms.isOpen() {
				open = append(open, j)
				continue
			}
			for _, family := range terms.Families {
				byFamily[family] = append(byFamily[family], j)
			}
		}
		for i, terms := range left {
			candidates := all
			if !terms.isOpen() {
				candidates = slices.Clip(open)
				for _, family := range terms.Families {
					candidates = append(candidates, byFamily[family]...)
				}
			}
			for _, j := range candidates {
				if mayShare(terms, right[j]) && !yield(i, j) {
					return
				}
			}
		}
	}
}

// mayShare compares two sets whose families meet.
func mayShare(a, b *Terms) bool {
	switch {
	case a != nil && len(a.Families) == 0, b != nil && len(b.Families) == 0:
		return false
	case a == nil || b == nil || len(a.Hashes) == 0 || len(b.Hashes) == 0 || a.has(Others) && b.has(Others):
		return true
	}
	for x, y := a.Hashes, b.Hashes; len(x) > 0 && len(y) > 0; {
		switch {
		case x[0] == y[0]:
			return true
		case x[0] < y[0]:
			x = x[1:]
		default:
			y = y[1:]
		}
	}
	return false
}
