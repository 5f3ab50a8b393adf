//go:build interop

package testbed

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	library "github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/rdf"
)

// virtuosoWith starts a Virtuoso that has some Turtle in the graph x:graph, and returns its host.
func virtuosoWith(t *testing.T, name, turtle string) string {
	return must(bed.launch(&Server{
		Name: name, Path: Virtuoso.Path, Install: Virtuoso.Install,
		Start: func(ctx context.Context, l *Launch) error {
			if err := l.WriteFile("data.ttl", turtle); err != nil {
				return err
			}
			return runVirtuoso(ctx, l, "DB.DBA.TTLP_MT(file_to_string_output('data.ttl'), '', 'x:graph');")
		},
	}))(t)
}

func assortedData() string {
	text := "@prefix : <x:> . @prefix xsd: <" + rdf.XSDNamespace + "> .\n"
	for _, line := range []string{
		`int 0|1|2|7|-3|100`, `bool true|false`, `lang "a"@en|"Wien"@de|"Zürich"@de`,
		`str ""|"a"|"M"|"MUC"|"Zürich"|"über"|"a string of more than twenty characters"`,
		`mix 2|2.5|"M"|"a"@en|:s0|"2020-01-01"^^xsd:date|"7"|100`,
	} {
		predicate, values, _ := strings.Cut(line, " ")
		for i, value := range strings.Split(values, "|") {
			text += fmt.Sprintf(":s%d :%s %s .\n", i, predicate, value)
		}
	}
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 30 {
		text += fmt.Sprintf(":s%d :%c :s%d .\n", random.IntN(7), "pqr"[i%3], random.IntN(7))
	}
	return text
}

// Virtuoso gives a wrong answer to each of these.
var misanswered = []string{
	`?s :int ?o FILTER(?o / 2 = 3.5)`,
	`?s :int ?o FILTER(?o NOT IN (2.5, :z))`,
	`?s :str ?o FILTER(?o > "A" && ?o < "Z")`,
	`?s :str ?o FILTER(sameTerm(?o, "M"))`,
	`?s :str ?o FILTER(CONTAINS(?o, ""))`,
	`?s :str ?o FILTER(SUBSTR(?o, 2, 1) = "ü")`,
	`?s :str ?o FILTER(REGEX(?o, "^\\w+$"))`,
	`?s :bool ?o FILTER(?o < true)`,
	`?s :mix ?o FILTER(?o >= 2)`,
	`?s :mix ?o FILTER(!(?o < 50))`,
	`?s :mix ?o FILTER(?o > "2019-01-01"^^xsd:date)`,
	`?s :p ?o FILTER(?o = ?unbound)`,
	`?s :p ?o OPTIONAL { :s0 :int ?n FILTER(isIRI(?s)) }`,
	`?s :p ?o MINUS { ?a :q ?b }`,
	`?s :p ?o { SELECT ?s { ?a :q ?b } }`,
	`?s :p|:p ?o`,
	`?b :r ?s FILTER EXISTS { ?b :r ?s FILTER(?s = :s2) }`,
	`?s :q ?s . ?a :p ?b`,
	`{ SELECT (AVG(?o) AS ?n) { ?s :int ?o } }`,
	`{ SELECT (SUM(?o) AS ?n) { ?s :none ?o } }`,
	`{ SELECT (SUM(?o) AS ?n) { ?s :bool ?o } }`,
	`{ SELECT (MAX(?o) AS ?n) { ?s :int ?i OPTIONAL { ?s :lang ?o } } }`,
	`{ SELECT ?s { ?s :mix ?o } ORDER BY ?o LIMIT 1 }`,
}

// randomGroup writes a pattern over few variables, so that its parts often share them.
func randomGroup(random *rand.Rand, depth int) string {
	one := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	variable := func() string { return one("?a", "?a", "?b", "?b", "?c", "?d") }
	triple := func() string {
		return variable() + " " + one(":p ", ":q ", ":r ", ":p ", ":q ", ":r ", ":p+ ", ":p|:q ") + one(variable(), "?e", variable(), ":s2") + " . "
	}
	text := one(triple(), triple(), variable()+" :int ?n . ", variable()+" :str ?t . ")
	for range random.IntN(2) + depth/2 {
		a, b := variable(), variable()
		part := one(triple(), "VALUES ?a { :s1 :s2 :s3 } ", "FILTER("+one(a+" != "+b, a+" = "+b, a+" = :s2", "!BOUND("+a+")", "?n > 1", `?t < "b"`)+") ")
		if depth > 0 && random.IntN(3) > 0 {
			inner := randomGroup(random, depth-1)
			part = one("OPTIONAL "+inner, "OPTIONAL "+inner, "MINUS "+inner, "FILTER EXISTS "+inner, "FILTER NOT EXISTS "+inner,
				inner+" UNION "+randomGroup(random, depth-1), "{ SELECT DISTINCT ?a ?b "+inner+" }")
		}
		text += part
	}
	return "{ " + text + "} "
}

func TestVirtuosoIsSentOnlyWhatItGetsRight(t *testing.T) {
	data := filepath.Join(t.TempDir(), "data.ttl")
	must(0, os.WriteFile(data, []byte(assortedData()), 0o600))(t)
	address := "http://" + virtuosoWith(t, "virtuoso-dialect", assortedData()) + "/sparql?default-graph-uri=x:graph"
	engine := must(library.Open(library.Options{
		Data: []string{data}, Prefixes: map[string]string{"": "x:", "xsd": rdf.XSDNamespace},
		Members: []federation.Member{
			{ServiceIRIs: []string{"x:store"}, Protocol: federation.SPARQL, Address: address},
			{ServiceIRIs: []string{"x:trusted"}, Protocol: federation.SPARQL, Address: address, FullPushdown: true},
		},
	}))(t)
	defer engine.Close()
	ask := func(selected, pattern string) (rows []string, err error) {
		result := must(engine.Query(t.Context(), "SELECT "+selected+" { "+pattern+" }"))(t)
		for row, err := range result.Rows() {
			if err != nil {
				return nil, err
			}
			var text string
			for _, name := range result.Vars() {
				text += row.Get(name).Value() + " "
			}
			rows = append(rows, text)
		}
		slices.Sort(rows)
		return rows, nil
	}
	for _, pattern := range misanswered {
		want := must(ask("?s ?n", pattern))(t)
		if got := must(ask("?s ?n", "SERVICE :store { "+pattern+" }"))(t); !slices.Equal(got, want) {
			t.Errorf("%s\ngot  %q\nwant %q", pattern, got, want)
		}
		if got := must(ask("?s ?n", "SERVICE :trusted { "+pattern+" }"))(t); slices.Equal(got, want) {
			t.Errorf("Virtuoso gets this right by itself: %s", pattern)
		}
	}

	const queries, selected = 400, "?a ?b ?c ?d ?e ?n ?t"
	refused := 0
	for seed := range uint64(queries) {
		pattern := randomGroup(rand.New(rand.NewPCG(seed, 0)), 2)
		got, err := ask(selected, "SERVICE :store "+pattern)
		if err != nil {
			refused++
		} else if want := must(ask(selected, pattern))(t); !slices.Equal(got, want) {
			t.Errorf("%s\ngot  %q\nwant %q", pattern, got, want)
		}
	}
	if refused > queries/50 {
		t.Errorf("Virtuoso refused %d of %d queries", refused, queries)
	}
}
