//go:build interop

package testbed

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	engine "github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/bolt"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

var (
	graphSeed   = flag.Uint64("graphs.seed", 1, "the seed of the queries that are generated for Neo4j and GraphQL")
	graphRounds = flag.Int("graphs.rounds", 1, "how many times the usual number of them to generate")
)

func boltMember(t *testing.T, description string) members.Member {
	descriptor := must(federation.Load(description))(t).Members[0]
	return must(bolt.New(descriptor, access.New(descriptor.ServiceIRIs[0], descriptor.Access, descriptor.Address)))(t)
}

func TestNeo4jPassesTheMemberSuite(t *testing.T) {
	for i, m := range sampleMappings() {
		t.Run(m.name, func(t *testing.T) {
			membertest.Run(t, func(t *testing.T) membertest.Fixture {
				member := boltMember(t, describeSample(t, "bolt://HOST", withPassword, m.configuration))
				return membertest.Fixture{Member: member, View: m.view(t), Rounds: *graphRounds, Seed: 10**graphSeed + uint64(i)}
			})
		})
	}
}

// A twin answers a query both at a member and over the member's materialised view.
type twin struct {
	engine  *engine.Engine
	service string
	view    []rdf.Triple
	dataset *graph.Dataset
}

func newTwin(t *testing.T, description string) *twin {
	w := &twin{engine: must(engine.Open(engine.Options{Descriptions: []string{description}, Prefixes: samplePrefixes()}))(t)}
	t.Cleanup(func() { _ = w.engine.Close() })
	w.service = w.engine.Members()[0].ServiceIRIs[0]
	must(w.engine.Materialize(t.Context(), w.service, func(quad rdf.Quad) error {
		w.view = append(w.view, quad.Triple)
		return nil
	}))(t)
	slices.SortStableFunc(w.view, func(a, b rdf.Triple) int {
		return strings.Compare(unlabelled(rdf.TripleTerm(a)), unlabelled(rdf.TripleTerm(b)))
	})
	w.dataset = &graph.Dataset{Default: graph.Of(w.view...)}
	return w
}

func unlabelled(terms ...rdf.Term) (line string) {
	for _, term := range terms {
		line += algebra.MapTerm(term, func(part rdf.Term) rdf.Term {
			if part.IsBlank() {
				return rdf.Blank("b")
			}
			return part
		}).String() + " "
	}
	return line
}

// local answers a query over the view. In it, @ stands for the start of the SERVICE clause.
func (w *twin) local(t *testing.T, query string) (vars []string, rows [][]rdf.Term) {
	t.Helper()
	parsed, err := sparql.Parse(strings.Replace(query, "@{", "{", 1), sparql.Options{Prefixes: w.engine.Prefixes()})
	if err == nil {
		vars, rows, err = standin.Evaluate(t.Context(), parsed, w.dataset)
	}
	if err != nil {
		t.Fatalf("%s\n%v", query, err)
	}
	return vars, rows
}

// agree checks that both ways give the same rows, and returns their number.
func (w *twin) agree(t *testing.T, query string) int {
	t.Helper()
	vars, rows := w.local(t, query)
	var got, want []string
	for _, row := range rows {
		want = append(want, unlabelled(row...))
	}
	for row, err := range must(w.engine.Query(t.Context(), strings.Replace(query, "@{", "SERVICE <"+w.service+"> {", 1)))(t).Rows() {
		if err != nil {
			t.Fatalf("%s\n%v", query, err)
		}
		terms := make([]rdf.Term, len(vars))
		for i, name := range vars {
			terms[i] = row.Get(name)
		}
		got = append(got, unlabelled(terms...))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("%s\ngives %d rows: %.2000s\nwant %d: %.2000s", query, len(got), strings.Join(got, "| "), len(want), strings.Join(want, "| "))
	}
	return len(want)
}

// generate compares random queries. Unlike those of membertest they reuse variables in any position, and so also take a
// label for a node or a reifier for a value.
func (w *twin) generate(t *testing.T, count int) {
	random := rand.New(rand.NewPCG(*graphSeed, 0))
	some := func() rdf.Triple { return w.view[random.IntN(len(w.view))] }
	variable := func() string { return "?" + string(rune('a'+random.IntN(4))) }
	var write func(term rdf.Term, constants int) string
	pattern := func(triple rdf.Triple) string {
		return write(triple.Subject, 2) + " " + write(triple.Predicate, 8) + " " + write(triple.Object, 3)
	}
	// Constants says how often in ten times a term stays itself.
	write = func(term rdf.Term, constants int) string {
		switch {
		case term.IsTriple() && constants < 10 && random.IntN(4) > 0:
			return "<<( " + pattern(term.Triple()) + " )>>"
		case term.IsTriple() || term.IsBlank() || random.IntN(10) >= constants:
			return variable()
		}
		return term.String()
	}
	for answered := 0; answered < count**graphRounds && !t.Failed(); {
		var where, values string
		for range 1 + random.IntN(3) {
			where += pattern(some()) + " . "
		}
		if _, rows := w.local(t, "SELECT * { "+where+"} LIMIT 1001"); len(rows) > 1000 || len(rows) == 0 && random.IntN(10) > 0 {
			continue
		}
		switch random.IntN(4) {
		case 0:
			where += fmt.Sprintf("FILTER(%s %s %s)", variable(), []string{"=", "!=", "<", ">="}[random.IntN(4)], write(some().Object, 10))
		case 1:
			for range 8 {
				if term := some().Terms()[random.IntN(3)]; !term.IsBlank() && !term.IsTriple() {
					values += term.String() + " "
				}
			}
			values = "VALUES " + variable() + " { " + values + "}"
		}
		columns := []string{"*", "*", "?a", "DISTINCT ?a ?b"}[random.IntN(4)]
		if w.agree(t, fmt.Sprintf("SELECT %s { %s @{ %s } }", columns, values, where)) > 0 {
			answered++
		}
	}
}

