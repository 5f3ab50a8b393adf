package sparql

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func mustParse(t testing.TB, text string) *algebra.Query {
	t.Helper()
	q, err := Parse(text, Options{Prefixes: exPrefixes})
	if err != nil {
		t.Fatal(err)
	}
	return q
}

var translations = []struct{ query, want string }{
	{`ASK {}`, `BGP()`},
	{`ASK { ?s :p ?o FILTER(?o) ?o a ?c FILTER(?c) }`, `Filter(BGP([?s <p> ?o, ?o <type> ?c]) Call(&& [?o, ?c]))`},
	{`ASK { ?s (:p) ?o ; ^:q/:r* ?x }`,
		`Join([BGP([?s <p> ?o]), PathPattern(?s Sequence([Inverse(Link(<q>)), Repeat(Link(<r>) Zero More)]) ?x)])`},
	{`ASK { ?s !(:p|^a)|:q? ?o }`, `PathPattern(?s Alternative([NegatedSet([<p>] [<type>]), Repeat(Link(<q>) Zero)]) ?o)`},
	{`ASK { ?s :p ?o OPTIONAL { ?s :q ?x FILTER(?o) } }`, `LeftJoin(BGP([?s <p> ?o]) BGP([?s <q> ?x]) ?o)`},
	{`ASK { ?s :p ?o OPTIONAL { { ?s :q ?x FILTER(?o) } } }`, `LeftJoin(BGP([?s <p> ?o]) Filter(BGP([?s <q> ?x]) ?o))`},
	{`ASK { FILTER(?x) ?s :p ?o BIND(?o AS ?x) ?x :q ?y }`,
		`Filter(Join([Extend(BGP([?s <p> ?o]) x ?o), BGP([?x <q> ?y])]) ?x)`},
	{`ASK { {} UNION {} UNION { GRAPH ?g {} } MINUS {} }`, `Minus(Union([BGP(), BGP(), Graph(?g BGP())]) BGP())`},
	{`SELECT * { ?s :p ?o MINUS { ?s :q ?m } FILTER EXISTS { ?s :r ?e } } VALUES ?v { UNDEF }`,
		`Project(Join([Filter(Minus(BGP([?s <p> ?o]) BGP([?s <q> ?m])) Exists(BGP([?s <r> ?e]))), Values([v] [[UNDEF]])]) [s, o, v])`},
	{`SELECT * { _:x :p [], ?_b1, ?_y . _:y :p () }`,
		`Project(BGP([?_x <p> ?_b2, ?_x <p> ?_b1, ?_x <p> ?_y, ?_b3 <p> <nil>]) [_b1, _y])`},
	{`ASK { ?s :p (?a) }`, `BGP([?_b1 <first> ?a, ?_b1 <rest> <nil>, ?s <p> ?_b1])`},
	{`ASK { ?s :p +05, 1.50, 1E3, TRUE, "a"@EN-gb--rtl }`, `BGP([?s <p> "+05"^^<integer>, ?s <p> "1.50"^^<decimal>, ` +
		`?s <p> "1E3"^^<double>, ?s <p> "true"^^<boolean>, ?s <p> "a"@en-gb--rtl])`},
	{`ASK { FILTER(?a -1*?b - ?c) }`, `Filter(BGP() Call(- [Call(- [?a, Call(* ["1"^^<integer>, ?b])]), ?c]))`},
	{`ASK { FILTER(?a || ?b || !?c && ?d NOT IN (?e)) }`,
		`Filter(BGP() Call(|| [?a, ?b, Call(&& [Call(! [?c]), Call(NOT IN [?d, ?e])])]))`},
	{`BASE <x:y/> ASK { FILTER isURI(uri(<z>)) }`, `Filter(BGP() Call(ISIRI [Call(IRI [<x:y/z>] x:y/)]))`},
	{`ASK { << ?s :p ?o >> :q ?x }`, `BGP([?_b1 <reifies> <<( ?s <p> ?o )>>, ?_b1 <q> ?x])`},
	{`ASK { ?s :p ?o ~ ?r {| :q ?x |} {| :r ?y |} }`,
		`BGP([?s <p> ?o, ?r <reifies> <<( ?s <p> ?o )>>, ?r <q> ?x, ?_b1 <reifies> <<( ?s <p> ?o )>>, ?_b1 <r> ?y])`},
	{`ASK { FILTER(<<( ?s :p <<( :a :b :c )>> )>>) }`, `Filter(BGP() Call(TRIPLE [?s, <p>, <<( <a> <b> <c> )>>]))`},
	{`ASK { service silent :api params(?a as "x" ?b AS 'y', ?a AS "z") {} }`,
		`Service(<api> Silent [Param(x ?a), Param(y ?b), Param(z ?a)] BGP())`},
	{`ASK { UNFOLD(?l AS ?e, ?i) UNFOLD(?e AS ?f) }`, `Unfold(Unfold(BGP() ?l e i) ?e f)`},
	{`SELECT (FOLD(DISTINCT ?k, ?v ORDER BY DESC(?k) ?v) AS ?m) {}`, `Project(Extend(Group(BGP() ` +
		`[Aggregate(_agg1 FOLD Distinct [?k, ?v] [OrderKey(?k Descending), OrderKey(?v)])]) m ?_agg1) [m])`},
	{`SELECT ?s (COUNT(*) AS ?n) { ?s :p ?o } GROUP BY ?s STR(?o) HAVING(COUNT(*)) ORDER BY ?n ?o`,
		`Project(OrderBy(Extend(Filter(Group(Extend(BGP([?s <p> ?o]) _key1 Call(STR [?o])) [s, _key1] ` +
			`[Aggregate(_agg1 COUNT), Aggregate(_agg2 SAMPLE [?o])]) ?_agg1) n ?_agg1) [OrderKey(?n), OrderKey(?_agg2)]) [s, n])`},
	{`SELECT (-COUNT(*) AS ?n) (SUM(?o) AS ?o) { ?s :p ?o } HAVING(?n < ?o)`,
		`Project(Extend(Extend(Filter(Group(BGP([?s <p> ?o]) [Aggregate(_agg1 COUNT), Aggregate(_agg2 SUM [?o]), ` +
			`Aggregate(_agg3 SAMPLE [?o])]) Call(< [Call(- [?_agg1]), ?_agg3])) n Call(- [?_agg1])) o ?_agg2) [n, o])`},
	{`ASK { VALUES () { () } } LIMIT 1`, `BGP()`},
	{`ASK {} LIMIT 0`, `Slice(BGP())`},
	{`SELECT ?s {} GROUP BY ?s HAVING BOUND(?o)`,
		`Project(Filter(Group(BGP() [s] [Aggregate(_agg1 COUNT [?o])]) Call(> [?_agg1, "0"^^<integer>])) [s])`},
	{`SELECT (COUNT(DISTINCT *) AS ?_agg1) { ?s :p [] }`,
		`Project(Extend(Group(Project(BGP([?s <p> ?_b1]) [s]) [Aggregate(_agg2 COUNT Distinct)]) _agg1 ?_agg2) [_agg1])`},
	{`SELECT DISTINCT ?s ?s {} OFFSET 2 LIMIT 99999999999999999999`, `Slice(Distinct(Project(BGP() [s])) 2 4611686018427387903)`},
	{`SELECT REDUCED * {} OFFSET 2`, `Slice(Reduced(Project(BGP())) 2 -1)`},
	{"\uFEFF# comment\r\nask\r\n{ $s :a\\.b%20.c \"\\\\u0041\\u0041\". } # end", `BGP([?s <a.b%20.c> "\\u0041A"])`},
}

