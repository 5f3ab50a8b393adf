package sparql_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/membertest"
	member "github.com/fedquery/fedquery/members/sparql"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/results"
)

var prefixes = map[string]string{"": "a:", "xsd": rdf.XSDNamespace}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func triples(turtle string) (all []rdf.Triple) {
	must(0, syntax.Read(strings.NewReader("PREFIX : <a:> "+turtle), syntax.Turtle, syntax.Options{Lenient: true}, func(q rdf.Quad) error {
		all = append(all, q.Triple)
		return nil
	}))
	return all
}

func dataset(turtle string) *graph.Dataset {
	return &graph.Dataset{Default: graph.Of(triples(turtle)...)}
}

func numbers(n int) (turtle string) {
	for i := range n {
		turtle += fmt.Sprintf(":s%d :p %d . ", i%2, i)
	}
	return turtle
}

// endpoint is a member and the requests that its server got, each as its method and its query on one line.
type endpoint struct {
	*member.Member
	journal  journal.Journal
	mu       sync.Mutex
	requests []string
}

func serve(t *testing.T, settings federation.Member, handler http.Handler) *endpoint {
	e := &endpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		e.requests = append(e.requests, r.Method+" "+strings.Join(strings.Fields(standin.QueryText(r)), " "))
		e.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	settings.Address, settings.Access.BackoffStart = server.URL, time.Millisecond
	e.Member = member.New(settings, access.New("a:member", settings.Access, server.URL))
	return e
}

func over(t *testing.T, turtle string) *endpoint {
	return serve(t, federation.Member{}, standin.SPARQL(dataset(turtle)))
}

type rows []string

func (r *rows) Row(terms []rdf.Term) error {
	*r = append(*r, sparql.PrintPattern(&algebra.Values{Vars: []string{"x"}, Rows: [][]rdf.Term{terms}}, prefixes))
	(*r)[len(*r)-1] = strings.TrimSuffix(strings.TrimPrefix((*r)[len(*r)-1], "VALUES ?x { "), " }")
	return nil
}
func (*rows) EndResponse() error { return nil }

// request asks for what a query selects. Keys are for one variable, and are written as in a query.
func request(query, keyVar string, keys ...string) members.Request {
	pattern := must(sparql.Parse(query, sparql.Options{Prefixes: prefixes})).Pattern
	r := members.Request{Pattern: pattern, Vars: algebra.Possible(pattern), KeyVars: strings.Fields(keyVar)}
	for _, key := range keys {
		r.Keys = append(r.Keys, []rdf.Term{must(sparql.ParseTerm(key, prefixes))})
	}
	return r
}

func (e *endpoint) ask(r members.Request) (string, error) {
	var got rows
	err := e.Evaluate(journal.With(context.Background(), &e.journal), r, &got)
	return strings.Join(got, ", "), err
}

func (e *endpoint) want(t *testing.T, r members.Request, want string) {
	t.Helper()
	if got, err := e.ask(r); err != nil || got != want {
		t.Errorf("got %q, %v; want %q\n%s", got, err, want, strings.Join(e.requests, "\n"))
	}
}

func (e *endpoint) wantFailure(t *testing.T, r members.Request, want string) {
	t.Helper()
	if got, err := e.ask(r); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %q, %v; want an error with %q", got, err, want)
	}
}

func reply(w http.ResponseWriter, vars []string, rows [][]rdf.Term) {
	w.Header().Set("Content-Type", results.JSON.MediaType())
	out := results.NewWriter(w, results.JSON, vars, nil)
	for _, row := range rows {
		must(0, out.Row(row))
	}
	_ = out.Close() // The member may have hung up.
}

// canned replies with the rows of a VALUES block, whatever it is asked.
func canned(values string) http.HandlerFunc {
	table := must(sparql.Parse("ASK { VALUES "+values+" }", sparql.Options{Prefixes: prefixes})).Pattern.(*algebra.Values)
	return func(w http.ResponseWriter, _ *http.Request) { reply(w, table.Vars, table.Rows) }
}

