package summary

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Row is one solution of a query.
type Row interface {
	Get(variable string) rdf.Term
}

// Asker runs a query in which ?member names one member, and passes each row to take.
type Asker func(query string, take func(Row) error) error

// OneReply is the number of rows at which public endpoints commonly cut a reply. To give more they have to sort
// everything again for each page, so a larger member is asked to count instead.
const OneReply = 10_000

// Count has a member count its triples.
func Count(ask Asker) (triples int64, err error) {
	err = ask("SELECT ?n { SERVICE ?member { SELECT (COUNT(*) AS ?n) { ?s ?p ?o } } }", func(row Row) (err error) {
		triples, err = countIn(row, "n")
		return err
	})
	return triples, err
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

// Census has a member of the given size sum itself up, and list the terms of the predicates that have few.
func Census(ask Asker, size int64) (*Member, error) {
	var builder Builder
	for position, name := range [...]string{Subjects: "s", Objects: "o"} {
		position, counted := Position(position), int64(0)
		err := ask(fmt.Sprintf(censusQuery, name, sparql.PrintExpr(FamilyOf(name), nil)), func(row Row) error {
			triples, triplesErr := countIn(row, "triples")
			terms, termsErr := countIn(row, "terms")
			counted += triples
			builder.AddFamily(position, row.Get("p").Value(), Family{Name: row.Get("family"), Triples: triples, Terms: terms})
			return errors.Join(triplesErr, termsErr)
		})
		if err != nil {
			return nil, err
		}
		if counted < size {
			return nil, fmt.Errorf("%w: %d triples in all, and %d by predicate", errCountsDisagree, size, counted)
		}
		for _, predicates := range builder.WorthListing(position, OneReply) {
			lists, err := listTerms(ask, name, predicates)
			if err != nil {
				return nil, err
			}
			for predicate, terms := range lists {
				builder.List(position, predicate, terms)
			}
		}
	}
	err := ask(classQuery, func(row Row) error {
		instances, err := countIn(row, "n")
		builder.AddClass(row.Get("class").Value(), instances)
		return err
	})
	return builder.Member(), err
}

// listTerms returns the values that the variable ?s or ?o has with each predicate.
func listTerms(ask Asker, name string, predicates []string) (map[string][]rdf.Term, error) {
	table := &algebra.Values{Vars: []string{"p"}}
	for _, predicate := range predicates {
		if iri := rdf.IRI(predicate); sparql.Printable(iri) {
			table.Rows = append(table.Rows, []rdf.Term{iri})
		}
	}
	lists := map[string][]rdf.Term{}
	return lists, ask(fmt.Sprintf(listQuery, name, sparql.PrintPattern(table, nil)), func(row Row) error {
		lists[row.Get("p").Value()] = append(lists[row.Get("p").Value()], row.Get(name))
		return nil
	})
}

func countIn(row Row, name string) (int64, error) {
	n, err := strconv.ParseInt(row.Get(name).Value(), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("it gave %v for a count", row.Get(name))
	}
	return n, nil
}