func TestTranslation(t *testing.T) {
	for _, c := range translations {
		if got := tree(mustParse(t, c.query).Pattern); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.query, got, c.want)
		}
	}
}

func TestQueryForms(t *testing.T) {
	for query, want := range map[string]string{
		`CONSTRUCT { _:a :p [] } FROM :g { _:a :q ?o }`: `Query(2 BGP([?_a <q> ?o]) [_:a <p> _:b1] Dataset([` + ex + `g]))`,
		`CONSTRUCT WHERE { [] :p ?_o }`:                 `Query(2 BGP([?_b1 <p> ?_o]) [_:b1 <p> ?_o])`,
		`DESCRIBE * { ?s :p [] }`:                       `Query(3 BGP([?s <p> ?_b1]) [?s])`,
		`DESCRIBE :a ?b`:                                `Query(3 BGP() [<a>, ?b])`,
	} {
		q := mustParse(t, query)
		if q.Prefixes = nil; tree(q) != want {
			t.Errorf("%s\n got %s\nwant %s", query, tree(q), want)
		}
	}
}

var faults = []struct{ query, want string }{
	{"", `1:1: expected SELECT, ASK, CONSTRUCT or DESCRIBE, but the text ends`},
	{"SELECT * {\r\n  ?é rdfs:label ?o }", `2:6: the prefix rdfs: is not declared; add this line: PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>`},
	{"ASK { ?s http://example.org/p ?o }", `1:10: a full IRI stands between < and >`},
	{"ASK { ?s <http://example.org/a b> ?o }", `1:10: this IRI has no closing >, or holds a space`},
	{`ASK { ?s <a\u003Eb> ?o }`, `1:10: an escape in this IRI stands for a character that no IRI may hold`},
	{"ASK { ?s :p ?o\n ?s :q ?o }", `2:2: expected "." between two triple patterns, found "?s"`},
	{"ASK { ?s :p ?o\n\n", `1:15: expected "}", but the text ends`},
	{"ASK { ?s :p 'a\n' }", `1:13: this string has no closing '`},
	{"ASK { ?s :p “a” }", `1:13: unexpected character '“' (U+201C); strings stand between straight quotes`},
	{"ASK\u00A0{}", `1:4: unexpected character '\u00a0' (U+00A0); replace it with an ordinary space`},
	{"ASK { ?s :p '\xE9' }", `1:14: this is not UTF-8`},
	{`ASK { FILTER REGEX(?s, "\d") }`, `1:25: unknown escape; write \\ for a backslash`},
	{`ASK { FILTER CONTAIN(?s, "a") }`, `1:14: there is no function "CONTAIN"; the nearest is CONTAINS`},
	{`ASK { FILTER REGEX(?s) }`, `1:14: REGEX takes 2 or 3 arguments, not 1`},
	{`ASK { FILTER(SUM(?s)) }`, `1:14: an aggregate is allowed only in SELECT, HAVING and ORDER BY`},
	{`SELECT (EXISTS { FILTER(SUM(?s)) } AS ?e) {}`, `1:25: an aggregate is allowed only in`},
	{`ASK { OPTIONAL { ?s :p ?o } BIND(1 AS ?o) }`, `1:39: ?o is already in scope`},
	{`ASK { UNFOLD(?l AS ?a, ?a) }`, `1:24: ?a is already in scope`},
	{`SELECT (1 AS ?o) { ?s :p ?o }`, `1:14: ?o is already in scope`},
	{`SELECT (1 AS ?o) {} VALUES ?o { 2 }`, `1:14: ?o is already in scope`},
	{`SELECT ?s (?o + 1 AS ?x) {} GROUP BY ?s`, `1:11: ?o is not grouped`},
	{`SELECT * {} ORDER BY COUNT(*)`, `1:8: SELECT * cannot go with GROUP BY or aggregates`},
	{`SELECT (COUNT(*) AS ?n) (?n AS ?m) {} HAVING(?m)`, `1:32: HAVING comes before SELECT and cannot read ?m`},
	{`SELECT (COUNT(*) AS ?n) {} HAVING BOUND(?n)`, `1:21: HAVING comes before SELECT and cannot read ?n`},
	{`SELECT COUNT(*) {}`, `1:8: an expression in SELECT needs brackets and a name`},
	{`SELECT ?a, ?b {}`, `1:10: the variables of SELECT have no commas`},
	{`ASK { _:a :p ?o OPTIONAL { _:a :q ?x } }`, `1:28: _:a is already used in another basic graph pattern`},
	{`ASK { VALUES (?a ?b) { (1 2) (3) } }`, `1:30: a row of this VALUES needs as many values as there are variables, 2, but has 1`},
	{`ASK { SERVICE :a PARAMS(?a AS "x", ?b AS "x") {} }`, `1:42: the parameter "x" is given twice`},
	{`ASK {} LIMIT -1`, `1:14: expected a whole number without a sign`},
	{`@prefix a: <b:> . ASK {}`, `1:1: @prefix is Turtle`},
	{`PREFIX a: <b:> insert data { a:s a:p 1 }`, `1:16: INSERT is SPARQL Update, and the engine only reads`},
}

