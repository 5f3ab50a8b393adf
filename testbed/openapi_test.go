//go:build interop

package testbed

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/testkit/sqltest"
	"github.com/fedquery/fedquery/testbed/answer"
	"github.com/fedquery/fedquery/testbed/world"
)

// shopScript asks the shop's API as a careful programmer would: full pages, filters, and batches of ids.
type shopScript struct {
	t    *testing.T
	base string
}

func (s shopScript) get(address string, into any) {
	request := must(http.NewRequestWithContext(s.t.Context(), http.MethodGet, address, nil))(s.t)
	request.Header.Set("Authorization", "Bearer "+Token)
	response := must(http.DefaultClient.Do(request))(s.t) //nolint:bodyclose // It is closed below.
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(into); err != nil || response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: %s, %v", address, response.Status, err)
	}
}

// requests returns those that the server has had since the last call.
func (s shopScript) requests() (lines []string) {
	s.get(s.base+"/requests", &lines)
	return lines
}

func (s shopScript) orders(filter string) (all []world.Order) {
	for cursor := ""; ; {
		var page struct {
			Data []world.Order
			Next string `json:"next_cursor"`
		}
		s.get(s.base+"/v1/orders?limit=100&"+filter+"&cursor="+cursor, &page)
		if all, cursor = append(all, page.Data...), page.Next; cursor == "" {
			return all
		}
	}
}

func (s shopScript) customers(filter string) (all []world.Customer) {
	for number := 1; ; number++ {
		var page struct {
			Items []world.Customer
			Total int
		}
		s.get(fmt.Sprint(s.base, "/v1/customers?per_page=100&", filter, "&page=", number), &page)
		if all = append(all, page.Items...); len(all) >= page.Total {
			return all
		}
	}
}

func (s shopScript) products(filter string) {
	for address := s.base + "/v1/products?limit=100&" + filter; address != ""; {
		var page struct{ Next string }
		s.get(address, &page)
		address = page.Next
	}
}

func (s shopScript) customersOf(orders []world.Order) {
	var pairs []string
	for _, order := range orders {
		pairs = append(pairs, fmt.Sprint("ids=", order.Customer))
	}
	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(pairs))), 100) {
		s.customers(strings.Join(batch, "&"))
	}
}

func (s shopScript) order(id int) (order world.Order) {
	s.get(fmt.Sprint(s.base, "/v1/orders/", id), &order)
	return order
}

type shopQuestion struct {
	name, query string
	script      func(shopScript)
}

var shopQuestions = []shopQuestion{
	{"the orders of one customer",
		`SELECT ?o ?day { ?c shop:email "c1234@example.org" . ?o shop:customer ?c ; shop:placedOn ?day }`,
		func(s shopScript) { s.orders(fmt.Sprint("customer_id=", s.customers("email=c1234@example.org")[0].ID)) }},
	{"who has open orders",
		`SELECT ?o ?name { ?o shop:status "open" ; shop:customer ?c . ?c shop:name ?name }`,
		func(s shopScript) { s.customersOf(s.orders("status=open")) }},
	{"the orders of a week by country",
		`SELECT ?country (COUNT(*) AS ?n) { ?o shop:placedOn ?day ; shop:customer/shop:addressCountry ?country
			FILTER(?day > "2026-03-01"^^xsd:date && ?day < "2026-03-09"^^xsd:date) } GROUP BY ?country`,
		func(s shopScript) { s.customersOf(s.orders("placed_after=2026-03-01&placed_before=2026-03-09")) }},
	{"the products of one order",
		`SELECT ?name ?price ?quantity { ?o a shop:Order ; shop:id 77 ; shop:lines ?line .
			?line shop:quantity ?quantity ; shop:product [ shop:name ?name ; shop:price ?price ] }`,
		func(s shopScript) {
			for _, line := range s.order(77).Lines {
				s.get(s.base+"/v1/products/"+line.SKU, new(struct{}))
			}
		}},
	{"the value of returned books",
		`SELECT (SUM(?quantity * ?price) AS ?value) { ?o shop:status "returned" ; shop:lines ?line .
			?line shop:quantity ?quantity ; shop:product [ shop:category "books" ; shop:price ?price ] }`,
		func(s shopScript) {
			s.orders("status=returned")
			s.products("category=books")
		}},
	{"returns, with an email where there is one",
		`SELECT ?o ?city ?email { ?o shop:status "returned" ; shop:customer ?c . ?c shop:addressCity ?city
			OPTIONAL { ?c shop:email ?email } }`,
		func(s shopScript) { s.customersOf(s.orders("status=returned")) }},
}

