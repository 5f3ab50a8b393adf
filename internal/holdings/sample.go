package holdings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/summary"
)

const (
	// A member with up to startTriples is read whole.
	startTriples = 1000
	// Of maxKinds kinds of subject, fewSubjects are read, with up to fewTriples in all for each kind.
	maxKinds, fewSubjects, fewTriples = 12, 3, 300
	// Of maxPredicates predicates that still have no sample value then, fewValues triples are read.
	maxPredicates, fewValues = 12, 20
)

// readStart reads the first triples, which may be all.
func (in *inquiry) readStart(ctx context.Context) error {
	rows, err := in.ask(ctx, in.within("?s ?p ?o"), startTriples+1)
	if err == nil && len(rows) <= startTriples {
		in.addTriples(triplesOf(rows, rdf.Term{}))
		in.countTriples()
		return nil
	}
	in.addSample(rows, rdf.Term{})
	return err
}

// readSamples reads a few subjects of each kind, and a few triples of the predicates that those lack. It stops at a
// failure, which it returns if the member has given no data at all.
func (in *inquiry) readSamples(ctx context.Context) error {
	for _, kind := range in.kinds(ctx) {
		subjects := "{ SELECT ?s { " + in.within("?s "+kind) + fmt.Sprintf(" } LIMIT %d }", fewSubjects)
		if in.source.Traits.Blanks != members.BlanksPerQuery && in.IRI != LocalData {
			subjects = "{ " + subjects + " FILTER isIRI(?s) }"
		}
		if err := in.readSample(ctx, subjects+in.within("?s ?p ?o"), fewTriples, rdf.Term{}); err != nil {
			return in.ifNoData(err)
		}
	}
	asked := 0
	for _, p := range in.sortedPredicates() {
		predicate := rdf.IRI(p.IRI)
		if len(p.Samples) > 0 || !sparql.Printable(predicate) || p.IRI == rdf.RDFReifies {
			continue
		}
		if asked++; asked > maxPredicates {
			break
		}
		if err := in.readSample(ctx, in.within("?s "+predicate.String()+" ?o"), fewValues, predicate); err != nil {
			return in.ifNoData(err)
		}
	}
	return nil
}

func (in *inquiry) ifNoData(err error) error {
	if len(in.triples) > 0 {
		return nil
	}
	return err
}

// readSample takes a pattern that the member cannot reach without keys for one that has no solutions.
func (in *inquiry) readSample(ctx context.Context, pattern string, limit int, predicate rdf.Term) error {
	rows, err := in.ask(ctx, pattern, limit)
	in.addSample(rows, predicate)
	_, refused := errors.AsType[*diag.Error](err)
	if _, restricted := members.As[members.Restricted](in.source.Source); restricted &&
		(refused || errors.Is(err, members.ErrUnreachable)) {
		return nil
	}
	return err
}

// kinds returns a predicate and an object for each kind of subject, the most numerous first.
func (in *inquiry) kinds(ctx context.Context) (kinds []string) {
	if in.source.Traits.Scans {
		return nil // To find all triples of a subject it would read all its files.
	}
	if !in.Complete && len(in.shapes) == 0 {
		// The first triples of a sorted store may have no class at all.
		_ = in.readSample(ctx, in.within("?s a ?o"), fewTriples, rdf.IRI(rdf.RDFType))
	}
	add := func(predicate string, object rdf.Term) {
		kind := rdf.IRI(predicate).String() + " " + cmp.Or(object, rdf.Variable("any")).String()
		if sparql.Printable(rdf.IRI(predicate)) && (object.IsZero() || sparql.Printable(object)) &&
			len(kinds) < maxKinds && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	for _, class := range in.sortedClasses() {
		add(rdf.RDFType, rdf.IRI(class.IRI))
	}
	for _, shape := range in.shapes {
		if len(shape.Classes()) == 0 && len(shape.Properties) > 0 {
			add(shape.Properties[0].Predicate, shape.Properties[0].Constant)
		}
	}
	return kinds
}

func (in *inquiry) addSample(rows []summary.Row, predicate rdf.Term) {
	if len(rows) == 0 {
		return
	}
	in.rest(Sample)
	// Blank nodes of different answers may have the same label.
	triples, scope := triplesOf(rows, predicate), fmt.Sprint(len(in.triples), " ")
	for i := range triples {
		for _, term := range []*rdf.Term{&triples[i].Subject, &triples[i].Object} {
			if term.IsBlank() {
				*term = rdf.Blank(scope + term.Value())
			}
		}
	}
	in.addTriples(triples)
}

// triplesOf reads ?s, ?o and, unless the predicate is given, ?p.
func triplesOf(rows []summary.Row, predicate rdf.Term) []rdf.Triple {
	triples := make([]rdf.Triple, len(rows))
	for i, row := range rows {
		triples[i] = rdf.Triple{Subject: row.Get("s"), Predicate: cmp.Or(predicate, row.Get("p")), Object: row.Get("o")}
	}
	return triples
}
