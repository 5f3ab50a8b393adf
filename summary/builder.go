package summary

import (
	"maps"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// Past these sizes a set is described more coarsely.
const (
	maxFamilies = 256
	maxHashes   = 200_000
	// maxStrings keeps codes and names, and leaves out running text.
	maxStrings = 5000
	maxClasses = 10_000
)

// Builder summarises a stream of triples in bounded memory for each predicate. The zero Builder is ready to use.
type Builder struct {
	all        tripleTally
	predicates map[string]*tripleTally
	classes    map[string]int64
}

type tripleTally struct {
	count             int64
	subjects, objects termTally
}

type termTally struct {
	families map[string]bool
	// seen holds a hash of each distinct term, and whether it belongs in Terms.Hashes. surplus counts the terms that
	// came when it was full.
	seen             map[uint32]bool
	surplus, strings int64
	blanks           bool
}

// talliesOf returns the tallies in which a triple with the predicate counts.
func (b *Builder) talliesOf(predicate string) [2]*tripleTally {
	if b.predicates == nil {
		b.predicates = map[string]*tripleTally{}
	}
	if b.predicates[predicate] == nil {
		b.predicates[predicate] = &tripleTally{}
	}
	return [...]*tripleTally{&b.all, b.predicates[predicate]}
}

// Add counts a triple.
func (b *Builder) Add(t rdf.Triple) {
	for _, tally := range b.talliesOf(t.Predicate.Value()) {
		tally.count++
		tally.subjects.add(t.Subject)
		tally.objects.add(t.Object)
	}
	if t.Predicate.Value() == rdf.RDFType && t.Object.IsIRI() {
		b.AddClass(t.Object.Value(), 1)
	}
}

// AddClass counts instances of a class.
func (b *Builder) AddClass(class string, instances int64) {
	if b.classes == nil {
		b.classes = map[string]int64{}
	}
	if b.classes[class] > 0 || len(b.classes) < maxClasses {
		b.classes[class] += instances
	}
}

func (t *termTally) addKind(family string) {
	if t.families == nil {
		t.families = map[string]bool{}
	}
	t.families[family] = true
}

func (t *termTally) addAuthority(authority string) {
	if len(t.families) >= maxFamilies && !t.families[authority] {
		authority = AnyIRI
	}
	t.addKind(authority)
}

func (t *termTally) add(term rdf.Term) {
	if t.seen == nil {
		t.seen = map[uint32]bool{}
	}
	key := KeyOf(term)
	listed := key.family != "" && key.family != Others
	switch {
	case key.family == "":
		t.blanks = true
	case term.IsIRI():
		t.addAuthority(key.family)
	default:
		t.addKind(key.family)
	}
	if !listed {
		key = KeyOf(rdf.String(term.String()))
	}
	was, known := t.seen[key.hash]
	if !known && len(t.seen) == maxHashes {
		t.surplus++
		return
	}
	if t.seen[key.hash] = was || listed; !known && listed && key.family == Strings {
		t.strings++
	}
}

func (t *termTally) terms() Terms {
	terms := Terms{Distinct: int64(len(t.seen)) + t.surplus, Blanks: t.blanks, Families: slices.Sorted(maps.Keys(t.families))}
	if t.surplus > 0 || t.strings > maxStrings {
		return terms
	}
	for hash, listed := range t.seen {
		if listed {
			terms.Hashes = append(terms.Hashes, hash)
		}
	}
	slices.Sort(terms.Hashes)
	return terms
}

func (t *tripleTally) triples() Triples {
	return Triples{Count: t.count, Subjects: t.subjects.terms(), Objects: t.objects.terms()}
}

// Member returns the description of the triples so far. The caller fills in how long it holds.
func (b *Builder) Member() *Member {
	member := &Member{All: b.all.triples(), Predicates: map[string]*Triples{}, Classes: b.classes}
	for predicate, tally := range b.predicates {
		member.Predicates[predicate] = new(tally.triples())
	}
	return member
}
