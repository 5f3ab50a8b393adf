package lpg_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/lpg"
)

const prologue = `PREFIX lr: <http://w3id.org/hefquin/lpg2rdf#> PREFIX fq: <https://w3id.org/fedquery/ns#>
	PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
	PREFIX l: <l:> PREFIX e: <e:> PREFIX p: <p:> PREFIX n: <n:> `

// keyed is the configuration of most tests.
const keyed = `lr:labelPredicate rdf:type ; lr:nodeLabelMapping [ lr:prefixOfIRIs l: ] ; lr:edgeLabelMapping [ lr:prefixOfIRIs e: ] ;
	lr:propertyNameMapping [ lr:prefixOfIRIs p: ] ; fq:nodeKey [ fq:label "Person" ; fq:property "id" ; fq:prefix n: ]`

func parse(t *testing.T, configuration string) (*lpg.Mapping, *resource.Document) {
	t.Helper()
	document := &resource.Document{}
	if !document.AddReader("view.ttl", strings.NewReader(prologue+"<x:view> a lr:LPGtoRDFConfiguration ; "+configuration+" ."), syntax.Turtle) {
		t.Fatal(document.Err())
	}
	return lpg.Parse(document.Node(rdf.IRI("x:view"))), document
}

func mapping(t *testing.T, configuration string) *lpg.Mapping {
	t.Helper()
	m, document := parse(t, configuration)
	if err := document.Err(); err != nil {
		t.Fatal(err)
	}
	return m
}

// request asks for the columns of a SELECT query. Its pattern lacks the outer projection, as an offer does.
func request(t *testing.T, query string) members.Request {
	t.Helper()
	parsed, err := sparql.Parse(prologue+query, sparql.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := members.Request{Pattern: parsed.Pattern, Vars: algebra.Possible(parsed.Pattern)}
	if project, ok := r.Pattern.(*algebra.Project); ok {
		r.Pattern = project.Input
	}
	// The parser gives an aggregate a variable of its own, and binds the query's to that.
	for extend, ok := r.Pattern.(*algebra.Extend); ok; extend, ok = r.Pattern.(*algebra.Extend) {
		r.Pattern = extend.Input
		r.Vars[slices.Index(r.Vars, extend.Var)] = algebra.ExprVars(extend.Expr)[0]
	}
	return r
}

func translate(t *testing.T, m *lpg.Mapping, r members.Request) *lpg.Query {
	t.Helper()
	query, err := m.Translate(r, nil)
	if err != nil {
		t.Fatal(err)
	}
	return query
}

// solutions reads records, and gives the rows with " | " between them.
func solutions(query *lpg.Query, records ...[]any) (_ string, err error) {
	var rows []string
	reader := query.NewReader(func(row []rdf.Term) error {
		text := fmt.Sprint(row)
		rows = append(rows, strings.ReplaceAll(text[1:len(text)-1], rdf.XSDNamespace, ""))
		return nil
	})
	for i := 0; i < len(records) && err == nil; i++ {
		err = reader.Read(records[i])
	}
	return strings.Join(rows, " | "), err
}