func TestFaults(t *testing.T) {
	for _, c := range faults {
		_, err := Parse(c.query, Options{File: "q.rq", Prefixes: exPrefixes})
		if _, ok := errors.AsType[*diag.Error](err); !ok || !strings.HasPrefix(err.Error(), "q.rq:"+c.want) {
			t.Errorf("%s\n got %v\nwant %s", c.query, err, c.want)
		}
	}
}

func TestAFaultShowsItsLine(t *testing.T) {
	_, err := Parse("ASK {\r\n  ?s ?p }\r\n# end", Options{})
	if want := "2:9: expected an object, found \"}\"\n      ?s ?p }\n            ^"; err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
	_, err = Parse("ASK {"+strings.Repeat(" ", 5000)+"?s ?p }"+strings.Repeat(" ", 5000), Options{})
	if lines := strings.Split(err.Error(), "\n"); len(lines[1]) > 200 || lines[1][len(lines[2])-1] != '}' {
		t.Errorf("a long line is not cut around the fault:\n%v", err)
	}
}

func TestNestingLimit(t *testing.T) {
	for _, c := range []struct {
		before, opening, core, closing, after string
		around                                int
	}{
		{"ASK", "{", "", "}", "", 0},
		{"ASK {", "OPTIONAL {", "", "}", "}", 1},
		{"ASK {", "FILTER EXISTS {", "", "}", "}", 1},
		{"", "SELECT * {", "", "}", "", 0},
		{"ASK { FILTER", "(", "1", ")", "}", 1},
		{"ASK { FILTER ", "STR(", "1", ")", "}", 1},
		{"ASK { FILTER ", ":f(", "1", ")", "}", 1},
		{"ASK { FILTER(", "!", "1", "", ")}", 2},
		{"ASK { FILTER(", "<<( ?s :p ", "1", " )>>", ")}", 2},
		{"ASK { ?s ", "(", ":p", ")", " ?o }", 1},
		{"ASK { ?s :p ", "(", "1", ")", "}", 1},
		{"ASK { ?s :p ", "[ :p ", "1", "]", "}", 1},
		{"ASK { ?s :p ", "<< ?s :p ", "1", " >>", "}", 1},
		{"ASK { ?s :p ", "<<( ?s :p ", "1", " )>>", "}", 1},
		{"ASK { ?s :p 1 ", "{| :p 1 ", "", " |}", "}", 1},
		{"ASK { VALUES ?v { ", "<<( :s :p ", "1", " )>>", "}}", 1},
	} {
		nested := func(depth int) string {
			return c.before + strings.Repeat(c.opening, depth-c.around) + c.core + strings.Repeat(c.closing, depth-c.around) + c.after
		}
		mustParse(t, nested(diag.MaxNesting))
		for _, depth := range []int{diag.MaxNesting + 1, 100_000} {
			if _, err := Parse(nested(depth), Options{Prefixes: exPrefixes}); err == nil || !strings.Contains(err.Error(), "limit of 1000") {
				t.Errorf("%d levels of %q: got %v", depth, c.opening, err)
			}
		}
	}
	if _, err := Parse("ASK { FILTER(1"+strings.Repeat("+1", maxChain+1)+") }", Options{}); err == nil || !strings.Contains(err.Error(), "limit of 100000") {
		t.Errorf("a chain past the limit: got %v", err)
	}
}

