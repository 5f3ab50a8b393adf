//go:build interop

package testbed

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	endpoint "github.com/fedquery/fedquery/members/sparql"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// These tests make offers to the SPARQL member, finish its inexact answers as a planner must, and compare them with the
// engine's own evaluation of the same data.

// columnValues lists the values of each predicate. No two values of one predicate are equal as numbers.
var columnValues = map[string]string{
	"int":    `0|1|2|7|-3|100|41`,
	"big":    `9223372036854775807|9223372036854775806|-9223372036854775000|5000000000|3|"9"^^xsd:int|"12"^^xsd:long`,
	"number": `2|2.5|-0.25|8.0|1234567.5e0|0.125e0|"1.5"^^xsd:float|"5"^^xsd:int|"11"^^xsd:nonNegativeInteger`,
	"str":    `""|"a"|"a b"|"B"|"MUC"|"Zürich"|"über"|"中"|"more than twenty characters, b"|"more than twenty characters, a"`,
	"lang":   `"a"@en|"a"@de|"a b"@de|"Wien"@de|"Zürich"@de|"Ā"@en|"é"@en|"z"@en|"Colour"@en-GB`,
	"iri":    `:z|:a|:B|:s10|:s9|:é`,
	"when": `"2020-01-01"^^xsd:date|"2019-12-31"^^xsd:date|"2020-01-01T10:00:00Z"^^xsd:dateTime|` +
		`"2020-01-01T10:00:00.500Z"^^xsd:dateTime|"2020-01-01T09:30:00"^^xsd:dateTime|"2020-01-01T10:30:00"^^xsd:dateTime|` +
		`"2020-01-01T11:15:00+02:00"^^xsd:dateTime|"2020-01-01T06:45:00-04:00"^^xsd:dateTime`,
	"mix": `2|-7|2.5|100|3.5e0|"M"|"7"|"a"@en|:s0|true|false|"2020-01-01"^^xsd:date|"x"^^:type|"1999"^^xsd:gYear`,
}

// blends are the values of which each is put among plain numbers. The first is one of those.
func blends() []string {
	const edges = `"INF"^^xsd:double|"-INF"^^xsd:double|0|1|1.0e0|0.0`
	return strings.Split(columnValues["mix"]+"|"+columnValues["number"]+"|"+edges, "|")
}

const manyRows = 3000

func offerData() string {
	var text strings.Builder
	text.WriteString("@prefix : <x:> . @prefix xsd: <" + rdf.XSDNamespace + "> .\n")
	random := rand.New(rand.NewPCG(1, 0))
	for _, predicate := range columnNames() {
		values := strings.Split(columnValues[predicate], "|")
		for i := range 24 {
			if i%8 != 7 {
				fmt.Fprintf(&text, ":s%d :%s %s .\n", i, predicate, values[(i*5+random.IntN(2))%len(values)])
			}
		}
	}
	for i := range 24 {
		fmt.Fprintf(&text, ":s%d :in :g%d ; :code \"c%d\" ; :level %d ; :name \"n%d\"@en-GB .\n", i, i%5, i%4, i%3, i%4)
	}
	for i, value := range blends() {
		fmt.Fprintf(&text, ":numbers%d :blend 10, 20, 30, -1, -2, %s .\n", i, value)
	}
	for i := range manyRows {
		fmt.Fprintf(&text, ":r%d :dist %d ; :from :g%d .\n", i, i*7919%9001, i%5)
	}
	for i := range 300 {
		value := random.NormFloat64() * math.Pow(10, float64(random.IntN(60)-30))
		fmt.Fprintf(&text, ":d%d :measure %d, %s .\n", i, i, strconv.FormatFloat(value, 'e', -1, 64))
	}
	text.WriteString(`:d0 :measure 1.7976931348623157e308, 0.1e0, "1.2345678"^^xsd:float .` + "\n")
	return text.String()
}

