package fedquery

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// oneReply is the number of rows at which public endpoints commonly cut a reply. To give more they have to sort
// everything again for each page, so a larger member is asked to count instead.
const oneReply = 10_000

// sizeIfLarge counts the triples of a member that can count and has more than are worth reading. One that fails to say
// is read, so that its failure is reported from there.
func (e *Engine) sizeIfLarge(ctx context.Context, member *plan.Member, at QueryOption) (triples int64, large bool) {
	anything := &algebra.BGP{Patterns: []rdf.Triple{{Subject: rdf.Variable("s"), Predicate: rdf.Variable("p"), Object: rdf.Variable("o")}}}
	counting := &algebra.Group{Input: anything, Aggregates: []algebra.Aggregate{{Var: "n", Name: "COUNT"}}}
	if evaluator, ok := member.Source.(members.Evaluator); !ok || !evaluator.Accepts(counting) {
		return 0, false
	}
	limit := int64(oneReply)
	if lower := tuning.From(ctx).MaxScanned; lower > 0 {
		limit = lower
	}
	_ = e.eachRow(ctx, "SELECT ?n { SERVICE ?member { SELECT (COUNT(*) AS ?n) { ?s ?p ?o } } }", func(row Row) (err error) {
		triples, err = countIn(row, "n")
		return err
	}, at)
	return triples, triples >= limit
}

// censusQuery counts, for each predicate, the terms in one position by their family.
const censusQuery = `SELECT ?p ?family ?triples ?terms { SERVICE ?member {
	SELECT ?p ?family (COUNT(*) AS ?triples) (COUNT(DISTINCT ?%[1]s) AS ?terms) { ?s ?p ?o BIND(%[2]s AS ?family) } GROUP BY ?p ?family
} }`

const classQuery = `SELECT ?class ?n { SERVICE ?member {
	SELECT ?class (COUNT(*) AS ?n) { ?s a ?class FILTER isIRI(?class) } GROUP BY ?class
} }`

const listQuery = `SELECT ?p ?%[1]s { SERVICE ?member { SELECT DISTINCT ?p ?%[1]s { %[2]s ?s ?p ?o } } }`

var errCountsDisagree = errors.New("its counts disagree, so its data is changing or it left some out")

// census has a member sum itself up, and list the terms of the predicates that have few.
func (e *Engine) census(ctx context.Context, size int64, at QueryOption) (*summary.Member, error) {
	var builder summary.Builder
	for position, name := range [...]string{summary.Subjects: "s", summary.Objects: "o"} {
		position, counted := summary.Position(position), int64(0)
		err := e.eachRow(ctx, fmt.Sprintf(censusQuery, name, sparql.PrintExpr(summary.FamilyOf(name), nil)), func(row Row) error {
			triples, triplesErr := countIn(row, "triples")
			terms, termsErr := countIn(row, "terms")
			counted += triples
			builder.AddFamily(position, row.Get("p").Value(), summary.Family{Name: row.Get("family"), Triples: triples, Terms: terms})
			return errors.Join(triplesErr, termsErr)
		}, at)
		if err != nil {
			return nil, err
		}
		if counted < size {
			return nil, fmt.Errorf("%w: %d triples in all, and %d by predicate", errCountsDisagree, size, counted)
		}
		for _, predicates := range builder.WorthListing(position, oneReply) {
			lists, err := e.listTerms(ctx, name, predicates, at)
			if err != nil {
				return nil, err
			}
			for predicate, terms := range lists {
				builder.List(position, predicate, terms)
			}
		}
	}
	err := e.eachRow(ctx, classQuery, func(row Row) error {
		instances, err := countIn(row, "n")
		builder.AddClass(row.Get("class").Value(), instances)
		return err
	}, at)
	return builder.Member(), err
}

// listTerms returns the values that the variable ?s or ?o has with each predicate.
func (e *Engine) listTerms(ctx context.Context, name string, predicates []string, at QueryOption) (map[string][]rdf.Term, error) {
	table := &algebra.Values{Vars: []string{"p"}}
	for _, predicate := range predicates {
		if iri := rdf.IRI(predicate); sparql.Printable(iri) {
			table.Rows = append(table.Rows, []rdf.Term{iri})
		}
	}
	lists := map[string][]rdf.Term{}
	return lists, e.eachRow(ctx, fmt.Sprintf(listQuery, name, sparql.PrintPattern(table, nil)), func(row Row) error {
		lists[row.Get("p").Value()] = append(lists[row.Get("p").Value()], row.Get(name))
		return nil
	}, at)
}

func countIn(row Row, name string) (int64, error) {
	n, err := strconv.ParseInt(row.Get(name).Value(), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("it gave %v for a count", row.Get(name))
	}
	return n, nil
}