// capped cuts replies, and refuses to sort past its cap, as Virtuoso does.
func capped(limit int, data func(query string) *graph.Dataset) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text := standin.QueryText(r)
		query := must(sparql.Parse(text, sparql.Options{}))
		if slice, ok := query.Pattern.(*algebra.Slice); ok && slice.Offset+slice.Limit > int64(limit) &&
			regexp.MustCompile(`ORDER BY[^}]*$`).MatchString(text) {
			http.Error(w, "Virtuoso 22023 Error SR353: too many rows to sort", http.StatusInternalServerError)
			return
		}
		vars, rows, _ := standin.Evaluate(r.Context(), query, data(text))
		if len(rows) >= limit {
			rows = rows[:limit]
			w.Header().Set("X-SPARQL-MaxRows", fmt.Sprint(limit))
		}
		reply(w, vars, rows)
	}
}

func always(turtle string) func(string) *graph.Dataset {
	data := dataset(turtle)
	return func(string) *graph.Dataset { return data }
}

func TestContract(t *testing.T) {
	const turtle = `:a :knows :b, :c ; :name "A", "Ä"@de ; :age 5 . :b :knows :c, :b ; :name "B" ; :age 05, 5.0 . :c :name "A" ; :ok true .`
	for name, handler := range map[string]http.Handler{"whole": standin.SPARQL(dataset(turtle)), "capped": capped(7, always(turtle))} {
		t.Run(name, func(t *testing.T) {
			membertest.Run(t, func(t *testing.T) membertest.Fixture {
				return membertest.Fixture{Member: serve(t, federation.Member{}, handler).Member, View: triples(turtle), Rounds: 3}
			})
		})
	}
}

