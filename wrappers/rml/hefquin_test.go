package rml_test

import (
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// Each wrapper of HeFQUIN's example federation runs over a reply of the shape that its API gives.
func TestHeFQUINExampleMappings(t *testing.T) {
	document := &resource.Document{}
	document.AddFile(suite.Dir(t, "suites", "hefquin", "examples", "ExampleFederation.ttl"))
	cases := map[string]struct {
		reply string
		want  []string
	}{
		"openMeteo": {`{"current": {"time": "t", "temperature_2m": 3, "wind_speed_10m": 9.5}, "hourly": {"temperature_2m": [1.5, 2]}}`, []string{
			`_:t <temperature> "3"^^<xsd:double>`, `_:t <windSpeed> "9.5"^^<xsd:double>`,
			`_:t <current> "{\"temperature_2m\":3,\"time\":\"t\",\"wind_speed_10m\":9.5}"^^<cdt:Map>`,
			`_:t <hourly_temperature> "[1.5,2]"^^<cdt:List>`}},
		"covid19API": {`{"country": "X", "cases": 5, "updated": 1700000000000}`, []string{
			`_:X <totalCases> "5"^^<xsd:integer>`, `_:X <updated> "1700000000000"^^<xsd:long>`}},
		"openLibraryBooks": {`{"docs": [{"key": "/works/1", "title": "T", "author_name": ["A", "B"]}]}`, []string{
			`<book%2Fworks%2F1> a <Book>`, `<book%2Fworks%2F1> <title> "T"`, `<book%2Fworks%2F1> <author> "A"`}},
		"countriesAPI": {`[{"alpha3Code": "SWE", "currencies": [{"code": "SEK"}]}]`, []string{
			`<country/SWE> a <Country>`, `<country/SWE> <currencyCode> "SEK"`}},
		"exchangeRatesAPI": {`{"base": "SEK", "rates": {"EUR": 0.09}}`, []string{`<exchange/SEK> <eurRate> "0.09"^^<xsd:double>`}},
	}
	if wrappers := document.With(vocab.FDRMLTriplesMaps); len(wrappers) != len(cases) {
		t.Errorf("the example has %d wrappers, and the test %d", len(wrappers), len(cases))
	}
	for member, c := range cases {
		mapping := rml.Parse(document.Node(rdf.IRI("http://example.org/" + member)).One(vocab.FDWrapper).One(vocab.FDRMLTriplesMaps).List())
		if document.Err() != nil || len(document.Warnings()) > 0 {
			t.Fatal(document.Err(), document.Warnings())
		}
		got := runOver(t, mapping, c.reply, rml.Input{})
		for i, quad := range got.quads {
			got.quads[i] = strings.ReplaceAll(quad, "http://example.org/", "")
		}
		got.want(t, c.want...)
	}
}
