package demo

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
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
	// folder holds the description and the database.
	folder string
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
	folder, err := os.MkdirTemp("", "fedquery-demo-")
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	described, err := load(folder, text)
	if err != nil {
		return nil, errors.Join(err, listener.Close(), os.RemoveAll(folder))
	}
	f := &Federation{
		Description: text, Members: described.Members, Prefixes: map[string]string{"": namespace}, Examples: examples(),
		About: map[string]string{
			namespace + "routes":     "a SPARQL endpoint",
			namespace + "fares":      "a SQLite database of made-up fares, seen as RDF through an R2RML mapping",
			namespace + "airports":   "a Triple Pattern Fragments server",
			namespace + "countries":  "a JSON API, seen as RDF through an RML mapping",
			namespace + "currencies": "a GraphQL API",
		},
		server: &http.Server{Handler: members, ReadHeaderTimeout: 10 * time.Second},
		folder: folder,
	}
	// Serve ends only with Close.
	go func() { _ = f.server.Serve(listener) }()
	return f, nil
}

// Close stops the members and removes their files. Close the engine that uses them first.
func (f *Federation) Close() error { return errors.Join(f.server.Close(), os.RemoveAll(f.folder)) }

// load writes the description, and the database that it names, into a folder and reads it from there.
func load(folder, text string) (*federation.Federation, error) {
	path := filepath.Join(folder, "federation.ttl")
	err := errors.Join(os.WriteFile(path, []byte(text), 0o600), writeFares(filepath.Join(folder, "fares.db")))
	if err != nil {
		return nil, fmt.Errorf("cannot write the demo's files: %w", err)
	}
	return federation.Load(path)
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