func TestAccepts(t *testing.T) {
	for pattern, want := range map[string]bool{
		`?s :p+ ?o FILTER(:unknown(?o)) SERVICE :far { ?o :q ?z }`:                                  true,
		`?s :p ?o UNFOLD(?o AS ?x)`:                                                                 false,
		`{ SELECT (FOLD(?o) AS ?l) { ?s :p ?o } }`:                                                  false,
		`?s :p ?o SERVICE :api PARAMS(?o AS "o") { ?a :q ?b }`:                                      false,
		`?s :p ?o FILTER EXISTS { FILTER(<http://w3id.org/awslabs/neptune/SPARQL-CDTs/size>(?o)) }`: false,
	} {
		if got := over(t, "").Accepts(request("SELECT * { "+pattern+" }", "").Pattern); got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
}

func TestWhereKeysGo(t *testing.T) {
	for query, want := range map[string]string{
		`SELECT DISTINCT ?s { ?s :p ?o OPTIONAL { ?o :q ?z } FILTER(?o) }`: `SELECT DISTINCT ?s WHERE { VALUES ?s { } ?s <a:p> ?o . OPTIONAL`,
		`SELECT ?s { ?s :p ?o } LIMIT 1`:                                   `SELECT ?s WHERE { VALUES ?s { } { SELECT ?s WHERE { ?s <a:p> ?o . } LIMIT 1 } }`,
		`SELECT ?s { ?s :p ?o } GROUP BY ?s`:                               `SELECT ?s WHERE { VALUES ?s { } ?s <a:p> ?o . } GROUP BY ?s`,
		`SELECT ?s { ?a :p ?o OPTIONAL { ?o :q ?s } ?s :r 1 }`:             `SELECT ?s WHERE { VALUES ?s { } { ?a <a:p> ?o . OPTIONAL`,
	} {
		got := strings.Join(strings.Fields(must(over(t, "").Explain(t.Context(), request(query, "s")))), " ")
		if !strings.HasPrefix(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestLabelServiceAndDataset(t *testing.T) {
	e := serve(t, federation.Member{}, canned(`(?s ?x ?xLabel) { (:a :b "B") }`))
	r := request(`SELECT * { ?s :p ?x SERVICE <http://wikiba.se/ontology#label> { :a :b "en" } }`, "s", ":a")
	r.Pattern, r.Vars = r.Pattern.(*algebra.Project).Input, []string{"s", "xLabel"}
	r.Dataset = &algebra.Dataset{Default: []string{"a:g"}}
	e.want(t, r, `:a "B"`)
	if want := "GET SELECT ?s ?xLabel ?x FROM <a:g> WHERE { VALUES ?s { <a:a> } ?s <a:p> ?x . SERVICE"; !strings.HasPrefix(e.requests[0], want) {
		t.Errorf("sent %s", e.requests[0])
	}
}

// A literal key for a subject or a predicate costs no request, unless a path or another branch can match it.
func TestPitfall10LiteralAsSubject(t *testing.T) {
	e := over(t, `:a :p "x" .`)
	e.want(t, request(`SELECT * { ?k :p ?o }`, "k", `"x"`), "")
	e.want(t, request(`SELECT * { ?s ?k ?o }`, "k", `"x"`), "")
	if len(e.requests) > 0 {
		t.Errorf("sent %v", e.requests)
	}
	e.want(t, request(`SELECT ?k { { ?k :p ?o } UNION { ?o :p ?k } }`, "k", `"x"`), `"x"`)
	e.want(t, request(`SELECT ?k { ?k ^:p+ ?o }`, "k", `"x"`), `"x"`)
}

// An IRI with a space and ">" is kept with a warning. As a key or a constant it is found by its text, and a string
// with the same text is not.
func TestPitfall16MalformedIRI(t *testing.T) {
	e := over(t, `:a :p <a:x\u0020\u003E> . :b :p "a:x >" . :c :p :fine .`)
	r := request(`SELECT ?s ?o { ?s :p ?o }`, "o", ":fine")
	r.Keys = append(r.Keys, []rdf.Term{rdf.IRI("a:x >")})
	e.want(t, r, ":c :fine, :a <urn:fedquery:unprintable:%3Ca%3Ax%5Cu0020%5Cu003E%3E>")
	constant := rdf.Triple{Subject: rdf.Variable("s"), Predicate: rdf.IRI("a:p"), Object: rdf.IRI("a:x >")}
	e.want(t, members.Request{Pattern: &algebra.BGP{Patterns: []rdf.Triple{constant}}, Vars: []string{"s"}}, ":a")
	if warnings := e.journal.Warnings(); len(warnings) != 1 || strings.Contains(strings.Join(e.requests, ""), "<a:x") {
		t.Errorf("warned %v, sent %v", warnings, e.requests)
	}
}

// xsd:int stays as it was sent, unless the member's option says otherwise.
func TestPitfall17IntegerTypes(t *testing.T) {
	for normalize, want := range map[bool]string{false: `"5"^^xsd:int`, true: "5"} {
		serve(t, federation.Member{NormalizeIntegers: normalize}, canned(`?o { "5"^^xsd:int }`)).want(t, request(`SELECT ?o { ?s :p ?o }`, ""), want)
	}
}

// A capped reply is split if it has keys and paged if not, for every size around the page boundaries.
func TestPitfall18CappedReply(t *testing.T) {
	for _, limit := range []int{1, 2, 4} {
		for n := range 12 {
			e := serve(t, federation.Member{Access: federation.Access{ParallelLimit: 1 + n%3}}, capped(limit, always(numbers(n))))
			got, err := e.ask(request(`SELECT ?s { ?s :p ?o }`, ""))
			if err != nil || strings.Count(got, ":s0") != (n+1)/2 || strings.Count(got, ":s1") != n/2 {
				t.Errorf("%d rows capped at %d: got %s, %v", n, limit, got, err)
			}
		}
	}
	e := serve(t, federation.Member{}, capped(3, always(numbers(10))))
	if got, err := e.ask(request(`SELECT * { ?s :p ?o }`, "s", ":s0", ":s1")); got != "" || !errors.Is(err, members.ErrTooManyKeys) {
		t.Errorf("got %s, %v", got, err)
	}
	e.want(t, request(`SELECT * { ?s :p ?o }`, "s", ":s1"), ":s1 1, :s1 3, :s1 5, :s1 7, :s1 9")
	e.wantFailure(t, request(`SELECT * { ?s :p ?o FILTER(RAND() < 2) }`, ""), "RAND")
}

// Pages of data that changes between requests are not passed off as one answer.
func TestPitfall18ShiftingPages(t *testing.T) {
	e := serve(t, federation.Member{}, capped(3, func(query string) *graph.Dataset {
		if strings.Contains(query, "OFFSET") {
			return dataset(numbers(8) + ":s0 :p -1 .")
		}
		return dataset(numbers(8))
	}))
	e.wantFailure(t, request(`SELECT ?o { ?s :p ?o }`, ""), "do not fit together")
}

// A sorted slice keeps its order and bounds where the endpoint will not sort that far.
func TestPitfall19SortedSlice(t *testing.T) {
	e := serve(t, federation.Member{}, capped(3, always(numbers(12))))
	e.want(t, request(`SELECT ?o { ?s :p ?o } ORDER BY DESC(?o) LIMIT 7 OFFSET 2`, ""), "9, 8, 7, 6, 5, 4, 3")
	e.want(t, request(`SELECT ?o { ?s :p ?o } ORDER BY DESC(?s) ?o LIMIT 2 OFFSET 5`, ""), "11, 0")
	e.want(t, request(`SELECT ?o { ?s :p ?o } ORDER BY ?o LIMIT 3`, ""), "0, 1, 2")
}

// Status 206 and the header X-SQL-State each mark an answer that was ended by a time limit.
func TestPitfall20PartialAnswer(t *testing.T) {
	for _, mark := range []func(http.ResponseWriter){
		func(w http.ResponseWriter) { w.WriteHeader(http.StatusPartialContent) },
		func(w http.ResponseWriter) { w.Header().Set("X-SQL-State", "S1TAT") },
	} {
		serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mark(w)
			canned(`?s { :a }`)(w, r)
		})).wantFailure(t, request(`SELECT ?s { ?s :p ?o }`, ""), "incomplete")
	}
}

// A reply that stops is asked for again only if it gave no row. Error text and web pages fail.
func TestPitfall21BrokenBody(t *testing.T) {
	const start, row = `{"results":{"bindings":[`, `{"s":{"type":"uri","value":"a:a"}}`
	r := request(`SELECT ?s { ?s :p ?o }`, "")
	first := func(mediaType, body string) *endpoint {
		bodies := []string{body, start + row + "]}}"}
		return serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			_, _ = io.WriteString(w, bodies[0])
			bodies = bodies[1:]
		}))
	}
	first("application/json", start).want(t, r, ":a")
	first("application/json", start+row).wantFailure(t, r, "cut short")
	first("application/json", start+row+" TimeoutException").wantFailure(t, r, "TimeoutException")
	first("text/html", "<p>Log in").wantFailure(t, r, "HTML page")
}

