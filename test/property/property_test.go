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
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/planner/rules"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first world, or 0 for a fresh one")
	worlds    = flag.Uint64("worlds", 2, "how many worlds each test generates")
)

const queriesPerWorld = 25

func TestMain(m *testing.M) {
	flag.Parse()
	if *firstSeed == 0 {
		*firstSeed = uint64(rand.Uint32())
	}
	goleak.VerifyTestMain(m)
}

// limits are the settings of an engine.
type limits struct {
	parallel int
	memory   int64
}

// littleMemory makes operators spill from a few dozen rows on.
const littleMemory = 16 << 10

var usual, serial, cramped = limits{parallel: 10}, limits{parallel: 1}, limits{10, littleMemory}

// variant is a way to run a query that must not change its answer.
type variant struct {
	limits
	knobs     tuning.Knobs
	keepOrder bool
}

// variants are followed by one for each rule that the usual plan has applied, with that rule turned off.
var variants = []variant{
	{limits: usual}, {limits: serial}, {limits: cramped},
	{limits: usual, knobs: tuning.Knobs{MaxKeys: 1}}, {limits: serial, knobs: tuning.Knobs{MaxKeys: 2}},
	{limits: usual, knobs: tuning.Knobs{NoPushdown: true}}, {limits: usual, keepOrder: true},
	{limits: usual, knobs: tuning.Knobs{ManyMembers: 1}},
}

// setting is one kind of world and query.
type setting struct {
	shape
	services int
	// outside returns what patterns outside SERVICE match, and the options that say so.
	outside func(*testing.T, *world) (dataset, fedquery.Options)
}

func local(t *testing.T, w *world) (dataset, fedquery.Options) {
	return w.data[localData], fedquery.Options{Data: []string{w.data[localData].file(t)}}
}

func atFirstMember(_ *testing.T, w *world) (dataset, fedquery.Options) {
	return w.data[w.plain[0]], fedquery.Options{At: w.plain[:1]}
}

func TestLocalData(t *testing.T) { check(t, setting{shape{kinds: allKinds, blanks: true}, 0, local}) }

func TestServiceClauses(t *testing.T) { check(t, setting{shape{kinds: allKinds}, 90, local}) }

func TestHomeEndpoint(t *testing.T) { check(t, setting{shape{kinds: allKinds}, 40, atFirstMember}) }

// With blank nodes a query may also fail, where no single request can show their identity. It is never wrong.
func TestBlankNodesAtMembers(t *testing.T) {
	check(t, setting{shape{kinds: allKinds, blanks: true}, 90, local})
}

func union(_ *testing.T, w *world) (dataset, fedquery.Options) {
	return w.union(), fedquery.Options{At: w.plain}
}