func columnNames() (names []string) {
	for name := range columnValues {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func fusekiWith(t *testing.T, name, turtle string) string {
	return must(bed.launch(&Server{
		Name: name, Path: "/data/sparql", Install: Fuseki.Install,
		Start: func(ctx context.Context, l *Launch) error {
			if err := l.WriteFile("data.ttl", turtle); err != nil {
				return err
			}
			err := l.Spawn("java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", l.Installed,
				"org.apache.jena.fuseki.main.cmds.FusekiMainCmd", "--localhost", "--port", l.Port, "--file", "data.ttl", "/data")
			if err != nil {
				return err
			}
			return l.AwaitHTTP(ctx, "?query=ASK%7B%7D")
		},
	}))(t)
}

// loadedStore is an endpoint, and the data that it holds.
type loadedStore struct {
	address string
	data    *graph.Dataset
}

func (s loadedStore) member(t *testing.T) *endpoint.Member {
	client := access.New("x:store", federation.Access{}, s.address)
	t.Cleanup(func() { client.Close() })
	return endpoint.New(federation.Member{Protocol: federation.SPARQL, Address: s.address}, client)
}

type collectedRows [][]rdf.Term

func (r *collectedRows) Row(terms []rdf.Term) error { *r = append(*r, slices.Clone(terms)); return nil }
func (*collectedRows) EndResponse() error           { return nil }

// patternOf returns the pattern of a query, without its projection.
func patternOf(t *testing.T, pattern string) algebra.Op {
	options := sparql.Options{Prefixes: map[string]string{"": "x:", "xsd": rdf.XSDNamespace}}
	return must(sparql.Parse("SELECT * {"+pattern+"}", options))(t).Pattern.(*algebra.Project).Input
}

// local evaluates a pattern in the engine. It writes numbers by kind and value, since stores respell them.
func (s loadedStore) local(t *testing.T, pattern algebra.Op, vars ...string) (rows []string) {
	t.Helper()
	query := &algebra.Query{Pattern: &algebra.Project{Input: pattern, Vars: vars}}
	_, found, err := standin.Evaluate(t.Context(), query, s.data)
	for _, row := range must(found, err)(t) {
		text := ""
		for _, term := range row {
			text += byValue(term) + " "
		}
		rows = append(rows, text)
	}
	slices.Sort(rows)
	return rows
}

func byValue(term rdf.Term) string {
	switch term.Datatype() {
	case rdf.XSDBoolean:
		return fmt.Sprint(term.Value() == "true" || term.Value() == "1")
	case rdf.XSDDecimal, rdf.XSDDouble, rdf.XSDNamespace + "float":
		value, _ := strconv.ParseFloat(term.Value(), 64)
		return fmt.Sprint(value, "^^", term.Datatype())
	}
	return term.String()
}

// askMember evaluates a request at a member, and returns the reply as a pattern.
func askMember(t *testing.T, m *endpoint.Member, request members.Request) *algebra.Values {
	t.Helper()
	var rows collectedRows
	notes := &journal.Journal{}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if err := m.Evaluate(journal.With(ctx, notes), request, &rows); err != nil || len(notes.Warnings()) > 0 {
		t.Errorf("%s\n%v %q", sparql.PrintPattern(request.Pattern, nil), err, notes.Warnings())
	}
	return &algebra.Values{Vars: request.Vars, Rows: rows}
}

func wantSameRows(t *testing.T, request members.Request, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s with keys %v\ngot  %.900q\nwant %.900q", sparql.PrintPattern(request.Pattern, nil), request.Keys,
			strings.Join(got, "| "), strings.Join(want, "| "))
	}
}

