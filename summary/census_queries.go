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

const listQuery = `SELECT * { SERVICE ?member { SELECT %s { %s ?s ?p ?o } } }`

var positionVariables = [...]string{Subjects: "s", Objects: "o"}

var errCountsDisagree = errors.New("its counts disagree, so its data is changing or it left some out")

// Census has a member of the given size sum itself up. It then reads the predicates that have fewer than maxRead
// triples, and lists the terms of those that have few.
func Census(ask Asker, size, maxRead int64) (*Member, error) {
	var builder Builder
	for position, name := range positionVariables {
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
	}
	if err := builder.addDetails(ask, maxRead); err != nil {
		return nil, err
	}
	err := ask(classQuery, func(row Row) error {
		instances, err := countIn(row, "n")
		builder.AddClass(row.Get("class").Value(), instances)
		return err
	})
	return builder.Member(), err
}

func (b *Builder) addDetails(ask Asker, maxRead int64) error {
	small := b.smallest(maxRead, func(t *tripleTally) int64 { return t.count })
	err := list(ask, "?s ?p ?o", small, b.setTriples)
	for i := 0; i < len(positionVariables) && err == nil; i++ {
		position := Position(i)
		few := b.smallest(OneReply, func(t *tripleTally) int64 { return t.at(position).surplus })
		err = list(ask, "DISTINCT ?p ?"+positionVariables[i], few, func(predicate string, triples []rdf.Triple) {
			b.setTerms(position, predicate, triples)
		})
	}
	return err
}

// list selects some of ?s ?p ?o for each batch of predicates, and passes on the rows of each predicate.
func list(ask Asker, selected string, batches [][]string, take func(predicate string, rows []rdf.Triple)) error {
	for _, predicates := range batches {
		table := &algebra.Values{Vars: []string{"p"}}
		for _, predicate := range predicates {
			if iri := rdf.IRI(predicate); sparql.Printable(iri) {
				table.Rows = append(table.Rows, []rdf.Term{iri})
			}
		}
		lists := map[string][]rdf.Triple{}
		err := ask(fmt.Sprintf(listQuery, selected, sparql.PrintPattern(table, nil)), func(row Row) error {
			predicate := row.Get("p").Value()
			lists[predicate] = append(lists[predicate], rdf.Triple{Subject: row.Get("s"), Object: row.Get("o")})
			return nil
		})
		if err != nil {
			return err
		}
		for predicate, rows := range lists {
			take(predicate, rows)
		}
	}
	return nil
}

func countIn(row Row, name string) (int64, error) {
	n, err := strconv.ParseInt(row.Get(name).Value(), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("it gave %v for a count", row.Get(name))
	}
	return n, nil
}
