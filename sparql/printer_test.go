package sparql

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// awkwardQueries are those that a careless printer changes. They seed the fuzzer, whose own test round-trips them.
var awkwardQueries = []string{
	`SELECT * { [] :p [ :q _:x ] }`,
	`DESCRIBE * { [] :p/:q [] }`,
	`SELECT (COUNT(DISTINCT *) AS ?n) { [] :p [] }`,
	`SELECT ?x { { SELECT * { _:a :p _:a.b } } [] :p ?x }`,
	`ASK { FILTER EXISTS { SELECT (SUM(?a) AS ?b) {} } { SELECT (MIN(?c) AS ?d) {} } }`,
	`ASK { FILTER(- 1 - -1 - (1 - 1) / -(-?x) = (1 < 2)) FILTER((?a && ?b) && !!?c) }`,
	`ASK { ?s ^(^:p)/(:a/:b)|(^:c)*|(:d+)?|!() ?o }`,
	`ASK {} GROUP BY ?x HAVING (SUM(?y)) (?z) ORDER BY MAX(?y) LIMIT 1 VALUES ?x { 1 }`,
	`CONSTRUCT { ?s :p <<( [] :q ?o )>> {| :r 1 |} } { SELECT * { ?s :p ?o } ORDER BY ?o LIMIT 1 }`,
	`SELECT (GROUP_CONCAT(DISTINCT ?x; separator='') AS ?x) (:f(DISTINCT ?x, 1) AS ?y) ?v { ?s :p ?x } VALUES ?v {}`,
	`PREFIX a: <rel/> BASE <http://x/> SELECT (IRI(a:b) AS ?i) FROM NAMED <g> { VALUES () { () () } FILTER(1) }`,
	`ASK { ?s :p "\\u0041\\U\u0000\"", '''a''b'''^^<t>, "1."^^<http://www.w3.org/2001/XMLSchema#decimal> }`,
}

func pattern(t *testing.T, text string) algebra.Op { return mustParse(t, "ASK {"+text+"}").Pattern }