func TestOffersToRealStores(t *testing.T) {
	turtle := offerData()
	var triples []rdf.Triple
	must(0, syntax.Read(strings.NewReader(turtle), syntax.Turtle, syntax.Options{}, func(q rdf.Quad) error {
		triples = append(triples, q.Triple)
		return nil
	}))(t)
	data := &graph.Dataset{Default: graph.Of(triples...)}
	for name, address := range map[string]func(*testing.T) string{
		"virtuoso": func(t *testing.T) string {
			return "http://" + virtuosoWith(t, "virtuoso-offers", turtle) + "/sparql?default-graph-uri=x:graph"
		},
		"fuseki": func(t *testing.T) string { return "http://" + fusekiWith(t, "fuseki-offers", turtle) + "/data/sparql" },
	} {
		t.Run(name, func(t *testing.T) {
			s := loadedStore{address(t), data}
			t.Run("groups", func(t *testing.T) { s.testGroups(t, name == "virtuoso") })
			t.Run("top-k", s.testTopK)
			t.Run("top-k among numbers", s.testTopKAmongNumbers)
			t.Run("rows received", s.testRowsReceived)
			t.Run("doubles", s.testDoubles)
			t.Run("tags", s.testTags)
			t.Run("estimate", s.testEstimate)
		})
	}
}

// randomInput binds ?v and ?w, perhaps optionally, and those of ?g, ?code, ?level and ?name that are needed.
func randomInput(t *testing.T, random *rand.Rand, names []string, needed algebra.Vars) algebra.Op {
	column := func(v string) string {
		triple := "?s :" + names[random.IntN(len(names))] + " ?" + v + " . "
		other := "?s :" + names[random.IntN(len(names))] + " ?" + v + " . "
		return []string{triple, triple, "OPTIONAL { " + triple + "} ", "{ " + triple + "} UNION { " + other + "} "}[random.IntN(4)]
	}
	last := []string{"", "", "", "FILTER(?level > 0)", "FILTER(?g = :g1)", "FILTER(?level > 9)", "?s :none ?x"}[random.IntN(7)]
	pattern := ""
	for _, pair := range [][2]string{{"in", "g"}, {"code", "code"}, {"level", "level"}, {"name", "name"}} {
		isLast := pair[1] == "name" && pattern == ""
		if isLast || needed.Has(pair[1]) || strings.Contains(last, "?"+pair[1]) || random.IntN(4) == 0 {
			pattern += "?s :" + pair[0] + " ?" + pair[1] + " . "
		}
	}
	pattern += column("v")
	if needed.Has("w") || random.IntN(4) == 0 {
		pattern += column("w")
	}
	return patternOf(t, pattern+last)
}

func (s loadedStore) testGroups(t *testing.T, isVirtuoso bool) {
	m := s.member(t)
	must(0, m.Learn(t.Context()))(t)
	support := members.Exact
	if isVirtuoso {
		support = members.Inexact
	}
	keys := map[string][]rdf.Term{
		"g":     {rdf.IRI("x:g1"), rdf.IRI("x:g3"), rdf.IRI("x:absent")},
		"code":  {rdf.String("c1"), rdf.String("c2")},
		"level": {rdf.Literal("1", rdf.XSDInteger), rdf.Literal("2", rdf.XSDInteger)},
		"name":  {rdf.LangString("n1", "en-GB"), rdf.LangString("n2", "en-GB")},
	}
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 0))
		group := &algebra.Group{}
		group.Keys = [][]string{nil, {"g"}, {"g"}, {"code"}, {"level"}, {"name"}, {"g", "level"}, {"name", "g"}}[random.IntN(8)]
		merge := &algebra.Group{Keys: group.Keys}
		for i := range 1 + random.IntN(3) {
			a := algebra.Aggregate{Var: fmt.Sprint("a", i), Name: []string{"SUM", "MIN", "MAX", "COUNT"}[random.IntN(4)]}
			if a.Name != "COUNT" || random.IntN(2) == 0 {
				a.Args = []algebra.Expr{algebra.Var([]string{"v", "v", "w"}[random.IntN(3)])}
			}
			group.Aggregates = append(group.Aggregates, a)
			merge.Aggregates = append(merge.Aggregates, algebra.Aggregate{
				Var: "m" + a.Var, Name: strings.Replace(a.Name, "COUNT", "SUM", 1), Args: []algebra.Expr{algebra.Var(a.Var)},
			})
		}
		names, needed := columnNames(), algebra.Vars(group.Keys)
		if !isVirtuoso {
			// The standard leaves the order of unlike literals open, and Fuseki's is not the engine's.
			names = []string{"iri", []string{"int", "str"}[random.IntN(2)]}
		}
		for _, e := range algebra.Exprs(group) {
			needed = needed.With(algebra.ExprVars(e)...)
		}
		group.Input = randomInput(t, random, names, needed)
		offered := m.Offer(group)
		if offered != support && offered != members.Exact {
			t.Fatalf("%s: the offer is %d", sparql.PrintPattern(group, nil), offered)
		}
		request, whole := members.Request{Pattern: group, Vars: algebra.Possible(group)}, algebra.Op(group)
		if len(group.Keys) > 0 && random.IntN(2) == 0 {
			request.KeyVars = group.Keys
			for i := range 1 + random.IntN(2) {
				var key []rdf.Term
				for _, name := range group.Keys {
					key = append(key, keys[name][i])
				}
				request.Keys = append(request.Keys, key)
			}
			whole = algebra.JoinOf(&algebra.Values{Vars: request.KeyVars, Rows: request.Keys}, group)
		}
		reply := askMember(t, m, request)
		got := s.local(t, reply, request.Vars...)
		if offered == members.Inexact {
			merge.Input = reply
			got = s.local(t, merge, algebra.Possible(merge)...)
		}
		wantSameRows(t, request, got, s.local(t, whole, request.Vars...))
	}
}

