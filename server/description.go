package server

import (
	"net/http"
	"net/url"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

const sd, formats = "http://www.w3.org/ns/sparql-service-description#", "http://www.w3.org/ns/formats/"

// describeService answers with a SPARQL 1.1 Service Description.
func describeService(w http.ResponseWriter, r *http.Request, parameters url.Values) {
	chosen, err := negotiate(r, parameters, fedquery.FormTriples)
	if err != nil {
		fail(w, r, refuse(http.StatusBadRequest, "the parameter \"query\" is missing; without it the answer is a service description, but %v", err))
		return
	}
	w.Header().Set("Content-Type", chosen.contentType())
	format, _ := syntax.FormatOfName(chosen.format)
	out := syntax.NewWriter(w, format, map[string]string{"sd": sd, "formats": formats})
	state := func(property string, values ...string) {
		for _, value := range values {
			// A write fails only if the client has left.
			_ = out.Write(rdf.Quad{Triple: rdf.Triple{Subject: rdf.Blank("service"), Predicate: rdf.IRI(property), Object: rdf.IRI(value)}})
		}
	}
	state(rdf.RDFType, sd+"Service")
	state(sd+"endpoint", addressOf(r))
	state(sd+"supportedLanguage", sd+"SPARQL11Query")
	state(sd+"feature", sd+"BasicFederatedQuery")
	for _, name := range []string{
		"SPARQL_Results_JSON", "SPARQL_Results_XML", "SPARQL_Results_CSV", "SPARQL_Results_TSV",
		"Turtle", "N-Triples", "JSON-LD", "RDF_XML", "TriG", "N-Quads",
	} {
		state(sd+"resultFormat", formats+name)
	}
	_ = out.Close()
}
