package engine

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/members/webapi"
	"github.com/fedquery/fedquery/rdf"
)

func customerIRIs(count int) string {
	var iris strings.Builder
	for id := range count {
		fmt.Fprintf(&iris, ":c%d ", id+1)
	}
	return iris.String()
}

func TestRequestsOfFilledParameters(t *testing.T) {
	s := newShop(t, 700, 1400, 100)
	all := append([]string{"lookup", "lookupOf"}, shopFilters...)
	lookups := []string{"lookup", "lookupOf"}
	for _, c := range []struct {
		chosen         []string
		where          string
		rows, requests int
		asked          string
	}{
		{all, `{ VALUES ?c { ` + customerIRIs(644) + ` } ?c :name ?name }`, 644, 7, "ids=1,2,3,"},
		{all, `{ :c5 :name ?name }`, 1, 1, "/customers?ids=5&"},
		{all, `{ ?c :country "SE" ; :tag "t1" ; :name ?name }`, 34, 1, "country=SE&tag=t1"},
		{all, `{ ?c :id ?id ; :country ?k FILTER(?id IN (3, 4.0, 9999)) }`, 2, 1, "ids=3,4,9999"},
		{all, `{ ?o :status ?s ; :day ?d FILTER(?s IN ("open", "sent") && ?d > "2026-01-27"^^xsd:date) }`,
			50, 1, "status=open&status=sent&since=2026-01-27"},
		{all, `{ ?o :total ?t FILTER(?t <= 0) }`, 82, 1, "below=1&"},
		{all, `{ ?o :day "2026-01-28"^^xsd:date ; :customer ?c . ?c :name ?name OPTIONAL { ?c :email ?email } }`, 49, 2, "since="},
		{all, `{ ?c :name "Name 7" ; :country "AT" . ?o :customer ?c ; :total ?t }`, 2, 2, "customer_id=7&"},
		{all, `{ :c7 :address [ :city ?city ] ; :notes ?notes }`, 1, 2, "/customers/7"},
		{all, `{ :o1 :name ?name }`, 0, 0, ""},
		// A LIMIT ends the paging, whatever stands between.
		{all, `{ ?c a :Customer ; :name ?name OPTIONAL { ?c :email ?email } } LIMIT 150`, 150, 2, "page=2"},
		{all, `{ ?o :status ?s FILTER(?s = "paid") } LIMIT 10`, 10, 1, "status=paid"},
		{all, `{ ?o :customer ?c . ?c :name ?name } LIMIT 10`, 10, 2, ""},
		{all, `{ SERVICE :orders { ?o :total ?t FILTER(?t != 3) } } LIMIT 100`, 100, 2, ""},
		// Few keys are looked up, and many are found in the listing.
		{lookups, `{ VALUES ?c { ` + customerIRIs(3) + ` } ?c :name ?name }`, 3, 3, "/customers/3"},
		{lookups, `{ VALUES ?c { :c601 :c602 :c603 :c604 :c605 } ?c :name ?name }`, 5, 6, "/customers/605"},
		{lookups, `{ VALUES ?c { ` + customerIRIs(644) + ` } ?c :name ?name }`, 644, 7, "/customers?page=7"},
		{all, `{ ?c :country "SE" . ?o :customer ?c }`, 199, 15, "/orders?page=14"},
	} {
		o := s.describe(c.chosen...).run(t.Context(), "SELECT * "+c.where)
		asked := s.requests("shop")
		if o.err != nil || o.warnings != "" || len(o.rows) != c.rows || len(asked) != c.requests ||
			!strings.Contains(strings.Join(asked, " "), c.asked) {
			t.Errorf("%.150s\ngave %d rows, %v %s in %d requests: %.600s", c.where, len(o.rows), o.err, o.warnings, len(asked), fmt.Sprint(asked))
		}
	}
}