// Strings are sent without xsd:string, which some stores take for another term.
func TestPitfall28PlainStrings(t *testing.T) {
	e := over(t, `:a :p "AT" .`)
	e.want(t, request(`SELECT * { ?s :p ?o }`, "o", `"AT"^^xsd:string`), `:a "AT"`)
	if !strings.Contains(e.requests[0], `{ "AT" }`) {
		t.Errorf("sent %s", e.requests[0])
	}
}

// A refusal of several keys asks the engine for fewer. A refusal of one is final.
func TestPitfall29RefusedBatch(t *testing.T) {
	for _, status := range []int{400, 413, 414, 431} {
		e := serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		_, several := e.ask(request(`SELECT * { ?s :p ?o }`, "s", ":a", ":b"))
		_, one := e.ask(request(`SELECT * { ?s :p ?o }`, "s", ":a"))
		if !errors.Is(several, members.ErrTooManyKeys) || one == nil || errors.Is(one, members.ErrTooManyKeys) {
			t.Errorf("%d: got %v and %v", status, several, one)
		}
	}
}

// Keys come back as they were given however the store spells them, but a match from another type family is dropped.
func TestPitfall30RewrittenLiterals(t *testing.T) {
	e := serve(t, federation.Member{}, canned(`(?s ?o ?_key) { (:a "1"^^xsd:boolean 0) (:b 1 0) (:c "5"^^xsd:int 1) (:d 5.0 1) }`))
	e.want(t, request(`SELECT * { ?s :p ?o }`, "o", "true", "05"), ":a true, :c 05")
}

