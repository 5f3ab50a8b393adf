package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type item = map[string]any

// shop is a REST API of customers and orders, in pages.
type shop struct {
	*bench
	url               string
	customers, orders []item
	pageSize          int
	// loose makes its filters keep too much. intercept, unless nil, may answer in its place.
	loose     bool
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newShop(t *testing.T, customers, orders, pageSize int) *shop {
	s := &shop{bench: newBench(t), pageSize: pageSize}
	s.options.NoCache = true
	for id := 1; id <= customers; id++ {
		customer := item{
			"id": id, "name": fmt.Sprint("Name ", id), "country": []string{"AT", "SE", "A,B", "NO", "DK", "FI", "IS"}[id%7],
			"tags": []string{fmt.Sprint("t", id%3), "all"}, "address": item{"city": fmt.Sprint("City ", id%4)},
		}
		if id%2 == 0 {
			customer["email"] = fmt.Sprintf("%d@example.org", id)
		}
		s.customers = append(s.customers, customer)
	}
	for id := 1; id <= orders; id++ {
		s.orders = append(s.orders, item{
			"id": id, "customer_id": id*11%(customers+1) + 1, "status": []string{"open", "paid", "paid", "sent"}[id%4],
			"total": id % 17, "day": fmt.Sprintf("2026-01-%02d", id%28+1), "lines": []item{{"n": 1}, {"n": 1}, {"n": id % 3}},
		})
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.asked["shop"] = append(s.asked["shop"], r.URL.RequestURI())
	s.mu.Unlock()
	if s.intercept != nil && s.intercept(w, r) {
		return
	}
	if id, isLookup := strings.CutPrefix(r.URL.Path, "/customers/"); isLookup {
		if n, _ := strconv.Atoi(id); 0 < n && n <= len(s.customers) {
			detail := maps.Clone(s.customers[n-1])
			detail["notes"] = "Notes " + id
			json.NewEncoder(w).Encode(detail) //nolint:errcheck // the client's side is what is checked
		} else {
			http.NotFound(w, r)
		}
		return
	}
	all, query := map[string][]item{"/customers": s.customers, "/orders": s.orders}[r.URL.Path], r.URL.Query()
	if strings.Contains(query.Get("below"), ".") {
		http.Error(w, "below must be an integer", http.StatusUnprocessableEntity)
		return
	}
	kept := slices.DeleteFunc(slices.Clone(all), func(one item) bool {
		if s.loose && one["id"].(int)%3 == 0 {
			return false
		}
		for name, values := range query {
			number, _ := strconv.Atoi(values[0])
			field := fmt.Sprint(one[name])
			var keeps bool
			switch name {
			case "ids":
				keeps = slices.Contains(strings.Split(values[0], ","), fmt.Sprint(one["id"]))
			case "tag":
				keeps = slices.Contains(one["tags"].([]string), values[0])
			case "country":
				keeps = slices.Contains(strings.Split(values[0], ","), field)
			case "customer_id", "status":
				keeps = slices.Contains(values, field)
			case "since":
				keeps = one["day"].(string) >= values[0]
			case "below":
				keeps = one["total"].(int) < number
			default:
				keeps = true
			}
			if !keeps {
				return true
			}
		}
		return false
	})
	page, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	from := min((page-1)*s.pageSize, len(kept))
	//nolint:errcheck // the client's side is what is checked
	json.NewEncoder(w).Encode(item{"total": len(kept), "data": kept[from:min(from+s.pageSize, len(kept))]})
}

// shopFilters are the parameters of the shop's description that can have fq:filters.
var shopFilters = []string{"ids", "country", "tag", "customer_id", "status", "since", "below"}

// In shopDescription, «name: text» stands only if the name is chosen.
const shopDescription = `PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
PREFIX hydra: <http://www.w3.org/ns/hydra/core#> PREFIX rml: <http://w3id.org/rml/> PREFIX : <http://example.org/>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
:pages a fq:PageNumber ; fq:parameter "page" ; fq:reference "$.data" ; fq:total "$.total" .
:customers fd:serviceURI :customers ; fd:wrapper [ fd:rmlTriplesMaps ( :Customers ) ] ;
	fd:interface [ fd:supportedProtocol fd:GenericWebAPIProtocol ; fq:pagination :pages ;
		fd:uriTemplate [ hydra:template "ORIGIN/customers{?ids,country,tag}" ; hydra:mapping
			[ hydra:variable "ids" «ids: ; fq:filters "id" ; fq:maxValues 100» ],
			[ hydra:variable "country" «country: ; fq:filters "country" ; fq:maxValues 2» ],
			[ hydra:variable "tag" «tag: ; fq:filters "tags[*]"» ] ] ] .
:orders fd:serviceURI :orders ; fd:wrapper [ fd:rmlTriplesMaps ( :Orders ) ] ;
	fd:interface [ fd:supportedProtocol fd:GenericWebAPIProtocol ; fq:pagination :pages ;
		fd:uriTemplate [ hydra:template "ORIGIN/orders{?customer_id,status*,since,below}" ; hydra:mapping
			[ hydra:variable "customer_id" «customer_id: ; fq:filters "customer_id"» «required: ; hydra:required true» ],
			[ hydra:variable "status" «status: ; fq:filters "status" ; fq:maxValues 3» ],
			[ hydra:variable "since" «since: ; fq:filters "day" ; fq:comparison ">="» «wrong: ; fq:filters "day" ; fq:comparison "<="» ],
			[ hydra:variable "below" «below: ; fq:filters "total" ; fq:comparison "<"» ] ] ] .
«lookup: :customer fd:serviceURI :customer ; fd:wrapper [ fd:rmlTriplesMaps ( :Detail ) ] ;
	fd:interface [ fd:supportedProtocol fd:GenericWebAPIProtocol ; fd:uriTemplate [ hydra:template "ORIGIN/customers/{id}" ;
		hydra:mapping [ hydra:variable "id" ; hydra:required true ; fq:filters "id" ] ] ] .»
«lookupOf: :customer fq:lookupOf :customers .»
:list rml:source :reply ; rml:referenceFormulation rml:JSONPath ; rml:iterator "$.data[*]" .
:Customers rml:logicalSource :list ; rml:subjectMap [ rml:template "http://example.org/c{id}" ; rml:class :Customer ] ;
	rml:predicateObjectMap FIELD(name), FIELD(country), FIELD(email), FIELD(id),
		[ rml:predicate :tag ; rml:objectMap [ rml:reference "tags[*]" ] ],
		[ rml:predicate :address ; rml:objectMap [ rml:parentTriplesMap :Addresses ] ] .
:Addresses rml:logicalSource :list ; rml:subjectMap [ rml:termType rml:BlankNode ] ;
	rml:predicateObjectMap [ rml:predicate :city ; rml:objectMap [ rml:reference "address.city" ] ] .
:Detail rml:logicalSource [ rml:source :reply ; rml:referenceFormulation rml:JSONPath ; rml:iterator "$" ] ;
	rml:subjectMap [ rml:template "http://example.org/c{id}" ; rml:class :Customer ] ;
	rml:predicateObjectMap FIELD(name), FIELD(email), FIELD(notes), FIELD(id) .
:Orders rml:logicalSource :list ; rml:subjectMap [ rml:template "http://example.org/o{id}" ; rml:class :Order ] ;
	rml:predicateObjectMap FIELD(status), FIELD(total), FIELD(id),
		[ rml:predicate :day ; rml:objectMap [ rml:reference "day" ; rml:datatype xsd:date ] ],
		[ rml:predicate :customer ; rml:objectMap [ rml:template "http://example.org/c{customer_id}" ] ] .
:Buyers rml:logicalSource :list ; rml:subjectMap [ rml:template "http://example.org/c{customer_id}" ] ;
	rml:predicateObjectMap [ rml:predicate :bought ; rml:objectMap [ rml:template "http://example.org/o{id}" ] ] .
:Lines rml:logicalSource [ rml:source :reply ; rml:referenceFormulation rml:JSONPath ; rml:iterator "$.data[*].lines[*]" ] ;
	rml:subjectMap [ rml:termType rml:BlankNode ] ; rml:predicateObjectMap FIELD(n) .
`

var (
	choice = regexp.MustCompile(`(?s)«(\w+): (.*?)»`)
	field  = regexp.MustCompile(`FIELD\((\w+)\)`)
)

// describe gives the shop a description with the chosen parts.
func (s *shop) describe(chosen ...string) *shop {
	text := choice.ReplaceAllStringFunc(shopDescription, func(part string) string {
		if found := choice.FindStringSubmatch(part); slices.Contains(chosen, found[1]) {
			return found[2]
		}
		return ""
	})
	text = field.ReplaceAllString(text, `[ rml:predicate :$1 ; rml:objectMap [ rml:reference "$1" ] ]`)
	text = strings.NewReplacer("ORIGIN", s.url, "( :Customers )", "( :Customers :Addresses )",
		"( :Orders )", "( :Orders :Buyers :Lines )").Replace(text)
	s.options.Descriptions = []string{filepath.Join(s.t.TempDir(), "shop.ttl")}
	if err := os.WriteFile(s.options.Descriptions[0], []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return s
}
