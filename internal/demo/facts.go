package demo

import (
	"strconv"

	"github.com/fedquery/fedquery/rdf"
)

const namespace = "http://example.org/demo/"

type airport struct{ code, city, country string }

func airports() []airport {
	return []airport{
		{"BUD", "Budapest", "HU"}, {"CPH", "Copenhagen", "DK"}, {"HEL", "Helsinki", "FI"}, {"KEF", "Reykjavík", "IS"},
		{"LIS", "Lisbon", "PT"}, {"MAD", "Madrid", "ES"}, {"NRT", "Tokyo", "JP"}, {"PRG", "Prague", "CZ"},
		{"VIE", "Vienna", "AT"}, {"ZRH", "Zurich", "CH"},
	}
}

// route is a connection that has been flown without a stop, with its great-circle distance to the nearest 10 km.
type route struct {
	from, to string
	km       int
}

func routes() []route {
	return []route{
		{"VIE", "BUD", 210}, {"VIE", "PRG", 280}, {"VIE", "ZRH", 600}, {"VIE", "CPH", 880}, {"VIE", "HEL", 1460},
		{"VIE", "MAD", 1800}, {"VIE", "LIS", 2300}, {"VIE", "KEF", 2930}, {"VIE", "NRT", 9150},
		{"KEF", "CPH", 2140}, {"KEF", "HEL", 2440}, {"KEF", "ZRH", 2630}, {"KEF", "VIE", 2930},
	}
}

type country struct {
	Code       string `json:"code"`
	Name       string `json:"name"`
	Capital    string `json:"capital"`
	Currency   string `json:"currency"`
	Landlocked bool   `json:"landlocked"`
}

func countries() []country {
	return []country{
		{"AT", "Austria", "Vienna", "EUR", true}, {"CH", "Switzerland", "Bern", "CHF", true},
		{"CZ", "Czechia", "Prague", "CZK", true}, {"DK", "Denmark", "Copenhagen", "DKK", false},
		{"ES", "Spain", "Madrid", "EUR", false}, {"FI", "Finland", "Helsinki", "EUR", false},
		{"HU", "Hungary", "Budapest", "HUF", true}, {"IS", "Iceland", "Reykjavík", "ISK", false},
		{"JP", "Japan", "Tokyo", "JPY", false}, {"PT", "Portugal", "Lisbon", "EUR", false},
	}
}

type currency struct{ ID, Name string }

func currencies() []currency {
	return []currency{
		{"CHF", "Swiss franc"}, {"CZK", "Czech koruna"}, {"DKK", "Danish krone"}, {"EUR", "euro"},
		{"HUF", "forint"}, {"ISK", "Icelandic króna"}, {"JPY", "yen"},
	}
}

func fact(subject, predicate string, object rdf.Term) rdf.Triple {
	return rdf.Triple{Subject: rdf.IRI(namespace + subject), Predicate: rdf.IRI(namespace + predicate), Object: object}
}

func airportTriples() (triples []rdf.Triple) {
	for _, a := range airports() {
		triples = append(triples, fact(a.code, "city", rdf.String(a.city)), fact(a.code, "countryCode", rdf.String(a.country)))
	}
	return triples
}

func routeTriples() (triples []rdf.Triple) {
	for _, r := range routes() {
		name := r.from + "-" + r.to
		triples = append(triples, fact(name, "from", rdf.IRI(namespace+r.from)), fact(name, "to", rdf.IRI(namespace+r.to)),
			fact(name, "km", rdf.Literal(strconv.Itoa(r.km), rdf.XSDNamespace+"integer")))
	}
	return triples
}