func TestRequiredParametersInTheUnion(t *testing.T) {
	s := newShop(t, 8, 16, 5).describe("lookup", "customer_id", "required")
	s.expect(`SELECT ?notes { ?c :country "SE" ; :notes ?notes }`, `"Notes 1"`, `"Notes 8"`)
	s.expect(`SELECT ?o ?notes { ?c :name "Name 3" . ?o :customer ?c ; :status "open" OPTIONAL { ?c :notes ?notes } }`)
	s.expect(`SELECT ?o { ?c :country "FI" OPTIONAL { ?o :customer ?c ; :total ?t FILTER(?t > 5) } }`, ":o11")
	s.expect(`SELECT ?notes { ?c :id ?id ; :notes ?notes FILTER(?id = 3) FILTER(?c = :c3) }`, `"Notes 3"`)
	s.expect(`SELECT ?notes { SERVICE :customer PARAMS("2" AS "id") { ?c :notes ?notes } }`, `"Notes 2"`)
	s.expect(`SELECT ?notes { VALUES ?id { 2 99 } SERVICE :customer { ?c :id ?id ; :notes ?notes } }`, `"Notes 2"`)

	s.describe("customer_id", "required", "status")
	s.expect(`SELECT ?o { SERVICE :orders PARAMS(6 AS "customer_id") { ?o :status "sent" } }`, ":o7")
	s.mentions(s.expectRequests("shop", 1)[0], "customer_id=6&status=sent")

	s.describe("lookup", "customer_id", "required")
	s.mentions(s.expect(`SELECT * { :c1 :email ?email }`).warnings, `the reference "email"`)
	s.mentions(s.expect(`SELECT * { ?c :notes ?notes }`).warnings,
		`<http://example.org/customer> was left out: nothing binds its required parameter "id"; give ?c or the <http://example.org/id>`)
	s.expectError(`SELECT * { SERVICE :customer { ?c :notes ?notes } }`, `nothing binds its required parameter "id"`)
	s.mentions(s.expect(`SELECT * { :c99 :notes ?notes }`).warnings, "every call found nothing")
	if o := s.run(t.Context(), `SELECT * { VALUES ?o { :o1 } ?o :total ?t }`); !errors.Is(o.err, fedquery.ErrPartial) {
		t.Errorf("an order that cannot be looked up gave %q, %v", o.rows, o.err)
	}
}

func TestRefusedValuesDoNotDecideTheAnswer(t *testing.T) {
	s := newShop(t, 8, 16, 100).describe(shopFilters...)
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		switch ids := strings.Split(r.FormValue("ids"), ","); {
		case slices.Contains(r.Form["status"], "lost"):
			w.WriteHeader(http.StatusUnprocessableEntity)
		case slices.Contains(ids, "99"):
			w.WriteHeader(http.StatusNotFound)
		case len(ids) > 2:
			w.WriteHeader(http.StatusRequestURITooLong)
		default:
			return false
		}
		return true
	}
	s.expect(`SELECT ?id { VALUES ?c { :c1 :c2 :c3 :c99 } ?c :id ?id }`, "1", "2", "3")
	s.expect(`SELECT ?id { VALUES ?c { :c1 :c2 :c3 :c4 } ?c :id ?id }`, "1", "2", "3", "4")
	o := s.expect(`SELECT (COUNT(*) AS ?n) { ?o :status ?s FILTER(?s IN ("lost", "open")) }`, "4")
	s.mentions(o.warnings, "was read without it", "422")
}

// shopQuery joins some of these parts, in which a capital letter stands for a constant.
var shopParts = []string{
	`?c :country K ; :name ?name`, `?c :tag T, "all"`, `?c :country ?k FILTER(?k IN (K, K, K))`, `?c :id ?id FILTER(?id = N || ?id = N)`,
	`VALUES ?c { C C O "5" UNDEF }`, `VALUES ?k { K K 5 } ?c :country ?k`, `?c :address [ :city ?city ]`,
	`?c :address ?a OPTIONAL { ?a :city ?city }`, `C :name ?other`, `OPTIONAL { ?c :email ?email }`, `?c :bought ?o, O`,
	`?o :customer ?c`, `?o :customer ?c ; :status S`, `?o :customer C`, `?o :total ?t FILTER(?t R N)`, `?o :total ?t FILTER(N R ?t)`,
	`?o :total N`, `?o :day ?d FILTER(?d R D)`, `?o :day D`, `?o :status ?s FILTER(?s = S || ?s = S)`, `?o :status ?s FILTER(?s != S)`,
	`OPTIONAL { ?o :customer ?c ; :total ?t FILTER(?t < N) }`, `FILTER NOT EXISTS { ?x :customer ?c ; :status S }`,
	`MINUS { ?c :tag T }`, `?c ?p K`, `?o :id ?id . ?c :id ?id`, `{ SELECT (COUNT(*) AS ?lines) { ?l :n 1 } }`, `?o :customer/:country K`,
}

