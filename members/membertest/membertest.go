package membertest

import (
	"cmp"
	"slices"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

// Fixture is a running member and what it should answer.
type Fixture struct {
	// Member is an Evaluator or a Loader. Run closes it if it is an io.Closer.
	Member members.Member
	// View is the member's whole RDF view. Its blank nodes need not have the member's labels.
	View []rdf.Triple
	// Arguments are those of the call that gives View, for a Loader with parameters.
	Arguments map[string]rdf.Term
	// Rounds is how many queries each check derives. The default is 8.
	Rounds int
	// Seed picks the queries.
	Seed uint64
	// Skip maps the name of a check, which is that of its subtest, to the reason why the member cannot pass it.
	Skip map[string]string
}

const (
	serviceIRI    = "http://example.org/membertest"
	defaultRounds = 8
)

// suite is one run over one member.
type suite struct {
	Fixture
	graph  *graph.Graph
	engine *fedquery.Engine
}

type check struct {
	name string
	run  func(*testing.T, *suite)
}

// Run calls start once, and runs each check as a subtest.
//
// These checks compare answers, with pushdown on and off and with batches of one key, two keys and the usual size:
// view, stars, chains, cycles, constants, variable-predicates, repeated-variables, filters, optional, minus, exists,
// union, distinct, limit, order, counts, paths and keys. These call the member directly: accepts, keys-as-given,
// no-columns, sink-errors, cancellation and concurrency. These offer patterns to a [members.Negotiator], and compare
// its replies, the inexact ones after the engine's repair: offered-filters, offered-distinct, offered-slices,
// offered-top-k and offered-groups.
func Run(t *testing.T, start func(*testing.T) Fixture) {
	t.Helper()
	s := &suite{Fixture: start(t)}
	s.Rounds = cmp.Or(s.Rounds, defaultRounds)
	s.graph = graph.Of(s.View...)
	var err error
	s.engine, err = fedquery.Open(fedquery.Options{Custom: map[string]members.Member{serviceIRI: s.Member}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := s.engine.Close(); err != nil {
			t.Errorf("closing the member: %v", err)
		}
	}()
	if len(s.View) == 0 {
		t.Fatal("the view is empty, so no query can be derived from it")
	}
	checks := slices.Concat(answerChecks(), contractChecks(), offerChecks())
	for name, reason := range s.Skip {
		if !slices.ContainsFunc(checks, func(c check) bool { return c.name == name }) || reason == "" {
			t.Errorf("Skip[%q] must name a check and give a reason", name)
		}
	}
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) {
			if reason := s.Skip[c.name]; reason != "" {
				t.Skip(reason)
			}
			c.run(t, s)
		})
	}
}
