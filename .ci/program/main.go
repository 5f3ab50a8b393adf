// This program uses fedquery from another module, as .ci/install arranges. It queries an endpoint that it serves itself.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/server"
)

func main() {
	handler, err := server.Open(fedquery.Options{Data: []string{"people.ttl"}}, server.Options{})
	if err != nil {
		log.Fatal(err)
	}
	endpoint := httptest.NewServer(handler)
	engine, err := fedquery.Open(fedquery.Options{Members: []federation.Member{
		{ServiceIRIs: []string{"urn:people"}, Protocol: federation.SPARQL, Address: endpoint.URL + "/sparql"},
	}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := engine.Query(context.Background(),
		"SELECT ?name ?year { SERVICE <urn:people> { [] <urn:name> ?name ; <urn:born> ?year } }",
		fedquery.WithBinding("name", rdf.String("Ada")))
	if err != nil {
		log.Fatal(err)
	}
	for row, err := range result.Rows() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Get("name"), "was born in", row.Get("year").Value())
	}
}