// askShop checks the answer to a query against the oracle's, and returns the requests that it took.
func askShop(t *testing.T, base, description, query string) []string {
	t.Helper()
	query = "PREFIX shop: <" + world.ShopNamespace + "#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> " + query
	want := must(answer.Expect(query, func(query string) (*answer.Answer, error) {
		return Ask(t.Context(), must(bed.Hosts(ShopOracle))(t).URL(ShopOracle), query)
	}))(t)
	script := shopScript{t, base}
	script.requests()
	got := fedquery(t, "", query, "--fd", description, "--query", "-", "--results", "json")
	if err := want.Check(got.answer(t)); err != nil || want.Rows() == 0 || got.stderr != "" {
		t.Errorf("%v, with %d rows expected\n%s", err, want.Rows(), got.stderr)
	}
	return script.requests()
}

func TestOpenAPIDraft(t *testing.T) {
	must(bed.Hosts(ShopAPI, ShopOracle))(t)
	base := "http://" + must(bed.Host(ShopAPI))(t)
	t.Setenv("SHOP_TOKEN", Token)
	description := draftOf(t, base+"/openapi.json")

	t.Run("every page", func(t *testing.T) {
		askShop(t, base, description, `SELECT ?class (COUNT(*) AS ?n) { ?s a ?class } GROUP BY ?class`)
	})
	for _, question := range shopQuestions {
		t.Run(question.name, func(t *testing.T) {
			made, script := askShop(t, base, description, question.query), shopScript{t, base}
			question.script(script)
			needed := len(script.requests())
			t.Logf("%d requests; the script makes %d", len(made), needed)
			if float64(len(made)) > 1.25*float64(needed)+1 {
				t.Errorf("too many requests: %.90q", made)
			}
		})
	}
	t.Run("644 ids", func(t *testing.T) {
		var ids strings.Builder
		for i := range 644 {
			fmt.Fprint(&ids, " ", 1+3*i)
		}
		query := "SELECT ?id ?name { VALUES ?id {" + ids.String() + " } ?c a shop:Customer ; shop:id ?id ; shop:name ?name }"
		if made := askShop(t, base, description, query); len(made) != 7 {
			t.Errorf("%d requests: %.90q", len(made), made)
		}
	})
	t.Run("sample", func(t *testing.T) {
		drafted := fedquery(t, "", "", "init", "--sample", "--auth", "SHOP_TOKEN", base+"/v1/products?limit=100")
		sampled := sqltest.File(t, "sampled.ttl", drafted.stdout)
		fedquery(t, "", "", "--fd", sampled, "--results", "csv", "-e", "SELECT (COUNT(*) AS ?n) { ?p api:sku ?sku }").
			expectCSV(t, fmt.Sprintf("n\n%d\n", len(world.NewShop().Products)))
	})
}

// TestOpenAPIRecipe follows the first section of the manual's page.
func TestOpenAPIRecipe(t *testing.T) {
	page := string(must(os.ReadFile(filepath.Join("..", "docs", "openapi.md")))(t))
	block := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page)[1]
	}
	folder := filepath.Dir(sqltest.File(t, "returns.rq", block("sparql")))
	fill := strings.NewReplacer("https://shop.example.org", "http://"+must(bed.Host(ShopAPI))(t), "…", Token)
	command := exec.CommandContext(t.Context(), "sh", "-ec", fill.Replace(block("sh")))
	command.Dir = folder
	command.Env = append(os.Environ(), "PATH="+filepath.Dir(must(program())(t))+":"+os.Getenv("PATH"))
	printed, err := command.CombinedOutput()
	if got := strings.ReplaceAll(string(printed), "\r", ""); err != nil || got != block("csv") {
		t.Errorf("%v; the recipe prints\n%s", err, got)
	}
}