// A long query is posted, and so is a short one that GET could not carry. The member's setting overrides both.
func TestPitfall31LongQueries(t *testing.T) {
	for _, c := range []struct {
		method string
		length int
		want   []string
	}{{"", 1, []string{"GET"}}, {"", 500, []string{"GET", "POST"}}, {"", 3000, []string{"POST"}}, {"POST", 1, []string{"POST"}}, {"GET", 3000, []string{"GET"}}} {
		e := serve(t, federation.Member{Method: c.method}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if len(r.RequestURI) > 400 && c.method == "" {
				w.WriteHeader(http.StatusRequestURITooLong)
			}
			canned(`?s { :a }`)(w, r)
		}))
		e.want(t, request(`SELECT ?s { ?s :p "`+strings.Repeat("x", c.length)+`" }`, ""), ":a")
		if !slices.EqualFunc(e.requests, c.want, strings.HasPrefix) {
			t.Errorf("%v: sent %.10q", c, e.requests)
		}
	}
}

// A refused count is an error, which means unknown, and is not repeated.
func TestPitfall35RefusedProbe(t *testing.T) {
	r := request(`SELECT * { ?s :p ?o }`, "")
	if got, err := over(t, numbers(7)).Estimate(t.Context(), r); err != nil || got.Rows != 7 || got.AtLeast {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := serve(t, federation.Member{}, canned(`?_count { 10000 }`)).Estimate(t.Context(), r); err != nil || !got.AtLeast {
		t.Errorf("got %v, %v", got, err)
	}
	for _, status := range []int{406, 500} {
		e := serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		if _, err := e.Estimate(t.Context(), r); err == nil || len(e.requests) != 1 {
			t.Errorf("%d: got %v after %d requests", status, err, len(e.requests))
		}
	}
}

// Virtuoso refuses a path that starts from VALUES, and a literal that it cannot convert.
func TestKeysThatVirtuosoRefuses(t *testing.T) {
	store := standin.SPARQL(dataset(`:a :p :b . :b :p :c . :d :q "x"^^<` + rdf.XSDInteger + `>, "x" .`))
	e := serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch query := standin.QueryText(r); {
		case strings.Contains(query, "VALUES") && strings.Contains(query, ">+"):
			http.Error(w, "Virtuoso 37000 Error TR...: transitive start not given", http.StatusInternalServerError)
		case strings.Contains(query, `"x"^^`):
			http.Error(w, "Virtuoso 22005 Error SR341: Invalid integer value", http.StatusBadRequest)
		default:
			store.ServeHTTP(w, r)
		}
	}))
	e.want(t, request(`SELECT * { ?s :p+ ?o }`, "s", ":b"), ":b :c")
	e.want(t, request(`SELECT * { ?s :q ?o }`, "o", `"x"^^xsd:integer`), `:d "x"^^xsd:integer`)
}
