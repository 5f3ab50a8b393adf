package main

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
)

func init() { scriptCommands["standin"] = startStandin }

const standinUsage = `usage: standin [-delay TIME] [-token SECRET] [-refuse REGEXP] NAME KIND ARG
  sparql FILE, tpf FILE   serves the RDF in a file
  files DIR               serves the files in a folder, whatever the query string
  cut FILE                sends a file as SPARQL results in JSON, and then breaks the connection
  status CODE             answers with that status, and repeats the request's credentials in the body`

// startStandin starts a server on loopback until the script ends, and sets $NAME to its address. The file NAME.log gets
// a line for each request. With -refuse, a request whose line matches gets status 403.
func startStandin(ts *testscript.TestScript, negated bool, args []string) {
	flags := flag.NewFlagSet("standin", flag.ContinueOnError)
	delay, token, refuse := flags.Duration("delay", 0, ""), flags.String("token", "", ""), flags.String("refuse", "^$", "")
	if err := flags.Parse(args); err != nil || negated || flags.NArg() != 3 {
		ts.Fatalf("%s", standinUsage)
	}
	name, handler, refused := flags.Arg(0), standinOf(ts, flags.Arg(1), flags.Arg(2)), regexp.MustCompile(*refuse)
	log, err := os.Create(ts.MkAbs(name + ".log"))
	ts.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		line := strings.Join(strings.Fields(r.Method+" "+r.RequestURI+" "+standin.QueryText(r)), " ")
		fmt.Fprintln(log, line)
		select {
		case <-time.After(*delay):
		case <-r.Context().Done():
			return
		}
		switch {
		case *token != "" && r.Header.Get("Authorization") != "Bearer "+*token:
			http.Error(w, "unknown credentials: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		case refused.MatchString(line):
			http.Error(w, "not for you", http.StatusForbidden)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	ts.Defer(func() {
		server.Close()
		log.Close()
	})
	ts.Setenv(name, server.URL)
}

func standinOf(ts *testscript.TestScript, kind, arg string) http.Handler {
	switch kind {
	case "sparql":
		return standin.SPARQL(datasetIn(ts, arg))
	case "tpf":
		return standin.TPF(datasetIn(ts, arg).Default, standin.TPFOptions{})
	case "files":
		return http.FileServer(http.Dir(ts.MkAbs(arg)))
	case "cut":
		start := ts.ReadFile(arg)
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/sparql-results+json")
			_, _ = io.WriteString(w, start)
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		})
	case "status":
		var code int
		_, err := fmt.Sscan(arg, &code)
		ts.Check(err)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "out of order "+r.Header.Get("Authorization"), code)
		})
	}
	ts.Fatalf("%s", standinUsage)
	return nil
}

func datasetIn(ts *testscript.TestScript, file string) *graph.Dataset {
	var builder graph.DatasetBuilder
	ts.Check(syntax.ReadFile(ts.MkAbs(file), syntax.Options{}, func(quad rdf.Quad) error {
		builder.Add(quad)
		return nil
	}))
	return builder.Dataset()
}
