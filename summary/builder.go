package summary

import (
	"cmp"
	"maps"
	"math"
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
	// maxPairs bounds the triples of a predicate that are kept one by one, and so the work of a query at each member.
	maxPairs = 10_000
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
	// pairs and values are those of the first maxPairs triples.
	pairs  []Pair
	values []float32
	// contents is nil unless the objects have been seen.
	contents *objectTally
}

func (t *tripleTally) add(triple rdf.Triple) {
	t.count++
	t.subjects.add(triple.Subject)
	t.objects.add(triple.Object)
}

// addInDetail is add for the tally of one predicate.
func (t *tripleTally) addInDetail(triple rdf.Triple) {
	t.add(triple)
	t.addContent(triple.Object)
	if t.count <= maxPairs {
		_, value := valueOf(triple.Object)
		t.pairs = append(t.pairs, Pair{KeyOf(triple.Subject).Code(), KeyOf(triple.Object).Code()})
		t.values = append(t.values, value)
	}
}

func (t *tripleTally) addContent(object rdf.Term) {
	if t.contents == nil {
		t.contents = &objectTally{values: RangeOf(object), grams: gramSet{}}
	}
	t.contents.add(object)
}

// objectTally gathers what filters can be tested against. It has to see every object of a predicate.
type objectTally struct {
	values Range
	// grams is nil once an object is no string.
	grams gramSet
}

func (o *objectTally) add(term rdf.Term) {
	o.values = o.values.Hull(RangeOf(term))
	if o.grams != nil && KeyOf(term).family == Strings {
		o.grams.add(term.Value())
	} else {
		o.grams = nil
	}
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
	b.all.add(t)
	b.talliesOf(t.Predicate.Value())[1].addInDetail(t)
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

func (t *tripleTally) triples() *Triples {
	triples := &Triples{Count: t.count, Subjects: t.subjects.terms(), Objects: t.objects.terms()}
	if t.contents != nil {
		triples.Values = t.contents.values
		if t.contents.grams != nil {
			triples.Text = t.contents.grams.sketch()
		}
	}
	if int64(len(t.pairs)) == t.count {
		triples.Pairs = slices.Clone(t.pairs)
		for i := 0; i < len(t.pairs) && triples.Values.Known(); i++ {
			triples.Pairs[i].Object = math.Float32bits(t.values[i])
		}
		slices.SortFunc(triples.Pairs, func(a, b Pair) int {
			return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Object, b.Object))
		})
	}
	return triples
}

// Member returns the description of the triples so far. The caller fills in how long it holds.
func (b *Builder) Member() *Member {
	member := &Member{triples: map[string]*Triples{}}
	for predicate, tally := range b.predicates {
		member.triples[predicate] = tally.triples()
	}
	member.triples[AllPredicates] = b.all.triples()
	if typed := member.triples[rdf.RDFType]; typed != nil {
		typed.Classes = b.classes
	}
	return member
}
