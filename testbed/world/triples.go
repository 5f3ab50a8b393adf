package world

import (
	"bytes"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
)

// Base starts every IRI of the world data, and Vocabulary those of its classes and properties.
const (
	Base       = "http://example.org/world/"
	Vocabulary = Base + "ns#"
)

// Prefixes is a prologue for queries over the world data.
const Prefixes = "PREFIX world: <" + Base + ">\nPREFIX w: <" + Vocabulary + ">\n" +
	"PREFIX airport: <" + Base + "airport/>\nPREFIX country: <" + Base + "country/>\n" +
	"PREFIX xsd: <" + rdf.XSDNamespace + ">\n"

// Airports gives the airports. An airport has a w:city when exactly one city of its country has its w:cityName.
func (d Data) Airports() ([]rdf.Triple, error) {
	airports, err := d.airports()
	if err != nil {
		return nil, err
	}
	cities, err := d.cities()
	if err != nil {
		return nil, err
	}
	named := map[[2]string][]string{}
	for _, city := range cities {
		key := [2]string{city["country"], city["name"]}
		named[key] = append(named[key], city["geonameid"])
	}
	var g builder
	for _, airport := range airports {
		g.begin(entity("airport", airport["code"]), "Airport")
		g.text("code", airport["code"])
		g.text("icao", airport["icao"])
		g.text("name", airport["desc"])
		g.text("region", airport["region"])
		g.text("cityName", airport["city"])
		g.text("countryCode", airport["country"])
		g.add("country", entity("country", airport["country"]))
		g.add("runways", rdf.Literal(airport["runways"], rdf.XSDInteger))
		g.add("longestRunway", rdf.Literal(airport["longest"], rdf.XSDInteger))
		g.add("elevation", rdf.Literal(airport["elev"], rdf.XSDInteger))
		g.add("latitude", rdf.Literal(airport["lat"], rdf.XSDDouble))
		g.add("longitude", rdf.Literal(airport["lon"], rdf.XSDDouble))
		if ids := named[[2]string{airport["country"], airport["city"]}]; len(ids) == 1 {
			g.add("city", entity("city", ids[0]))
		}
	}
	return g.triples, nil
}

// Routes gives each route twice: as a w:route link between airports, and as a resource with its distance in miles.
func (d Data) Routes() ([]rdf.Triple, error) {
	airports, err := d.airports()
	if err != nil {
		return nil, err
	}
	edges, err := d.table("air-routes-edges.csv")
	if err != nil {
		return nil, err
	}
	var g builder
	byID := map[string]record{}
	for _, airport := range airports {
		byID[airport["~id"]] = airport
		g.subject = entity("airport", airport["code"])
		g.text("iata", airport["code"])
	}
	for _, edge := range edges {
		if edge["~label"] != "route" {
			continue
		}
		from, to := byID[edge["~from"]], byID[edge["~to"]]
		g.subject = entity("airport", from["code"])
		g.add("route", entity("airport", to["code"]))
		g.subject = entity("route", from["code"]+"-"+to["code"])
		g.add("from", entity("airport", from["code"]))
		g.add("to", entity("airport", to["code"]))
		g.add("distance", rdf.Literal(edge["dist"], rdf.XSDInteger))
		g.add("domestic", boolean(from["country"] == to["country"]))
	}
	return g.triples, nil
}

// Cities gives the cities.
func (d Data) Cities() ([]rdf.Triple, error) {
	cities, err := d.cities()
	if err != nil {
		return nil, err
	}
	var g builder
	for _, city := range cities {
		g.begin(entity("city", city["geonameid"]), "City")
		g.text("name", city["name"])
		g.text("subcountry", city["subcountry"])
		g.add("country", entity("country", city["country"]))
	}
	return g.triples, nil
}

// Countries gives the countries.
func (d Data) Countries() ([]rdf.Triple, error) {
	countries, err := d.CountryRecords()
	if err != nil {
		return nil, err
	}
	var g builder
	for _, country := range countries {
		g.begin(entity("country", country.Code), "Country")
		g.text("code", country.Code)
		g.text("code3", country.Code3)
		g.text("name", country.Name.Common)
		g.text("region", country.Region)
		g.text("capital", country.Capital...)
		g.text("language", slices.Compact(slices.Sorted(maps.Values(country.Languages)))...)
		g.text("border", country.Borders...)
		g.add("landlocked", boolean(country.Landlocked))
		g.add("area", rdf.Literal(country.Area.String(), rdf.XSDDouble))
	}
	return g.triples, nil
}

// NTriples writes triples as N-Triples.
func NTriples(triples []rdf.Triple) []byte {
	var text bytes.Buffer
	for _, triple := range triples {
		for _, term := range triple.Terms() {
			text.WriteString(term.String())
			text.WriteByte(' ')
		}
		text.WriteString(".\n")
	}
	return text.Bytes()
}

func entity(kind, key string) rdf.Term { return rdf.IRI(Base + kind + "/" + url.PathEscape(key)) }

func boolean(value bool) rdf.Term { return rdf.Literal(strconv.FormatBool(value), rdf.XSDBoolean) }

// builder collects triples about one subject after another.
type builder struct {
	subject rdf.Term
	triples []rdf.Triple
}

func (g *builder) begin(subject rdf.Term, class string) {
	g.subject = subject
	g.triples = append(g.triples, rdf.Triple{Subject: subject, Predicate: rdf.IRI(rdf.RDFType), Object: rdf.IRI(Vocabulary + class)})
}

func (g *builder) add(property string, object rdf.Term) {
	g.triples = append(g.triples, rdf.Triple{Subject: g.subject, Predicate: rdf.IRI(Vocabulary + property), Object: object})
}

// text adds the values that are not empty.
func (g *builder) text(property string, values ...string) {
	for _, value := range values {
		if value != "" {
			g.add(property, rdf.String(value))
		}
	}
}