func shopQuery(random *rand.Rand) string {
	var parts []string
	for range 1 + random.IntN(3) {
		parts = append(parts, shopParts[random.IntN(len(shopParts))])
	}
	var query strings.Builder
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for _, word := range strings.Fields(strings.NewReplacer("(", "( ", ")", " )", ",", " ,").Replace(strings.Join(parts, " . "))) {
		n := fmt.Sprint(random.IntN(10))
		switch word {
		case "K":
			word = pick(`"AT"`, `"SE"`, `"A,B"`, `""`, `"NO"`)
		case "T":
			word = pick(`"t0"`, `"t1"`)
		case "S":
			word = pick(`"open"`, `"paid"`, `"sent"`)
		case "N":
			word = pick(n, n, n+".0", n+".5", n+"e0", "0"+n)
		case "C", "O":
			word = ":" + strings.ToLower(word) + n
		case "D":
			word = `"2026-01-1` + n + `"^^xsd:date`
		case "R":
			word = pick("<", "<=", "=", ">=", ">")
		}
		query.WriteString(word + " ")
	}
	return "SELECT * { " + query.String() + "}"
}

func TestFiltersChangeNoAnswer(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	s, random, answered := newShop(t, 9, 20, 8), rand.New(rand.NewPCG(1, 15)), 0
	const rounds = 100
	for round := range rounds {
		query := shopQuery(random)
		want := s.describe().run(t.Context(), query)
		if want.err != nil {
			t.Fatal(query, want.err)
		}
		answered += min(len(want.rows), 1)
		some := slices.DeleteFunc(slices.Clone(shopFilters), func(string) bool { return random.IntN(2) == 0 })
		for i, chosen := range [][]string{shopFilters, some, append(slices.Clip(some), "lookup", "lookupOf")} {
			// A variable predicate also matches what only the lookup has.
			if i == 2 && strings.Contains(query, "?p") {
				continue
			}
			s.loose = (round+i)%2 == 0
			ctx := tuning.With(t.Context(), tuning.Knobs{MaxKeys: random.IntN(3), NoPushdown: random.IntN(8) == 0})
			if got := s.describe(chosen...).run(ctx, query); got.err != nil || !slices.Equal(got.rows, want.rows) {
				t.Fatalf("%s\nwith %v\n got %q, %v %s\nwant %q\nasked %v", query, chosen, got.rows, got.err, got.warnings, want.rows, s.requests("shop"))
			}
		}
	}
	if answered < rounds/2 {
		t.Errorf("only %d of %d queries have an answer", answered, rounds)
	}
}

func TestPagesCountAgainstTheMemoryBudget(t *testing.T) {
	s := newShop(t, 3, 0, 100).describe("ids")
	s.options.MaxMemory = 1 << 20
	s.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		fmt.Fprint(w, `{"data":[]`, strings.Repeat(" ", 33<<20), `}`)
		return true
	}
	s.expectError(`SELECT * { SERVICE SILENT :customers { ?c :name ?name } }`, "--max-memory")
	s.expectError(`SELECT * { ?o :status ?status }`, "--max-memory")
}

func TestPagesThatAreNotKeptAreReadAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	s := newShop(t, 60, 0, 10).describe("country")
	s.options.MaxMemory = 1 << 20
	for _, customer := range s.customers {
		customer["email"] = fmt.Sprint(customer["id"], strings.Repeat("x", 200_000))
	}
	s.expect(`SELECT (COUNT(*) AS ?n) { ?c :address ?a FILTER(?c IN (:c1, :c60)) ?a :city ?city }`, "2")
	if asked := s.requests("shop"); len(asked) <= 6 {
		t.Errorf("12 MB of pages were kept: %v", asked)
	}
}

