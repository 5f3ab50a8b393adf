package engine

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// counting is a member whose triples are <i * step mod modulus> :p i for i below size. It holds none of them.
type counting struct{ size, step, modulus int }

func (counting) Traits() members.Traits {
	return members.Traits{Kind: "counting", BindJoin: members.BindNever}
}

func (counting) Accepts(pattern algebra.Op) bool {
	bgp, ok := pattern.(*algebra.BGP)
	return ok && len(bgp.Patterns) == 1
}

func (c counting) Estimate(context.Context, members.Request) (members.Estimate, error) {
	return members.Estimate{Rows: int64(c.size)}, nil
}

func (c counting) Evaluate(_ context.Context, request members.Request, out members.Sink) error {
	return c.send(request, out, func(i int) (int, rdf.Term) {
		return i * c.step % c.modulus, rdf.Literal(strconv.Itoa(i), rdf.XSDInteger)
	})
}

// send answers a request with one triple for each i below size.
func (c counting) send(request members.Request, out members.Sink, triple func(i int) (subject int, object rdf.Term)) error {
	subjectVar, row := request.Pattern.(*algebra.BGP).Patterns[0].Subject.Value(), make([]rdf.Term, len(request.Vars))
	for i := range c.size {
		subject, object := triple(i)
		for column, name := range request.Vars {
			if row[column] = object; name == subjectVar {
				row[column] = rdf.IRI(ns + strconv.Itoa(subject))
			}
		}
		if err := out.Row(row); err != nil {
			return err
		}
	}
	return nil
}

func TestSpillingChangesNoAnswer(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	run := func(maxMemory int64, query string) (rows []string, err error) {
		engine, err := fedquery.Open(fedquery.Options{Prefixes: prefixes, MaxMemory: maxMemory, Custom: map[string]members.Member{
			ns + "a": counting{24_000, 7919, 20_011}, ns + "b": counting{20_000, 104_729, 15_013},
		}})
		if err != nil {
			t.Fatal(err)
		}
		result, err := engine.Query(t.Context(), query, fedquery.WithKeepOrder())
		if err != nil {
			t.Fatal(err)
		}
		for row, err := range result.Rows() {
			if err != nil {
				return nil, err
			}
			rows = append(rows, fmt.Sprint(row.Terms()))
		}
		return rows, nil
	}
	const a, b = " SERVICE :a { ?s :p ?x } ", " SERVICE :b { ?s :p ?y } "
	for query, ordered := range map[string]bool{
		"SELECT * {" + a + "} ORDER BY DESC(STR(?s))":                                  true,
		"SELECT * {" + a + "} ORDER BY ?s ?x OFFSET 9000 LIMIT 10":                     true,
		"SELECT DISTINCT ?s {" + a + "} ORDER BY DESC(?x)":                             true,
		"SELECT ?s (SUM(?x) AS ?n) (GROUP_CONCAT(?x) AS ?all) {" + a + "} GROUP BY ?s": false,
		"SELECT * {" + a + b + "}":                                                     false,
		"SELECT * {" + a + "OPTIONAL {" + b + "FILTER(?y > ?x) } }":                    false,
		"SELECT * {" + a + "MINUS {" + b + "} }":                                       false,
		"SELECT * {" + a + "FILTER EXISTS {" + b + "} }":                               false,
		"SELECT * { {" + a + "} UNION { BIND(1 AS ?x) }" + b + "}":                     false,
		"SELECT * { SERVICE SILENT :a { ?s :p ?x } }":                                  true,
	} {
		want, err := run(0, query)
		if err != nil || len(want) == 0 {
			t.Fatalf("%s: %d rows, %v", query, len(want), err)
		}
		got, err := run(1<<20, query)
		if !ordered {
			slices.Sort(want)
			slices.Sort(got)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %d rows and %v, want %d rows", query, len(got), err, len(want))
		}
		// Without a place for temporary files the query fails, which shows that it did spill.
		t.Setenv("TMPDIR", scratch+"/missing")
		if _, err := run(1<<20, query); err == nil {
			t.Errorf("%s did not spill", query)
		}
		t.Setenv("TMPDIR", scratch)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("files are left: %v", left)
	}
}

// labelled is a member that gives each of size/2 labels to two subjects, far apart. A language or datatype serves only
// a few labels, so that the collector frees it between the two.
type labelled struct{ counting }

func (l labelled) Evaluate(_ context.Context, request members.Request, out members.Sink) error {
	return l.send(request, out, func(i int) (int, rdf.Term) {
		if i%4000 == 0 {
			runtime.GC()
		}
		n := i % (l.size / 2)
		if n%2 == 0 {
			return i, rdf.Literal(strconv.Itoa(n), fmt.Sprint(ns, n/100))
		}
		return i, rdf.LangString(strconv.Itoa(n), fmt.Sprint("x-l", n/100))
	})
}

func TestSpilledKeysMeetWhateverTheirLanguageOrDatatype(t *testing.T) {
	member := labelled{counting{size: 40_000}}
	engine, err := fedquery.Open(fedquery.Options{
		Prefixes: prefixes, MaxMemory: 1 << 20, Custom: map[string]members.Member{ns + "a": member, ns + "b": member},
	})
	if err != nil {
		t.Fatal(err)
	}
	const a, b = " SERVICE :a { ?s :p ?label } ", " SERVICE :b { ?t :p ?label } "
	for query, want := range map[string]int{
		"SELECT DISTINCT ?label {" + a + "}":                         20_000,
		"SELECT ?label (COUNT(*) AS ?n) {" + a + "} GROUP BY ?label": 20_000,
		"SELECT * {" + a + b + "}":                                   80_000,
	} {
		result, err := engine.Query(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		got := 0
		for _, err := range result.Rows() {
			if got++; err != nil {
				t.Fatal(err)
			}
		}
		if got != want {
			t.Errorf("%s: %d rows, want %d", query, got, want)
		}
	}
}