func TestPrintLayout(t *testing.T) {
	const want = `PREFIX ex: <http://example.org/>
SELECT ?s (COUNT(DISTINCT ?o) AS ?n) WHERE {
  VALUES ?s { ex:a ex:b }
  ?s a ex:C .
  OPTIONAL {
    ?s ex:p ?o .
    FILTER(?o != "x")
  }
  FILTER NOT EXISTS {
    ?s ex:q+ <http://example.org/a/b> .
  }
}
GROUP BY ?s
HAVING (COUNT(DISTINCT ?o) > 01)
ORDER BY DESC(?n)
LIMIT 5
`
	q, err := Parse("BASE <x:unused> PREFIX unused: <x:> "+strings.Replace(want, `"x"`, `'x'^^<`+rdf.XSDString+`>`, 1), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := Print(q); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPrintTreesThatNoQueryParsesTo(t *testing.T) {
	bgp, table := pattern(t, "?s :p ?o"), pattern(t, "VALUES ?s { :a }")
	filter := &algebra.Filter{Input: bgp, Condition: algebra.Var("o")}
	sorted := &algebra.OrderBy{Input: bgp, Keys: []algebra.OrderKey{{Expr: algebra.Var("o")}}}
	group := &algebra.Group{Input: bgp, Keys: []string{"s"}, Aggregates: []algebra.Aggregate{{Var: "n", Name: "COUNT"}}}
	one := &algebra.Term{Term: rdf.Literal("1", rdf.XSDInteger)}
	for want, op := range map[string]algebra.Op{
		`{ }`:                                    &algebra.BGP{},
		`VALUES ?s { :a } ?s :p ?o . ?s :p ?o .`: algebra.JoinOf(table, bgp, bgp),
		`VALUES ?s { :a } { ?s :p ?o . FILTER(?o) }`:                   algebra.JoinOf(table, filter),
		`?s :p ?o . OPTIONAL { { ?s :p ?o . FILTER(?o) } }`:            &algebra.LeftJoin{Left: bgp, Right: filter},
		`{ ?s :p ?o . FILTER(?o) } BIND(1 AS ?x)`:                      &algebra.Extend{Input: filter, Var: "x", Expr: one},
		`SELECT DISTINCT * WHERE { ?s :p ?o . } ORDER BY ?o OFFSET 3`:  &algebra.Slice{Input: &algebra.Distinct{Input: sorted}, Offset: 3, Limit: algebra.NoLimit},
		`SELECT ?s WHERE { ?s :p ?o . } ORDER BY ?o LIMIT 2`:           &algebra.Project{Input: &algebra.Slice{Input: sorted, Limit: 2}, Vars: []string{"s"}},
		`SELECT ?_none WHERE { ?s :p ?o . }`:                           &algebra.Project{Input: bgp},
		`SELECT ?s (COUNT(*) AS ?n) WHERE { ?s :p ?o . } GROUP BY ?s`:  group,
		`SELECT ?s WHERE { ?s :p ?o . } GROUP BY ?s HAVING (COUNT(*))`: &algebra.Project{Input: &algebra.Filter{Input: group, Condition: algebra.Var("n")}, Vars: []string{"s"}},
		`SELECT * WHERE { }`:      &algebra.Group{Input: bgp},
		`?s :p ?o . FILTER(true)`: &algebra.Filter{Input: bgp, Condition: algebra.Apply("BOUND", one)},
		`VALUES ?s { }`:           algebra.JoinOf(&algebra.Values{Rows: [][]rdf.Term{nil}}, &algebra.Values{Vars: []string{"s"}}),
		`?s <urn:fedquery:unprintable:%22a%22> ?_x612062 .`: &algebra.BGP{Patterns: []rdf.Triple{{Subject: rdf.Variable("s"), Predicate: rdf.String("a"), Object: rdf.Variable("a b")}}},
	} {
		if got := PrintPattern(op, exPrefixes); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// Virtuoso 7.2 refuses both the short form of the first and the long form of the second.
func TestPrintSuitsVirtuoso(t *testing.T) {
	if got := PrintPattern(mustParse(t, "SELECT (GROUP_CONCAT(?o) AS ?c) {}").Pattern, nil); !strings.Contains(got, `; SEPARATOR=" ")`) {
		t.Errorf("the default separator is left out: %s", got)
	}
	ask := &algebra.Query{Form: algebra.Ask, Pattern: &algebra.Slice{Input: &algebra.BGP{}, Limit: 1}}
	if got := Print(ask); got != "ASK WHERE { }\n" {
		t.Errorf("got %q", got)
	}
}

func TestPrintExprBracketsOnlyWhereNeeded(t *testing.T) {
	const want = `(?a + 1) * -?b - (2 - 3) < 4 && (!BOUND(?c) || ?d IN (:e, "f"@en)) && NOT EXISTS { ?s :p ?o . }`
	if got := PrintExpr(pattern(t, "FILTER("+want+")").(*algebra.Filter).Condition, exPrefixes); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// decodeFirst treats \u escapes as a SPARQL 1.1 server may: everywhere, and before parsing.
func decodeFirst(text string) string {
	return regexp.MustCompile(`\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}`).ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseInt(escape[2:], 16, 32)
		return string(rune(code))
	})
}

// readBack prints a term in VALUES, and returns what servers of both kinds read there.
func readBack(t *testing.T, term rdf.Term) (read []rdf.Term) {
	t.Helper()
	text := Print(&algebra.Query{Form: algebra.Ask, Pattern: &algebra.Values{Vars: []string{"v"}, Rows: [][]rdf.Term{{term}}}, Prefixes: exPrefixes})
	for _, text := range []string{text, decodeFirst(text)} {
		table, ok := mustParse(t, text).Pattern.(*algebra.Values)
		if !ok || len(table.Rows) != 1 {
			t.Fatalf("%v broke out of its place:\n%s", term, text)
		}
		read = append(read, table.Rows[0][0])
	}
	return read
}

func TestPrintableTermsComeBackAsTheyWere(t *testing.T) {
	a := rdf.IRI(ex + "a")
	for _, term := range []rdf.Term{
		rdf.String(`" } } #`), rdf.String(`\u0022 } #`), rdf.String(`\\U00000022`), rdf.String("\\\n\r\x00\x1B'é😀\\"),
		rdf.Literal("05", rdf.XSDInteger), rdf.Literal("1 } #", rdf.XSDInteger), rdf.Literal("5", rdf.XSDDouble),
		rdf.Literal("1", rdf.XSDBoolean), rdf.DirLangString("a", "ar", "rtl"), rdf.IRI(ex + "a."), rdf.IRI(ex + "a(b)%"),
		rdf.TripleTerm(rdf.Triple{Subject: a, Predicate: a, Object: rdf.String("b")}),
	} {
		for _, got := range readBack(t, term) {
			if got != term || !Printable(term) {
				t.Errorf("%v came back as %v; Printable is %v", term, got, Printable(term))
			}
		}
	}
}

// An IRI with a space or ">" that a member returned, or any term like it, must not reach a later request as it is.
func TestPitfall16UnprintableTermsAreNeverPasted(t *testing.T) {
	a := rdf.IRI(ex + "a")
	for _, term := range []rdf.Term{
		rdf.IRI(ex + "a b"), rdf.IRI(ex + "a> <x:b"), rdf.IRI(ex + `a\u003E`), rdf.IRI(ex + "\xFF"), rdf.Blank("b"),
		rdf.LangString("a", "en } #"), rdf.LangString("a", "en_GB"), rdf.DirLangString("a", "en", "up"),
		rdf.Literal("a", ex+"> <x:b"), rdf.String("\xFF"),
		rdf.TripleTerm(rdf.Triple{Subject: rdf.String("a"), Predicate: a, Object: a}),
		rdf.TripleTerm(rdf.Triple{Subject: a, Predicate: a, Object: rdf.Blank("b")}),
	} {
		for _, got := range readBack(t, term) {
			if Printable(term) || !strings.Contains(got.String(), "<urn:fedquery:unprintable:") {
				t.Errorf("%v came back as %v; Printable is %v", term, got, Printable(term))
			}
		}
	}
	if Printable(rdf.IRI("relative")) || Printable(rdf.Term{}) {
		t.Error("a relative IRI or the zero term counts as printable")
	}
}

func BenchmarkPrintValues(b *testing.B) {
	table := &algebra.Values{Vars: []string{"airport", "name"}}
	for i := range 1000 {
		table.Rows = append(table.Rows, []rdf.Term{rdf.IRI(fmt.Sprint(ex, "airport", i)), rdf.String(fmt.Sprint("Airport number ", i))})
	}
	for name, prefixes := range map[string]map[string]string{"full": nil, "prefixed": exPrefixes} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Print(&algebra.Query{Pattern: table, Prefixes: prefixes})
			}
		})
	}
}