// flatChains returns queries that repeat one thing n times.
func flatChains(n int) map[string]string {
	repeat := func(format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	return map[string]string{
		"union":      "SELECT * {" + repeat("{ ?s :p ?o%d } UNION ") + "{} }",
		"or":         "ASK { FILTER(" + repeat("?s = %d || ") + "false) }",
		"sum":        "ASK { FILTER(" + repeat("?s%d + ") + "1) }",
		"values":     "ASK { VALUES ?s {" + repeat(":s%d ") + "} }",
		"triples":    "SELECT * {" + repeat("[] :p ?o%d . ") + "}",
		"optional":   "SELECT * {" + repeat("?s :p 1 OPTIONAL { ?s :p ?o%d } ") + "}",
		"bind":       "SELECT * {" + repeat("BIND(1 AS ?o%d) ") + "}",
		"filter":     "ASK {" + repeat("?s :p 1 FILTER(?o%d) ") + "}",
		"aggregates": "SELECT " + repeat("(SUM(?o%[1]d) AS ?n%[1]d) ") + "{}",
	}
}

func TestFlatChainsAreNotNesting(t *testing.T) {
	for name, query := range flatChains(3 * diag.MaxNesting) {
		if err := roundTrip(mustParse(t, query)); err != nil {
			t.Errorf("%s: %.200v", name, err)
		}
	}
}

// BenchmarkFlatChains shows whether ten times the length takes ten times as long to parse and print.
func BenchmarkFlatChains(b *testing.B) {
	for _, n := range []int{2000, 20_000} {
		for name, query := range flatChains(n) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					Print(mustParse(b, query))
				}
			})
		}
	}
}

