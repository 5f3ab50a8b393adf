//go:build interop

package testbed

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/testbed/world"
)

// handPicked is a request by someone who knows the data. KEYS stands for the airports ?a of the request before it.
type handPicked struct {
	server *Server
	query  string
}

func TestAggregatesAndTopKReceiveFewRows(t *testing.T) {
	const highAirports = `?a w:countryCode ?country ; w:elevation ?feet FILTER(?feet > 5000)`
	const routes = `?route w:from ?a ; w:distance ?miles`
	for name, c := range map[string]struct {
		query string
		hand  []handPicked
	}{
		"count": {
			`SELECT ?country (COUNT(*) AS ?n) { SERVICE world:airports {` + highAirports + `} SERVICE world:routes { ?a w:route ?to } } GROUP BY ?country`,
			[]handPicked{{Fuseki, `SELECT ?a ?country {` + highAirports + `}`}, {Virtuoso, `SELECT ?a (COUNT(*) AS ?n) { KEYS ?a w:route ?to } GROUP BY ?a`}},
		},
		"average": {
			`SELECT ?country (AVG(?miles) AS ?mean) { SERVICE world:airports {` + highAirports + `} SERVICE world:routes {` + routes + `} } GROUP BY ?country`,
			[]handPicked{
				{Fuseki, `SELECT ?a ?country {` + highAirports + `}`},
				{Virtuoso, `SELECT ?a (SUM(?miles) AS ?sum) (COUNT(*) AS ?n) { KEYS ` + routes + `} GROUP BY ?a`},
			},
		},
		"count of an optional member": {
			`SELECT ?a (COUNT(?to) AS ?n) { SERVICE world:airports { ?a w:countryCode "DE" } OPTIONAL { SERVICE world:routes { ?a w:route ?to } } } GROUP BY ?a`,
			[]handPicked{{Fuseki, `SELECT ?a { ?a w:countryCode "DE" }`}, {Virtuoso, `SELECT ?a (COUNT(*) AS ?n) { KEYS ?a w:route ?to } GROUP BY ?a`}},
		},
		"top ten from the sorted side": {
			`SELECT ?name ?miles { SERVICE world:routes {` + routes + `} SERVICE world:airports { ?a w:name ?name } } ORDER BY DESC(?miles) LIMIT 10`,
			[]handPicked{{Virtuoso, `SELECT ?a ?miles {` + routes + `} ORDER BY DESC(?miles) LIMIT 10`}, {Fuseki, `SELECT * { KEYS ?a w:name ?name }`}},
		},
		"top ten of a few keys": {
			`SELECT ?a ?miles { SERVICE world:routes {` + routes + `} SERVICE world:airports { ?a w:countryCode "AT" } } ORDER BY DESC(?miles) LIMIT 10`,
			[]handPicked{{Fuseki, `SELECT ?a { ?a w:countryCode "AT" }`}, {Virtuoso, `SELECT ?a ?miles { KEYS ` + routes + `} ORDER BY DESC(?miles) LIMIT 10`}},
		},
		"top five at Fuseki": {
			`SELECT ?code ?feet { SERVICE world:airports { ?a w:elevation ?feet } SERVICE world:routes { ?a w:iata ?code } } ORDER BY DESC(?feet) LIMIT 5`,
			[]handPicked{{Fuseki, `SELECT * { ?a w:elevation ?feet } ORDER BY DESC(?feet) LIMIT 5`}, {Virtuoso, `SELECT * { KEYS ?a w:iata ?code }`}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			agree(t, c.query)
			byHand, keys := 0, ""
			for _, request := range c.hand {
				rows := must(direct(t, request.server, strings.Replace(request.query, "KEYS", "VALUES ?a {"+keys+"}", 1)))(t).Rows
				byHand, keys = byHand+len(rows), ""
				for _, row := range rows {
					if key := row["a"].String() + " "; !strings.Contains(keys, key) {
						keys += key
					}
				}
			}
			received := rowsReceived(t, c.query)
			t.Logf("%d rows, and %d by hand", received, byHand)
			if received == 0 || received > 2*byHand {
				t.Errorf("%d rows were received, and %d by hand", received, byHand)
			}
		})
	}
}

func rowsReceived(t *testing.T, query string) (rows int) {
	t.Helper()
	got := fedquery(t, Token, world.Prefixes+query, "explain", "--analyze", "--format", "json", "--fd", describe(t, "federation.ttl"), "--query", "-")
	var explained struct {
		Stats struct{ Members []struct{ Rows int } }
	}
	if err := json.Unmarshal([]byte(got.stdout), &explained); err != nil {
		t.Fatal(err, got.stderr)
	}
	for _, member := range explained.Stats.Members {
		rows += member.Rows
	}
	return rows
}