func (s loadedStore) testTopK(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		sorted := [][]string{{"v"}, {"v"}, {"v", "w"}, {"level", "v"}, {"v", "s"}}[random.IntN(5)]
		order := &algebra.OrderBy{Input: randomInput(t, random, columnNames(), algebra.Vars(sorted).With("g"))}
		for _, name := range sorted {
			order.Keys = append(order.Keys, algebra.OrderKey{Expr: algebra.Var(name), Descending: random.IntN(2) == 0})
		}
		if random.IntN(4) == 0 {
			order.Input = &algebra.Distinct{Input: &algebra.Project{Input: order.Input, Vars: algebra.Vars(sorted).With("g")}}
		}
		top := &algebra.Slice{Input: order, Limit: 1 + random.Int64N(12)}
		m := s.member(t) // It has not learned what the store is.
		if offered := m.Offer(top); offered != members.Inexact {
			t.Fatalf("%s: the offer is %d", sparql.PrintPattern(top, nil), offered)
		}
		request := members.Request{Pattern: top, Vars: algebra.Vars(sorted).With("g")}
		for range 2 {
			again := &algebra.Slice{Input: &algebra.OrderBy{Input: askMember(t, m, request), Keys: order.Keys}, Limit: top.Limit}
			wantSameRows(t, request, s.local(t, again, sorted...), s.local(t, top, sorted...))
			order.Keys[0].Descending = !order.Keys[0].Descending
		}
	}
}

// Numbers are asked for apart from the rest, so each kind of value must come in one of the two branches.
func (s loadedStore) testTopKAmongNumbers(t *testing.T) {
	var inputs []string
	for i := range blends() {
		inputs = append(inputs, fmt.Sprintf(":numbers%d :blend ?v . ?r :dist 0", i))
	}
	for _, column := range columnNames() {
		inputs = append(inputs, "?s :"+column+" ?v", "?s :"+column+" ?v ; :level ?l")
	}
	for _, input := range inputs {
		for _, limit := range []int64{2, 9, 1000} {
			for _, descending := range []bool{false, true} {
				keys := []algebra.OrderKey{{Expr: algebra.Var("v"), Descending: descending}}
				top := &algebra.Slice{Input: &algebra.OrderBy{Input: patternOf(t, input), Keys: keys}, Limit: limit}
				request := members.Request{Pattern: top, Vars: []string{"v"}}
				again := &algebra.Slice{Input: &algebra.OrderBy{Input: askMember(t, s.member(t), request), Keys: keys}, Limit: limit}
				wantSameRows(t, request, s.local(t, again, "v"), s.local(t, top, "v"))
			}
		}
	}
}