func TestProbeTestsFiltersAndPages(t *testing.T) {
	s := newShop(t, 30, 60, 10)
	probe := func(member string, chosen ...string) string {
		var log journal.Journal
		err := s.describe(chosen...).open().Probe(journal.With(t.Context(), &log), ns+member)
		return fmt.Sprint(err, log.Warnings())
	}
	for _, member := range []string{"customers", "orders", "customer"} {
		if got := probe(member, append([]string{"lookup", "lookupOf"}, shopFilters...)...); got != "<nil> []" {
			t.Errorf("%s: %s", member, got)
		}
	}
	s.mentions(probe("customer", "lookup"), "unsupported")
	s.mentions(probe("orders", "wrong"), `asked with the parameter "since", it left out <http://example.org/o`)
	ignore := func(name string) {
		s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			query := r.URL.Query()
			query.Del(name)
			r.URL.RawQuery = query.Encode()
			return false
		}
	}
	ignore("status")
	s.mentions(probe("orders", "status"), "<nil>", `seems to ignore the parameter "status"`)
	ignore("page")
	s.mentions(probe("orders"), "its pages run in a loop")
}

func TestVocabularyMappingsOfAPIsAndFiles(t *testing.T) {
	s := newShop(t, 9, 20, 100)
	folder := t.TempDir()
	for name, text := range map[string]string{
		"people.ttl": `:p1 :name "File" ; a :Customer .`,
		"staff.csv":  "id,name\n1,Table\n",
		"rules.ttl": `PREFIX owl: <http://www.w3.org/2002/07/owl#> :name owl:equivalentProperty :label .
			:country owl:equivalentProperty :land . :Customer owl:equivalentClass :Person . :c1 owl:sameAs :ada .`,
		"more.ttl": `PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
			:customers fd:vocabularyMappingsFile "rules.ttl" .
			:file fd:serviceURI :file ; fd:interface [ a fq:FileInterface ; fq:location "people.ttl" ] ;
				fd:vocabularyMappingsFile "rules.ttl" .
			PREFIX rml: <http://w3id.org/rml/>
			:table fd:serviceURI :table ; fd:interface [ a fq:FileInterface ; fq:location "staff.csv" ] ;
				fd:vocabularyMappingsFile "rules.ttl" ; fd:wrapper [ fd:rmlTriplesMaps ( [
					rml:logicalSource [ rml:source :csv ; rml:referenceFormulation rml:CSV ] ;
					rml:subjectMap [ rml:template "http://example.org/s{id}" ; rml:class :Customer ] ;
					rml:predicateObjectMap [ rml:predicate :name ; rml:objectMap [ rml:reference "name" ] ] ] ) ] .`,
	} {
		if strings.HasSuffix(name, ".ttl") {
			text = "PREFIX : <" + ns + ">\n" + text
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, chosen := range [][]string{nil, shopFilters} {
		s.describe(chosen...)
		s.options.Descriptions = append(s.options.Descriptions, filepath.Join(folder, "more.ttl"))
		s.expect(`SELECT ?c { ?c a :Person ; :label ?n FILTER(?n IN ("File", "Table", "Name 1", "Name 2")) }`, ":p1", ":s1", ":ada", ":c2")
		s.expect(`SELECT * { ?c :name ?n }`)
		s.expect(`SELECT ?n { :ada :label ?n }`, `"Name 1"`)
		s.expect(`SELECT ?n { SERVICE :customers { ?c a :Person ; :land ?k ; :label ?n FILTER(?k = "SE") } }`, `"Name 1"`, `"Name 8"`)
		if asked := s.expectRequests("shop", 1)[0]; strings.Contains(asked, "country=SE") != (chosen != nil) {
			t.Errorf("with %v it asked for %s", chosen, asked)
		}
		s.expect(`SELECT ?c { SERVICE :customers PARAMS("1" AS "ids") { ?c a :Person } }`, ":ada")
	}
}

func TestMemberSuiteOnAnAPIWithFilters(t *testing.T) {
	membertest.Run(t, func(t *testing.T) (fixture membertest.Fixture) {
		s := newShop(t, 9, 0, 4).describe(shopFilters...)
		described, err := federation.Load(s.options.Descriptions...)
		if err != nil {
			t.Fatal(err)
		}
		var pool access.Pool
		t.Cleanup(func() { pool.Close() })
		api, err := webapi.New(described.Members[0], pool.Client(described.Members[0]))
		if err == nil {
			fixture.Member, fixture.Rounds = api.WithFilters(nil), 3
			err = api.Load(t.Context(), members.Call{}, func(q rdf.Quad) error {
				fixture.View = append(fixture.View, q.Triple)
				return nil
			})
		}
		if err != nil {
			t.Fatal(err)
		}
		return fixture
	})
}