func TestAQueryOverridesDefaultsWithoutChangingThem(t *testing.T) {
	q := mustParse(t, "PREFIX : <x:> ASK { :s :p :o }")
	if got := tree(q.Pattern); got != "BGP([<x:s> <x:p> <x:o>])" || exPrefixes[""] != ex {
		t.Errorf("got %s, with the defaults now %v", got, exPrefixes)
	}
}

func TestParseTerm(t *testing.T) {
	for text, want := range map[string]rdf.Term{
		":a": rdf.IRI(ex + "a"), " <x:y> ": rdf.IRI("x:y"), "-05": rdf.Literal("-05", rdf.XSDInteger),
		`'a'@en`: rdf.LangString("a", "en"), `"1"^^:t`: rdf.Literal("1", ex+"t"),
		"": {}, "Vienna": {}, "?x": {}, "_:b": {}, "1 2": {}, "no:prefix": {},
	} {
		if got, err := ParseTerm(text, exPrefixes); got != want || (err != nil) != want.IsZero() {
			t.Errorf("%q: got %v and %v, want %v", text, got, err, want)
		}
	}
}

func TestParsePrefixes(t *testing.T) {
	got, err := ParsePrefixes("\uFEFF# ours\r\n@prefix a: <x:a#> .\r\n\r\nprefix b:<x:b/>\r\n", "p.ttl")
	if err != nil || !maps.Equal(got, map[string]string{"a": "x:a#", "b": "x:b/"}) {
		t.Errorf("got %v and %v", got, err)
	}
	if _, err := ParsePrefixes("PREFIX a: <x:a#>\nb: <x:b>", "p.ttl"); err == nil || !strings.HasPrefix(err.Error(), "p.ttl:2:1: expected a line such as PREFIX") {
		t.Errorf("got %v", err)
	}
}
