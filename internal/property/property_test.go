package property

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/exec"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/suite"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first world")
	worlds    = flag.Uint64("worlds", 3, "how many worlds each test generates")
)

const queriesPerWorld = 25

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// variants are the ways to run a query that must not change its answer.
var variants = []struct {
	limit     int
	knobs     tuning.Knobs
	keepOrder bool
}{
	{limit: 10}, {limit: 1},
	{limit: 10, knobs: tuning.Knobs{MaxKeys: 1}}, {limit: 1, knobs: tuning.Knobs{MaxKeys: 1}},
	{limit: 10, knobs: tuning.Knobs{MaxKeys: 2}}, {limit: 1, knobs: tuning.Knobs{MaxKeys: 2}},
	{limit: 10, knobs: tuning.Knobs{NoPushdown: true}}, {limit: 10, keepOrder: true},
	{limit: 10, knobs: tuning.Knobs{ManyMembers: 1}},
}

// setting is one kind of world and query.
type setting struct {
	shape
	services int
	// outside returns what patterns outside SERVICE match, and the options that say so.
	outside func(*testing.T, *world) ([]rdf.Triple, fedquery.Options)
}

func local(t *testing.T, w *world) ([]rdf.Triple, fedquery.Options) {
	return w.graphs[localData], fedquery.Options{Data: []string{w.localFile(t)}}
}

func atFirstMember(_ *testing.T, w *world) ([]rdf.Triple, fedquery.Options) {
	return w.graphs[w.plain[0]], fedquery.Options{At: w.plain[:1]}
}

func TestLocalData(t *testing.T) { check(t, setting{shape{kinds: allKinds, blanks: true}, 0, local}) }

func TestServiceClauses(t *testing.T) { check(t, setting{shape{kinds: allKinds}, 90, local}) }

func TestHomeEndpoint(t *testing.T) { check(t, setting{shape{kinds: allKinds}, 40, atFirstMember}) }

// With blank nodes a query may also fail, where no single request can show their identity. It is never wrong.
func TestBlankNodesAtMembers(t *testing.T) {
	check(t, setting{shape{kinds: allKinds, blanks: true}, 90, local})
}

func union(_ *testing.T, w *world) ([]rdf.Triple, fedquery.Options) {
	return w.union(), fedquery.Options{At: w.plain}
}

func summarisedUnion(knobs tuning.Knobs) func(*testing.T, *world) ([]rdf.Triple, fedquery.Options) {
	return func(t *testing.T, w *world) ([]rdf.Triple, fedquery.Options) {
		triples, options := union(t, w)
		profile, err := open(t, w, options, 10).Profile(tuning.With(t.Context(), knobs), time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		var summary bytes.Buffer
		options.Summary = filepath.Join(t.TempDir(), "summary.json")
		if err := errors.Join(profile.WriteSummary(&summary), os.WriteFile(options.Summary, summary.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		return triples, options
	}
}

func TestUnionOfMembers(t *testing.T) {
	endpoints := slices.Repeat([]federation.Protocol{federation.SPARQL}, 3)
	for name, s := range map[string]shape{
		"overlapping":         {kinds: allKinds},
		"own subjects":        {kinds: endpoints, owned: true},
		"own subjects, mixed": {kinds: []federation.Protocol{federation.SPARQL, federation.TPF, federation.TPF}, owned: true},
		"blank nodes":         {kinds: endpoints, owned: true, blanks: true},
	} {
		t.Run(name+"/probed", func(t *testing.T) { check(t, setting{s, 10, union}) })
		t.Run(name+"/summarised", func(t *testing.T) { check(t, setting{s, 10, summarisedUnion(tuning.Knobs{})}) })
		if s.blanks {
			t.Run(name+"/counted", func(t *testing.T) { check(t, setting{s, 10, summarisedUnion(tuning.Knobs{MaxScanned: 1})}) })
		}
	}
}

func check(t *testing.T, s setting) {
	var runs, refused, answered int
	for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			w := newWorld(t, random, s.shape)
			outside, options := s.outside(t, w)
			engines := map[int]*fedquery.Engine{1: open(t, w, options, 1), 10: open(t, w, options, 10)}
			g := &generator{Rand: random, world: w, services: s.services, slices: !s.blanks}
			for range queriesPerWorld {
				text := g.selection(2, true)
				vars, want, ok := expected(t, w, outside, text)
				if !ok {
					continue
				}
				for _, variant := range variants {
					var queryOptions []fedquery.QueryOption
					if variant.keepOrder {
						queryOptions = append(queryOptions, fedquery.WithKeepOrder())
					}
					result, err := engines[variant.limit].Query(tuning.With(t.Context(), variant.knobs), text, queryOptions...)
					if err != nil {
						t.Fatalf("%v\n%s", err, text)
					}
					got, err := rowsOf(result, vars)
					if runs++; s.blanks && errors.Is(err, exec.ErrBlankIdentity) {
						refused++
						continue
					}
					if err != nil || !same(got, want, s.blanks) {
						t.Fatalf("%+v: %v\n%s\n%v\n%v\n got %v\nwant %v", variant, err, text, result.Plan(t.Context()), vars, sorted(got), sorted(want))
					}
					answered += min(len(got), 1)
				}
			}
		})
	}
	if t.Logf("%d runs, %d with rows, %d refused", runs, answered, refused); answered < runs/5 {
		t.Error("too few queries have an answer for the test to mean much")
	}
}

func open(t *testing.T, w *world, options fedquery.Options, limit int) *fedquery.Engine {
	for _, member := range w.members {
		member.Access.ParallelLimit = limit
		options.Members = append(options.Members, member)
	}
	engine, err := fedquery.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { engine.Close() })
	return engine
}

// expected returns the naive answer, unless that takes too long.
func expected(t *testing.T, w *world, outside []rdf.Triple, text string) (vars []string, rows [][]rdf.Term, ok bool) {
	query, err := sparql.Parse(text, sparql.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if cause := recover(); cause != nil && cause != (tooLarge{}) {
			panic(cause)
		}
	}()
	vars, w.effort = algebra.Possible(query.Pattern), 0
	for _, s := range (naive{world: w, graph: outside}).eval(query.Pattern) {
		rows = append(rows, rowOf(vars, func(name string) rdf.Term { return s[name] }))
	}
	return vars, rows, true
}

func rowOf(vars []string, get func(string) rdf.Term) []rdf.Term {
	row := make([]rdf.Term, len(vars))
	for i, name := range vars {
		row[i] = get(name)
	}
	return row
}

func rowsOf(result *fedquery.Result, vars []string) (rows [][]rdf.Term, err error) {
	for row, err := range result.Rows() {
		if err != nil {
			return nil, err
		}
		rows = append(rows, rowOf(vars, row.Get))
	}
	return rows, nil
}

// same compares bags of rows. Two requests to one member label its blank nodes apart, as two SERVICE clauses may, so
// where nothing in the query compares them, their labels do not count.
func same(got, want [][]rdf.Term, blanks bool) bool {
	if !blanks {
		return suite.IsomorphicRows(got, want)
	}
	return slices.Equal(sorted(got), sorted(want))
}

func sorted(rows [][]rdf.Term) (lines []string) {
	for _, row := range rows {
		row = slices.Clone(row)
		for i := range row {
			if row[i].IsBlank() {
				row[i] = rdf.Blank("b")
			}
		}
		lines = append(lines, fmt.Sprintln(row))
	}
	slices.Sort(lines)
	return lines
}
