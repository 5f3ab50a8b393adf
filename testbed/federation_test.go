//go:build interop

package testbed

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fedquery/fedquery/rdf"
)

func TestExampleJoinsFourMembers(t *testing.T) {
	query := must(Example("from-vienna.rq"))(t)
	got := fedquery(t, Token, "", "query", "--fd", describe(t, "federation.ttl"), "--results", "json",
		"--query", "../examples/world/from-vienna.rq").answer(t)
	if err := expect(t, query).Check(got); err != nil {
		t.Fatal(err)
	}
}

func TestQueriesGiveTheOraclesAnswer(t *testing.T) {
	for _, file := range must(txtar.ParseFile("testdata/queries.txtar"))(t).Files {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			t.Logf("%d rows", len(agree(t, string(file.Data)).Rows))
		})
	}
}

func TestWrongTokenFailsAndIsNotShown(t *testing.T) {
	const token = "not-the-token"
	got := fedquery(t, token, must(Example("from-vienna.rq"))(t), "query", "--fd", describe(t, "federation.ttl"), "--query", "-")
	if got.code != 1 || !strings.Contains(got.stderr, CountryAPI.Service) || !strings.Contains(got.stderr, "401") {
		t.Errorf("want exit code 1 with the member and its status, got %d\n%s", got.code, got.stderr)
	}
	if strings.Contains(got.stdout+got.stderr, token) {
		t.Errorf("the token is shown:\n%s%s", got.stdout, got.stderr)
	}
}

// The oracle normalises literals, so these are compared as terms.
func TestTermsKeepTheirSpelling(t *testing.T) {
	for _, c := range []struct {
		name, query string
		want        rdf.Term
	}{
		{"a double from Fuseki",
			`SELECT ?x { SERVICE world:airports { airport:ATL w:latitude ?x } }`,
			rdf.Literal("33.6366996765137", rdf.XSDDouble)},
		{"accents from the fragments server",
			`SELECT ?x { SERVICE world:cities { <http://example.org/world/city/290680> w:name ?x } }`,
			rdf.String("Ţarīf Kalbā")},
		{"a boolean as Virtuoso spells it",
			`SELECT ?x { SERVICE world:routes { [] w:from airport:ATL ; w:to airport:AUS ; w:domestic ?x } }`,
			rdf.Literal("1", rdf.XSDBoolean)},
		{"a value that passes by a member",
			`SELECT ?x { VALUES (?code ?x) { ("VIE" 007) } SERVICE world:routes { [] w:iata ?code } }`,
			rdf.Literal("007", rdf.XSDInteger)},
		// Virtuoso stores 0809 as 809, so the key may well be what was loaded.
		{"a key that Virtuoso respells",
			`SELECT ?x { VALUES ?x { 0809 } SERVICE world:routes { [] w:from airport:ATL ; w:to airport:AUS ; w:distance ?x } }`,
			rdf.Literal("0809", rdf.XSDInteger)},
		{"only the same type joins at Virtuoso",
			`SELECT ?x { VALUES ?x { 809 809.0 809e0 } SERVICE world:routes { [] w:from airport:ATL ; w:to airport:AUS ; w:distance ?x } }`,
			rdf.Literal("809", rdf.XSDInteger)},
		{"only the same term joins at Fuseki",
			`SELECT ?x { VALUES ?x { 5 05 5.0 } SERVICE world:airports { airport:ATL w:runways ?x } }`,
			rdf.Literal("5", rdf.XSDInteger)},
	} {
		t.Run(c.name, func(t *testing.T) {
			if rows := run(t, c.query).answer(t).Rows; len(rows) != 1 || rows[0]["x"] != c.want {
				t.Errorf("got %v, want one row with %v", rows, c.want)
			}
		})
	}
}
