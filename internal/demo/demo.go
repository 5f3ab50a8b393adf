package demo

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

//go:embed federation.ttl
var description string

// Federation is the running demo.
type Federation struct {
	// Description is in Turtle. Members and Prefixes are what it says, ready for an engine's options.
	Description string
	Members     []federation.Member
	Prefixes    map[string]string
	// About says in a few words what each member is, by service IRI.
	About map[string]string
	// Examples start with one that uses every member.
	Examples []Example

	server *http.Server
}

// Start starts the members on a free port of the loopback interface.
func Start() (*Federation, error) {
	members, err := handler()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the demo's servers: %w", err)
	}
	text := strings.ReplaceAll(description, "demo.invalid", listener.Addr().String())
	described, err := load(text)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	f := &Federation{
		Description: text, Members: described.Members, Prefixes: map[string]string{"": namespace}, Examples: examples(),
		About: map[string]string{
			namespace + "routes":     "a SPARQL endpoint",
			namespace + "airports":   "a Triple Pattern Fragments server",
			namespace + "countries":  "a JSON API, seen as RDF through an RML mapping",
			namespace + "currencies": "a GraphQL API",
		},
		server: &http.Server{Handler: members, ReadHeaderTimeout: 10 * time.Second},
	}
	// Serve ends only with Close.
	go func() { _ = f.server.Serve(listener) }()
	return f, nil
}

// Close stops the members.
func (f *Federation) Close() error { return f.server.Close() }

// load passes the description through a temporary file, since descriptions are read from files.
func load(text string) (*federation.Federation, error) {
	file, err := os.CreateTemp("", "fedquery-demo-*.ttl")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return federation.Load(file.Name())
}

func handler() (http.Handler, error) {
	var flights graph.DatasetBuilder
	for _, triple := range routeTriples() {
		flights.Add(rdf.Quad{Triple: triple})
	}
	mux := http.NewServeMux()
	mux.Handle("/routes", standin.SPARQL(flights.Dataset()))
	mux.Handle("/airports", standin.TPF(graph.Of(airportTriples()...), standin.TPFOptions{}))
	mux.HandleFunc("/countries/{code}", func(w http.ResponseWriter, r *http.Request) {
		for _, c := range countries() {
			if c.Code == r.PathValue("code") {
				writeJSON(w, c)
				return
			}
		}
		http.NotFound(w, r)
	})
	api, err := currencyAPI()
	mux.Handle("/currencies", api)
	return mux, err
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	// A write fails only if the client has left.
	_ = json.NewEncoder(w).Encode(value)
}
