package summary

import (
	"hash/crc32"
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

// The code of an IRI or string is its hash. All blank nodes share one code, and so do all other terms.
const (
	BlankCode uint32 = iota
	OtherCode
)

// Code returns a number that is the same for terms that any store takes for the same.
func (k Key) Code() uint32 {
	if k.family == Others {
		return OtherCode
	}
	return k.hash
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

// IsOpen reports whether the set may hold IRIs of any authority.
func (t *Terms) IsOpen() bool { return t == nil || t.has(AnyIRI) }

// HasOthers reports whether the set may hold terms with the OtherCode.
func (t *Terms) HasOthers() bool { return t == nil || t.has(Others) }
