//go:build interop

package testbed

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/testbed/world"
)

// Each test first shows that Virtuoso has the quirk, and then that the engine's answer is right all the same.

// virtuosoSays checks that Virtuoso's own reply to a query, or its refusal, holds some text.
func virtuosoSays(t *testing.T, query, text string) {
	t.Helper()
	form := url.Values{"query": {world.Prefixes + query}}.Encode()
	address := must(bed.Hosts(Virtuoso))(t).URL(Virtuoso)
	reply, err := send(t.Context(), http.MethodPost, address, "application/x-www-form-urlencoded", []byte(form))
	if said := fmt.Sprint(string(reply), err); !strings.Contains(said, text) {
		t.Fatalf("Virtuoso's reply lacks %q: %.500s", text, said)
	}
}

// An answer is cut at 10,000 rows, with status 200.
func TestPitfall18AllRoutesComeBack(t *testing.T) {
	if n := len(must(direct(t, Virtuoso, `SELECT * { ?from w:route ?to }`))(t).Rows); n != 10000 {
		t.Fatalf("Virtuoso gave %d rows, want its cap of 10000", n)
	}
	if n := len(agree(t, `SELECT * { SERVICE world:routes { ?from w:route ?to } }`).Rows); n != 50637 {
		t.Errorf("got %d routes, want 50637", n)
	}
}

// A few keys match more rows than the cap, and rows that repeat lie on both sides of a page's end.
func TestPitfall18CappedBatchOfABindJoin(t *testing.T) {
	got := agree(t, `SELECT ?hub ?end {
		SERVICE world:airports { ?hub w:cityName "Frankfurt" }
		SERVICE world:routes { ?hub w:route ?stop . ?stop w:route ?end } }`)
	if len(got.Rows) <= 10000 {
		t.Errorf("%d rows do not reach the cap", len(got.Rows))
	}
}

// Virtuoso refuses to sort for a slice that ends past row 10,000.
func TestPitfall19SortedSlicePastTheCap(t *testing.T) {
	const slice = ` ORDER BY ?miles LIMIT 100 OFFSET 20000`
	virtuosoSays(t, `SELECT * { ?route w:distance ?miles }`+slice, "SR353")
	agree(t, `SELECT * { SERVICE world:routes { ?route w:distance ?miles } }`+slice)
}

// Literals with a datatype come as "typed-literal", a name from before the standard.
func TestPitfall26TypedLiteral(t *testing.T) {
	const pattern = `{ [] w:from airport:VIE ; w:distance ?miles }`
	virtuosoSays(t, `SELECT * `+pattern, `"typed-literal"`)
	query := `SELECT ?miles { SERVICE world:routes ` + pattern + ` }`
	got := run(t, query)
	if err := expect(t, query).Check(got.answer(t)); err != nil {
		t.Error(err)
	}
	if strings.Contains(got.stdout, "typed-literal") {
		t.Error(`the results say "typed-literal"`)
	}
}

// The answer to ASK is a table, with one row for true and none for false.
func TestPitfall27AskAsATable(t *testing.T) {
	virtuosoSays(t, `ASK { airport:VIE w:route airport:JFK }`, "__ASK_RETVAL")
	for to, want := range map[string]bool{"JFK": true, "AUS": false} {
		pattern := `{ airport:VIE w:route airport:` + to + ` }`
		for _, got := range []*bool{
			agree(t, `ASK { SERVICE world:routes `+pattern+` }`).Boolean,
			agree(t, `ASK `+pattern, "--at", Virtuoso.Service).Boolean,
		} {
			if *got != want {
				t.Errorf("a route to %s: got %t, want %t", to, *got, want)
			}
		}
	}
}

// A string written with xsd:string does not match the same string stored without.
func TestPitfall28StringsWithADatatype(t *testing.T) {
	if rows := must(direct(t, Virtuoso, `SELECT * { ?a w:iata "VIE"^^xsd:string }`))(t).Rows; len(rows) != 0 {
		t.Fatalf("Virtuoso matched %v", rows)
	}
	agree(t, `SELECT * { SERVICE world:routes { ?a w:iata "VIE"^^xsd:string } }`)
	agree(t, `SELECT * { VALUES ?code { "VIE"^^xsd:string "JFK"^^xsd:string } SERVICE world:routes { ?a w:iata ?code } }`)
}

// A VALUES block of 5,000 rows is refused.
func TestPitfall29ManyValues(t *testing.T) {
	var values strings.Builder
	for miles := range 5000 {
		fmt.Fprintln(&values, 4000+miles)
	}
	block := `VALUES ?miles { ` + values.String() + ` }`
	virtuosoSays(t, `SELECT * { `+block+` ?route w:distance ?miles }`, "400 Bad Request")
	agree(t, `SELECT * { `+block+` SERVICE world:routes { ?route w:distance ?miles } }`)
}

// A stored true comes back as "1".
func TestPitfall30BooleansAsDigits(t *testing.T) {
	const pattern = `{ ?route w:from airport:VIE ; w:domestic ?domestic }`
	virtuosoSays(t, `SELECT ?domestic `+pattern, `"value": "1"`)
	agree(t, `SELECT ?route { SERVICE world:routes `+pattern+` FILTER(?domestic = true) }`)
	agree(t, `SELECT ?route { SERVICE world:routes `+pattern+` VALUES ?wanted { true } FILTER(?domestic = ?wanted) }`)
	agree(t, `SELECT ?route (IF(?domestic, "home", "abroad") AS ?where) { SERVICE world:routes `+pattern+` }`)
}
