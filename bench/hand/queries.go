package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// queries gives, for each query of the world workload, its rows and its selected variables.
var queries = map[string]func() ([]row, string){
	"lookup": func() ([]row, string) {
		return sparql("airports", `SELECT ?name ?runways { ?a w:code "VIE" ; w:name ?name ; w:runways ?runways }`), "name runways"
	},
	"two-members": func() ([]row, string) {
		routes := sparql("routes", `SELECT ?a ?miles { ?route w:from airport:FRA ; w:to ?a ; w:distance ?miles }`)
		return join(routes, airportNames(routes), "a"), "name miles"
	},
	"three-members": func() ([]row, string) {
		return routesFrom(fragment("", "country", base+"country/AT", "city", ""))
	},
	"three-endpoints": func() ([]row, string) {
		return routesFrom(sparql("cities-sparql", `SELECT * { ?city w:country <`+base+`country/AT> }`))
	},
	"web-api": func() ([]row, string) {
		airports := farFromVienna()
		countries := meanwhile(func() []row {
			return each(keys(airports, "cc"), func(code string) []row {
				return []row{{"cc": {Type: "literal", Value: code}, "country": countryName(code)}}
			})
		})
		cities := each(keys(airports, "place"), func(place string) []row { return fragment(place, "name", "", "place", "city") })
		return join(join(airports, cities, "place"), countries(), "cc"), "code city country miles"
	},
	"four-endpoints": func() ([]row, string) {
		airports := farFromVienna()
		countries := meanwhile(func() []row {
			return sparql("countries-sparql", `SELECT ?cc ?country { `+values(airports, "cc")+`?c w:code ?cc ; w:name ?country }`)
		})
		cities := sparql("cities-sparql", `SELECT * { `+values(airports, "place")+`?place w:name ?city }`)
		return join(join(airports, cities, "place"), countries(), "cc"), "code city country miles"
	},
	"optional": func() ([]row, string) {
		airports := sparql("airports", `SELECT * { ?a w:countryCode "BR" ; w:code ?code }`)
		routes := sparql("routes", `SELECT ?a ?to ?miles { `+values(airports, "a")+
			`?route w:from ?a ; w:to ?to ; w:distance ?miles FILTER(?miles > 2000) }`)
		return append(join(airports, routes, "a"), unmatched(airports, routes, "a")...), "code to miles"
	},
	"not-exists": func() ([]row, string) {
		airports := sparql("airports", `SELECT * { ?a w:countryCode "CA" ; w:code ?code }`)
		abroad := sparql("routes", `SELECT DISTINCT ?a { `+values(airports, "a")+`?route w:from ?a ; w:domestic false }`)
		return unmatched(airports, abroad, "a"), "code"
	},
	"aggregate": func() ([]row, string) {
		airports := sparql("airports", `SELECT ?a ?country { ?a w:countryCode ?country ; w:elevation ?feet FILTER(?feet > 5000) }`)
		counts := sparql("routes", `SELECT ?a (COUNT(*) AS ?routes) { `+values(airports, "a")+`?a w:route ?to } GROUP BY ?a`)
		var totals []row
		for _, group := range index(join(airports, counts, "a"), "country") {
			total := 0
			for _, r := range group {
				total += integer(r["routes"])
			}
			sum := group[0]["routes"]
			sum.Value = strconv.Itoa(total)
			totals = append(totals, row{"country": group[0]["country"], "routes": sum})
		}
		return totals, "country routes"
	},
	"top-k": func() ([]row, string) {
		routes := sparql("routes", `SELECT ?a ?miles { ?route w:to ?a ; w:distance ?miles } ORDER BY DESC(?miles) LIMIT 10`)
		return join(routes, airportNames(routes), "a"), "name miles"
	},
	"many-keys": func() ([]row, string) {
		codes := meanwhile(func() []row { return sparql("routes", `SELECT * { ?a w:iata ?code }`) })
		return join(sparql("airports", `SELECT * { ?a w:name ?name }`), codes(), "a"), "name code"
	},
	"all-routes": func() ([]row, string) {
		// Someone who knows the data knows about how many pages there are, and need not count first.
		const rowCap, pages = 10000, 6
		var offsets []int
		for page := range pages {
			offsets = append(offsets, page*rowCap)
		}
		// A sort would cost the store far more. Its own order holds among queries that it has compiled together, so
		// if the pages overlap, another comment has them all compiled again.
		for range 3 {
			rows := each(offsets, func(offset int) []row {
				return sparql("routes", fmt.Sprintf(`SELECT * { ?from w:route ?to } OFFSET %d LIMIT %d # %d`, offset, rowCap, edition))
			})
			different := make(map[[2]string]bool, len(rows))
			for _, r := range rows {
				different[[2]string{r["from"].Value, r["to"].Value}] = true
			}
			if len(different) == len(rows) && len(rows) < pages*rowCap {
				return rows, "from to"
			}
			edition = time.Now().UnixNano()
		}
		check(errors.New("the pages do not fit together"))
		return nil, ""
	},
}

// edition is a comment in the pages of all-routes.
var edition int64

func routesFrom(cities []row) ([]row, string) {
	airports := sparql("airports", `SELECT * { `+values(cities, "city")+`?a w:city ?city ; w:code ?code }`)
	routes := sparql("routes", `SELECT ?a ?to ?miles { `+values(airports, "a")+`?route w:from ?a ; w:to ?to ; w:distance ?miles }`)
	return join(airports, routes, "a"), "city code to miles"
}

func farFromVienna() []row {
	routes := sparql("routes", `SELECT ?a ?miles { ?route w:from airport:VIE ; w:to ?a ; w:distance ?miles FILTER(?miles > 2000) }`)
	return join(routes, sparql("airports", `SELECT * { `+values(routes, "a")+`?a w:code ?code ; w:city ?place ; w:countryCode ?cc }`), "a")
}

func airportNames(rows []row) []row {
	// Batches side by side let the store use every core.
	const batch = 128
	return each(slices.Collect(slices.Chunk(keys(rows, "a"), batch)), func(airports []string) []row {
		return sparql("airports", `SELECT * { VALUES ?a { <`+strings.Join(airports, "> <")+`> } ?a w:name ?name }`)
	})
}

func integer(t term) int {
	n, err := strconv.Atoi(t.Value)
	check(err)
	return n
}