func TestNeo4jAgreesWithItsMaterialisedView(t *testing.T) {
	for _, m := range sampleMappings() {
		t.Run(m.name, func(t *testing.T) {
			newTwin(t, describeSample(t, "bolt://HOST", withPassword, m.configuration)).generate(t, 20)
		})
	}
}

func TestGraphQLAgreesWithItsMaterialisedView(t *testing.T) {
	newTwin(t, describe(t, "atlas.ttl")).generate(t, 20)
}

func keyedTwin(t *testing.T) *twin {
	return newTwin(t, describeSample(t, "bolt://HOST", withPassword, sampleMappings()[1].configuration))
}

// The label gives Neo4j an index to use, which must not change an answer either.
func TestNeo4jComparesEveryValueAsSPARQLDoes(t *testing.T) {
	w := keyedTwin(t)
	constants := []string{`01`, `1.0`, `"1"^^xsd:int`, `"1"^^xsd:boolean`, `"2.5"^^xsd:float`, `0`, `9007199254740992`, `"A"`, `"Ada"@en`,
		`"2020-02-29Z"^^xsd:date`, `"2020-02-28T23:00:00-01:00"^^xsd:dateTime`, `:Value`}
	for _, value := range sampleValues() {
		constants = append(constants, value.literals...)
	}
	slices.Sort(constants)
	constants = slices.Compact(constants)
	for _, constant := range constants {
		w.agree(t, `SELECT * { @{ ?n a :Value ; :v `+constant+` } }`)
		for _, test := range []string{"?v = %s", "?v != %s", "?v < %s", "?v > %s", "?v <= %s", "%s <= ?v", "STRSTARTS(?v, %s)",
			"!(?v < %s)"} {
			w.agree(t, `SELECT * { @{ ?n a :Value ; :v ?v FILTER(`+fmt.Sprintf(test, constant)+`) } }`)
		}
	}
	w.agree(t, `SELECT * { VALUES ?v { `+strings.Join(constants, " ")+` } @{ ?n a :Value ; :v ?v } }`)
	w.agree(t, `SELECT DISTINCT ?v { @{ ?n :v ?v } }`)
}

func TestNeo4jCountsEdgesAsRDFDoes(t *testing.T) {
	w := keyedTwin(t)
	const ada = "<http://example.org/person/ada>"
	for _, c := range []struct {
		name, where string
		rows        int
	}{
		{"parallel edges assert one triple", ada + ` :knows ?b`, 1},
		{"each has its reifier", `<< ` + ada + ` :knows ?b >> :since ?year`, 3},
		{"two patterns may match one edge", ada + ` :in ?place . ?other :in ?place`, 1},
		{"a loop may be walked twice", `?a :knows ?a . ?a :knows ?b . ?b :knows ?a`, 1},
		{"two reifiers may be one", `?r rdf:reifies <<( ` + ada + ` :knows ?b )>> . ?s rdf:reifies <<( ` + ada + ` :knows ?b )>>`, 9},
		{"every label counts", `<http://example.org/person/7> a ?class`, 2},
		{"a name may be an edge type and a property", `?a :knows ?b`, 6},
	} {
		if rows := w.agree(t, "SELECT * { @{ "+c.where+" } }"); rows != c.rows {
			t.Errorf("%s: %d rows, want %d", c.name, rows, c.rows)
		}
	}
}

func TestNeo4jKeepsQuotesBackticksAndBracesAsText(t *testing.T) {
	w, m := keyedTwin(t), sampleMappings()[1]
	for _, text := range []string{quotes, backslash} {
		name, value := m.label(text).String(), rdf.String(text).String()
		for _, query := range []string{
			`@{ ?n a ` + name + ` }`, `@{ ?n ` + name + ` ?o FILTER(isLiteral(?o)) }`, `@{ << ?a ` + name + ` ?b >> ` + name + ` ?o }`,
			`@{ ?n :v ` + value + ` }`, `@{ ?n :v ?v FILTER(CONTAINS(?v, ` + value + `)) }`, `VALUES ?v { ` + value + ` "x" } @{ ?n :v ?v }`,
		} {
			if rows := w.agree(t, "SELECT * { "+query+" }"); rows == 0 {
				t.Errorf("%s has no answer", query)
			}
		}
	}
	keyed := newTwin(t, describeSample(t, "bolt://HOST", withPassword, fmt.Sprintf(
		`fq:nodeKey [ fq:label %v ; fq:property %[1]v ; fq:prefix <urn:q:> ], [ fq:label %v ; fq:property %[2]v ; fq:prefix <urn:b:> ]`,
		rdf.String(quotes), rdf.String(backslash))))
	for _, node := range []string{"<urn:q:a%22b%27c%60d%7Be%7D%24f%29%20%2F%2F>", "<urn:b:1>"} {
		if rows := keyed.agree(t, "SELECT * { @{ "+node+" ?p ?o } }"); rows == 0 {
			t.Errorf("%s is not found by its key", node)
		}
	}
}