func summarisedUnion(knobs tuning.Knobs) func(*testing.T, *world) (dataset, fedquery.Options) {
	return func(t *testing.T, w *world) (dataset, fedquery.Options) {
		data, options := union(t, w)
		profile, err := open(t, w, options, usual).Profile(tuning.With(t.Context(), knobs), time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		var summary bytes.Buffer
		options.Summary = filepath.Join(t.TempDir(), "summary.json")
		if err := errors.Join(profile.WriteSummary(&summary), os.WriteFile(options.Summary, summary.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		return data, options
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

func TestNamedGraphs(t *testing.T) {
	const sparql, file = federation.SPARQL, federation.File
	mixed := shape{named: true, kinds: []federation.Protocol{sparql, file, sparql, file, federation.TPF}}
	for name, s := range map[string]setting{
		"local":       {mixed, 10, local},
		"one member":  {mixed, 10, atFirstMember},
		"union":       {mixed, 10, union},
		"summarised":  {mixed, 10, summarisedUnion(tuning.Knobs{})},
		"files":       {shape{named: true, kinds: []federation.Protocol{file, file}}, 0, union},
		"blank nodes": {shape{named: true, owned: true, blanks: true, kinds: []federation.Protocol{sparql, sparql, sparql}}, 0, union},
	} {
		t.Run(name, func(t *testing.T) { check(t, s) })
	}
}

// Reports are aggregates and top-k over joins, for which the queries of the other tests seldom have enough rows.
func TestReports(t *testing.T) {
	kinds := []federation.Protocol{federation.SPARQL, federation.SPARQL, loose, loose, federation.BrTPF}
	applied := check(t, setting{shape{kinds: kinds, dense: true}, 100, union})
	for _, rule := range []string{"partial-aggregates", "aggregate-beneath-join", "top-k-into-request", rules.TopKThroughJoin} {
		if applied[rule] == 0 {
			t.Errorf("no query has put the rule %s to the test", rule)
		}
	}
}

// tally counts what became of a test's queries.
type tally struct {
	queries, tooLarge, runs, answered, refused int
	applied                                    map[string]int
}

// check returns how many queries each rule was applied to.
func check(t *testing.T, s setting) map[string]int {
	counts := tally{applied: map[string]int{}}
	for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { checkWorld(t, s, rand.New(rand.NewPCG(seed, 0)), &counts) })
	}
	t.Logf("%+v", counts)
	mayRefuse := counts.runs / 20
	if s.blanks {
		mayRefuse = counts.runs / 2
	}
	if counts.answered < counts.runs/10 || counts.refused > mayRefuse || counts.tooLarge > counts.queries/4 {
		t.Error("too few queries have an answer for the test to mean much")
	}
	return counts.applied
}

func checkWorld(t *testing.T, s setting, random *rand.Rand, counts *tally) {
	w := newWorld(t, random, s.shape)
	outside, options := s.outside(t, w)
	engines := map[limits]*fedquery.Engine{}
	for _, l := range []limits{usual, serial, cramped} {
		engines[l] = open(t, w, options, l)
	}
	g := &generator{Rand: random, world: w, services: s.services, slices: !s.blanks}
	generate, count := g.query, queriesPerWorld
	if s.named {
		g.graphs = 40
	}
	if s.dense {
		generate, count = g.report, 2*queriesPerWorld
	}
	ways := variants
	if s.valued {
		generate, count, ways = g.search, 2*queriesPerWorld, variants[len(variants)-1:]
	}
	for range count {
		text := generate()
		vars, want, ok := expected(t, w, outside, text)
		if !ok {
			counts.tooLarge++
			continue
		}
		counts.queries++
		pending := slices.Clone(ways)
		for i := 0; i < len(pending); i++ {
			v := pending[i]
			var queryOptions []fedquery.QueryOption
			if v.keepOrder {
				queryOptions = append(queryOptions, fedquery.WithKeepOrder())
			}
			result, err := engines[v.limits].Query(tuning.With(t.Context(), v.knobs), text, queryOptions...)
			if err != nil {
				t.Fatalf("%+v: %v\n%s", v, err, text)
			}
			got, err := rowsOf(result, vars)
			if i == 0 && !s.valued {
				for _, rule := range result.Plan(t.Context()).Rules {
					counts.applied[rule]++
					pending = append(pending, variant{limits: usual, knobs: tuning.Knobs{RuleOff: rule}})
				}
			}
			counts.runs++
			switch {
			case s.blanks && errors.Is(err, exec.ErrBlankIdentity), v.limits == cramped && errors.Is(err, fedquery.ErrMemory):
				counts.refused++
			case err != nil || !same(got, want, s.blanks):
				t.Fatalf("%+v: %v\n%s\n%v\n%v\n got %v\nwant %v", v, err, text, result.Plan(t.Context()), vars, sorted(got), sorted(want))
			default:
				counts.answered += min(len(got), 1)
			}
		}
	}
}

func open(t *testing.T, w *world, options fedquery.Options, l limits) *fedquery.Engine {
	options.Custom, options.MaxMemory = w.custom, l.memory
	for _, member := range w.members {
		member.Access.ParallelLimit = l.parallel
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
func expected(t *testing.T, w *world, outside dataset, text string) (vars []string, rows [][]rdf.Term, ok bool) {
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
	for _, s := range (naive{world: w, dataset: outside.chosen(query.Dataset)}).eval(query.Pattern) {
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
