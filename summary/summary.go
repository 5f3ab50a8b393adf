package summary

import (
	"maps"
	"slices"
	"time"

	"github.com/fedquery/fedquery/rdf"
)

// Member describes the default graph of one member.
type Member struct {
	// Description is a digest of the member's settings, and Validator is its own word for the state of its data, if it
	// has one. The summary holds while both are unchanged, until Expires.
	Description, Validator string
	Expires                time.Time

	// A member is either whole, with its triples by predicate, or the entry at some position of a stored file.
	triples  map[string]*Triples
	stored   *blocks
	position int
}

// AllPredicates stands for every triple, whatever its predicate.
const AllPredicates = ""

// Triples describes a set of triples. The tags are the names in version 1 of the file.
type Triples struct {
	Count    int64 `json:"count"`
	Subjects Terms `json:"subjects"`
	Objects  Terms `json:"objects"`
	// Classes, which only rdf:type has, counts the instances of each class.
	Classes map[string]int64 `json:"-"`
	// Values is known if the objects are all numbers or all dates, and Text if they are all strings.
	Values Range  `json:"-"`
	Text   Sketch `json:"-"`
	// Pairs, unless empty, has every triple.
	Pairs []Pair `json:"-"`
}

// Pair is a triple without its predicate, as the codes of two terms. Where the triples have known Values, Object holds
// the value instead. Read it with [Triples.CodeAt] and [Triples.ValueOf].
type Pair struct{ Subject, Object uint32 }

// Of describes the triples with a predicate, or returns nil if there are none. It fails if the file is damaged.
func (m *Member) Of(predicate string) (*Triples, error) {
	if m.stored != nil {
		return m.stored.triples(predicate, m.position)
	}
	return m.triples[predicate], nil
}

// Predicates returns the member's predicates, sorted.
func (m *Member) Predicates() []string {
	names := slices.Collect(maps.Keys(m.triples))
	if m.stored != nil {
		names = m.stored.predicatesOf(m.position)
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == AllPredicates })
}

// Reread returns a whole copy of a member of a file in the current version, and otherwise nil.
func (m *Member) Reread() *Member {
	if m.stored == nil {
		return nil
	}
	whole := &Member{Description: m.Description, Validator: m.Validator, Expires: m.Expires}
	whole.triples = map[string]*Triples{}
	for _, predicate := range append(m.Predicates(), AllPredicates) {
		triples, err := m.Of(predicate)
		if err != nil || triples == nil {
			return nil
		}
		whole.triples[predicate] = triples
	}
	return whole
}

func (m *Member) all() *Triples { return m.triples[AllPredicates] }

func (m *Member) classes() map[string]int64 {
	if typed := m.triples[rdf.RDFType]; typed != nil {
		return typed.Classes
	}
	return nil
}
