package server_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/server"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// faulty is a member that panics in one of its methods.
type faulty string

func (f faulty) at(method faulty) {
	if f == method {
		panic("a bug in " + method)
	}
}

func (f faulty) Traits() members.Traits  { f.at("Traits"); return members.Traits{} }
func (f faulty) Accepts(algebra.Op) bool { f.at("Accepts"); return true }
func (f faulty) Close() error            { f.at("Close"); return nil }

func (f faulty) Estimate(context.Context, members.Request) (members.Estimate, error) {
	return members.Estimate{Rows: 1}, nil
}

func (f faulty) Evaluate(_ context.Context, request members.Request, out members.Sink) error {
	f.at("Evaluate")
	return out.Row(make([]rdf.Term, len(request.Vars)))
}

func (f faulty) Explain(context.Context, members.Request) (string, error) {
	f.at("Explain")
	return "", nil
}

func TestPanicFailsOneRequest(t *testing.T) {
	const query = "SELECT * { SERVICE :m { ?s ?p ?o } }"
	with := func(method faulty) fedquery.Options {
		return fedquery.Options{Custom: map[string]members.Member{ex + "m": method}}
	}
	for _, test := range []struct {
		method faulty
		path   string
		status int
	}{
		{"Accepts", "/sparql", 500},
		{"Evaluate", "/sparql", 500},
		{"Explain", "/query-inspect", 500},
		{"Explain", "/workbench/explain", 500},
		{"Evaluate", "/workbench/run", 200},
		{"Evaluate", "/workbench/health", 200},
	} {
		t.Run(string(test.method)+test.path, func(t *testing.T) {
			var log strings.Builder
			s := start(t, with(test.method), server.Options{MaxRunning: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))})
			s.do("POST", test.path, query, "Content-Type", "application/sparql-query").is(t, test.status, "a bug in")
			s.ask("ASK {}").is(t, 200, "true")
			if err := s.Shutdown(t.Context()); err != nil {
				t.Fatal(err)
			}
			if test.status == 500 && !strings.Contains(log.String(), "panics_test.go") {
				t.Errorf("the log has no stack: %s", &log)
			}
		})
	}

	s := start(t, with("Close"), server.Options{})
	if err := s.Reload(with("Traits")); err == nil {
		t.Error("the reload succeeded")
	}
	if err := s.Reload(over()); err != nil {
		t.Error(err)
	}
	s.ask("ASK {}").is(t, 200, "true")
}
