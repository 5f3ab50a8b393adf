package summary

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// A census describes a member from its own counts, without reading its triples.

// Position tells subjects from objects.
type Position int

// The positions that a summary describes.
const (
	Subjects Position = iota
	Objects
)

func (t *tripleTally) at(position Position) *termTally {
	if position == Subjects {
		return &t.subjects
	}
	return &t.objects
}

// Family counts the terms of one kind that a predicate has in a position.
type Family struct {
	// Name is a string: the authority of IRIs, or one of the two names below. It is the zero Term if the member could
	// not tell.
	Name           rdf.Term
	Triples, Terms int64
}

// The names of the families of blank nodes, and of all other terms that are not IRIs.
const (
	blankFamily   = "blank"
	literalFamily = "literal"
)

// FamilyOf returns the expression with which a member names the family of a variable's value. Virtuoso groups by a
// computed string only if its length has a bound, here one that no host name reaches.
func FamilyOf(variable string) algebra.Expr {
	text := func(s string) algebra.Expr { return &algebra.Term{Term: rdf.String(s)} }
	integer := func(n string) algebra.Expr { return &algebra.Term{Term: rdf.Literal(n, rdf.XSDInteger)} }
	value := algebra.Var(variable)
	authority := algebra.Apply("REPLACE", algebra.Apply("STR", value), text("^([^:]*://[^/?#]*|[^:]*:).*$"), text("$1"))
	return algebra.Apply("IF", algebra.Apply("ISIRI", value), algebra.Apply("SUBSTR", authority, integer("1"), integer("1000")),
		algebra.Apply("IF", algebra.Apply("ISBLANK", value), text(blankFamily), text(literalFamily)))
}

// TermsOf describes the terms of some families, and adds up their triples.
func TermsOf(families []Family) (terms *Terms, triples int64) {
	var tally termTally
	for _, family := range families {
		tally.addFamily(family)
		triples += family.Triples
	}
	return new(tally.terms()), triples
}

// AddFamily counts triples that have not been seen one by one. They must be given once for each position.
func (b *Builder) AddFamily(position Position, predicate string, family Family) {
	for _, tally := range b.talliesOf(predicate) {
		if tally.at(position).addFamily(family); position == Subjects {
			tally.count += family.Triples
		}
	}
}

func (t *termTally) addFamily(family Family) {
	t.surplus += max(family.Terms, 1)
	switch name := family.Name.Value(); {
	case name == blankFamily:
		t.blanks = true
	case family.Name.IsZero():
		t.blanks = true
		t.addKind(AnyIRI)
		fallthrough
	case name == literalFamily:
		t.addKind(Strings)
		t.addKind(Others)
	default:
		t.addAuthority(authority(name))
	}
}

// smallest returns the predicates with the least of some measure, in batches whose sum is below size. It leaves out
// those that measure zero.
func (b *Builder) smallest(size int64, measure func(*tripleTally) int64) (batches [][]string) {
	of := func(predicate string) int64 { return measure(b.predicates[predicate]) }
	var total, room int64
	for _, predicate := range slices.SortedFunc(maps.Keys(b.predicates), func(x, y string) int {
		return cmp.Or(cmp.Compare(of(x), of(y)), cmp.Compare(x, y))
	}) {
		if total += of(predicate); of(predicate) >= size || total > maxHashes {
			break
		}
		if of(predicate) == 0 {
			continue
		}
		if of(predicate) >= room {
			batches, room = append(batches, nil), size
		}
		batches[len(batches)-1], room = append(batches[len(batches)-1], predicate), room-of(predicate)
	}
	return batches
}

// setTriples replaces the counts of a predicate by its triples, if they are as many as were counted.
func (b *Builder) setTriples(predicate string, triples []rdf.Triple) {
	if tally := b.predicates[predicate]; tally != nil && tally.count == int64(len(triples)) {
		*tally = tripleTally{}
		for _, triple := range triples {
			tally.addInDetail(triple)
		}
	}
}

// setTerms replaces the counts of a predicate's terms in a position by all the terms themselves.
func (b *Builder) setTerms(position Position, predicate string, triples []rdf.Triple) {
	tally := b.talliesOf(predicate)[1]
	*tally.at(position) = termTally{}
	for _, triple := range triples {
		if position == Subjects {
			tally.subjects.add(triple.Subject)
		} else {
			tally.objects.add(triple.Object)
			tally.addContent(triple.Object)
		}
	}
}