func (s loadedStore) testRowsReceived(t *testing.T) {
	m, routes, dist := s.member(t), patternOf(t, "?r :from ?g ; :dist ?v"), []algebra.Expr{algebra.Var("v")}
	must(0, m.Learn(t.Context()))(t)
	for want, pattern := range map[int]algebra.Op{
		5: &algebra.Group{Input: routes, Keys: []string{"g"}, Aggregates: []algebra.Aggregate{
			{Var: "sum", Name: "SUM", Args: dist}, {Var: "min", Name: "MIN", Args: dist}, {Var: "n", Name: "COUNT"},
		}},
		10: &algebra.Slice{Limit: 10, Input: &algebra.OrderBy{Input: routes, Keys: []algebra.OrderKey{{Expr: dist[0], Descending: true}}}},
	} {
		request := members.Request{Pattern: pattern, Vars: algebra.Possible(pattern)}
		reply := askMember(t, m, request)
		if len(reply.Rows) != want {
			t.Errorf("%s: received %d rows, want %d", sparql.PrintPattern(pattern, nil), len(reply.Rows), want)
		}
		wantSameRows(t, request, s.local(t, reply, request.Vars...), s.local(t, pattern, request.Vars...))
	}
}

// Integers and doubles alternate, so the first double comes after rows have gone out.
func (s loadedStore) testDoubles(t *testing.T) {
	for _, pattern := range []string{
		`?s :measure ?v`,
		`{ SELECT DISTINCT ?v { ?s :measure ?v } }`,
		`?s :level ?l OPTIONAL { ?s :number ?v }`,
		`{ ?s :int ?v } UNION { ?s :measure ?w }`,
		`{ SELECT ?v (COUNT(*) AS ?n) { ?s :measure ?v } GROUP BY ?v }`,
		`?s :mix ?v ; :number ?w`,
	} {
		request := members.Request{Pattern: patternOf(t, pattern)}
		request.Vars = algebra.Possible(request.Pattern)
		wantSameRows(t, request, s.local(t, askMember(t, s.member(t), request), request.Vars...), s.local(t, request.Pattern, request.Vars...))
	}
}

func (s loadedStore) testTags(t *testing.T) {
	for _, pattern := range []string{
		`?s :lang "Colour"@en-gb ; :level ?l`,
		`?s :level ?l OPTIONAL { ?s :name "n1"@en-GB ; :code ?c }`,
		`?s :level ?l . :s1 :name "n1"@en-GB`,
		`?s :name ?n FILTER(?n = "n1"@en-GB)`,
		`?s :name ?n FILTER(?n != "n1"@en-GB)`,
		`?s :lang ?n FILTER(LANG(?n) = "en-gb")`,
	} {
		request := members.Request{Pattern: patternOf(t, pattern)}
		request.Vars = algebra.Possible(request.Pattern)
		want := s.local(t, request.Pattern, request.Vars...)
		if len(want) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		wantSameRows(t, request, s.local(t, askMember(t, s.member(t), request), request.Vars...), want)
	}
}

func (s loadedStore) testEstimate(t *testing.T) {
	m := s.member(t)
	got := must(m.Estimate(t.Context(), members.Request{Pattern: patternOf(t, "?r :from ?g ; :dist ?v"), Vars: []string{"g", "r"}}))(t)
	if got.Rows != manyRows || got.Columns == nil || got.Columns.Distinct["g"] != 5 || got.Columns.Distinct["r"] != manyRows {
		t.Errorf("got %+v with %+v", got, got.Columns)
	}
	if m.Dialect() == "" {
		t.Error("the probe did not show the dialect")
	}
}
