package faults_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/testkit/faults"
	"github.com/fedquery/fedquery/internal/tuning"
)

var (
	runs      = flag.Int("runs", 320, "how many seeds the fault test tries")
	firstSeed = flag.Int("seed", 0, "the first of them")
)

const prefixes = `PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
PREFIX rml: <http://w3id.org/rml/> PREFIX hydra: <http://www.w3.org/ns/hydra/core#> PREFIX : <http://example.org/>
`

// Every run gives the whole right answer or reports a failure, leaves nothing behind, and remembers no fault.
func TestFaults(t *testing.T) {
	const wave, sideBySide = 80, 20
	if testing.Short() {
		*runs = min(*runs, wave)
	}
	temporary := t.TempDir()
	w := &world{directory: t.TempDir(), answers: rightAnswers(t), servers: map[[2]string]http.Handler{}, tally: map[string]*tally{}}
	t.Setenv("TMPDIR", temporary)
	for _, table := range tables {
		for _, kind := range append(kinds, lookup) {
			w.servers[[2]string{table.member, kind.name}] = kind.serve(table)
		}
	}
	for start, end := *firstSeed, *firstSeed+*runs; start < end; start += wave {
		err := faults.Leaks(temporary, func() {
			var group errgroup.Group
			group.SetLimit(sideBySide)
			for seed := start; seed < min(start+wave, end); seed++ {
				group.Go(func() error {
					r := &run{world: w, seed: uint64(seed), random: rand.New(rand.NewPCG(uint64(seed), 0))}
					if err := r.check(t.Context()); err != nil {
						t.Errorf("-seed %d -runs 1: %v\n%s\nmembers %q, faults %q, %s", seed, err, queries[r.query], r.kinds, r.dealt, r.cache)
					}
					return nil
				})
			}
			_ = group.Wait()
		})
		if err != nil {
			t.Fatalf("-seed %d -runs %d: %v", start, wave, err)
		}
	}
	w.judge(t)
}

// world is what all runs share.
type world struct {
	directory string
	answers   [][]string
	// servers are by member and kind.
	servers map[[2]string]http.Handler

	mu sync.Mutex
	// tally counts the runs that met a fault: all of them, and by fault and by the kind of member that had it.
	tally map[string]*tally
}

type tally struct{ right, failed int }

func (w *world) count(names []string, failed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if w.tally[name] == nil {
			w.tally[name] = &tally{}
		}
		if failed {
			w.tally[name].failed++
		} else {
			w.tally[name].right++
		}
	}
}

// judge keeps the test from passing because no fault happens, or because everything fails.
func (w *world) judge(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(w.tally)) {
		t.Logf("%-16s %5d right %5d failed", name, w.tally[name].right, w.tally[name].failed)
	}
	if *runs < 300 {
		return
	}
	if all := w.tally["with faults"]; all == nil || all.right < *runs/5 || all.failed < *runs/10 {
		t.Errorf("of %d runs, those with faults ended as %+v; want a fifth right and a tenth failed", *runs, all)
	}
	for _, kind := range append(kinds, lookup) {
		if w.tally[kind.name] == nil {
			t.Errorf("no member of the kind %q met a fault", kind.name)
		}
	}
	for _, fault := range faults.HTTPFaults {
		if w.tally[string(fault)] == nil {
			t.Errorf("the fault %q never happened", fault)
		}
	}
}

// run is one query over a federation of its own.
type run struct {
	*world
	seed   uint64
	random *rand.Rand

	query   int
	proxies []*faults.HTTPProxy
	kinds   []string
	cache   string
	dealt   []faults.Fault
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (r *run) check(ctx context.Context) error {
	r.query = r.random.IntN(len(queries))
	defer func() {
		os.RemoveAll(filepath.Join(r.directory, fmt.Sprint(r.seed)))
		for _, proxy := range r.proxies {
			proxy.Close()
		}
	}()
	engine, err := r.open()
	if err != nil {
		return err
	}
	ctx = tuning.With(ctx, tuning.Knobs{MaxKeys: pick(r.random, 0, 0, 3), NoPushdown: r.random.IntN(5) == 0})
	var options []fedquery.QueryOption
	if r.random.IntN(4) == 0 {
		options = append(options, fedquery.WithPartialAnswers())
	}
	failure, wrong := r.ask(ctx, engine, options...)

	var names []string
	for i, proxy := range r.proxies {
		for _, fault := range proxy.Heal() {
			r.dealt, names = append(r.dealt, fault), append(names, "with faults", r.cache, string(fault), r.kinds[i])
		}
	}
	r.count(append(names, "all"), failure != nil)
	harmful := slices.ContainsFunc(r.dealt, func(f faults.Fault) bool { return f != faults.Drip && f != faults.Redirect })
	if failure != nil && !harmful && len(r.dealt) <= 10 && !strings.Contains(failure.Error(), "timed out") {
		wrong = fmt.Errorf("it failed for no reason: %w", failure)
	}
	if wrong != nil {
		return errors.Join(wrong, engine.Close())
	}
	// On a busy machine the short timeouts can strike without a fault, so there are several tries.
	if err := faults.Eventually(func() error {
		failure, wrong = r.ask(ctx, engine)
		return failure
	}); err != nil || wrong != nil {
		return errors.Join(errors.New("after the faults had ended"), err, wrong, engine.Close())
	}
	return errors.Join(engine.Close(), faults.Eventually(func() error {
		if at := slices.IndexFunc(r.proxies, func(p *faults.HTTPProxy) bool { return p.Open() > 0 }); at >= 0 {
			return fmt.Errorf("connections to the member of the kind %q are left open", r.kinds[at])
		}
		return nil
	}))
}

// open starts the proxies, and an engine that knows nothing of them yet.
func (r *run) open() (*fedquery.Engine, error) {
	// A run with few kinds of fault is more often carried to its end, where a wrong answer would show.
	plan := faults.Plan{Rate: pick(r.random, 0.1, 0.25, 0.5)}
	for range pick(r.random, 1, 1, 2, 4) {
		plan.Faults = append(plan.Faults, pick(r.random, faults.HTTPFaults...))
	}
	description := prefixes
	for _, member := range []string{"staff", "guests", "towns", "town"} {
		kind, data := lookup, towns
		if at := slices.IndexFunc(tables, func(t table) bool { return t.member == member }); at >= 0 {
			kind, data = pick(r.random, kinds...), tables[at]
		}
		plan.Seed = r.random.Uint64()
		proxy, err := faults.NewHTTPProxy(cacheable(r.servers[[2]string{data.member, kind.name}], pick(r.random, "", "max-age=600", "no-cache")), plan)
		if err != nil {
			return nil, err
		}
		r.proxies, r.kinds = append(r.proxies, proxy), append(r.kinds, kind.name)
		description += r.describe(member, kind, data, proxy.URL())
	}
	path := filepath.Join(r.directory, fmt.Sprint(r.seed, ".ttl"))
	if err := os.WriteFile(path, []byte(description), 0o600); err != nil {
		return nil, err
	}
	defer os.Remove(path)
	options := fedquery.Options{Descriptions: []string{path}}
	switch r.cache = pick(r.random, "cache off", "cache none", "cache memory", "cache folder"); r.cache {
	case "cache off":
		options.NoCache = true
	case "cache memory":
		options.CacheMemory = 8 << 20
	case "cache folder":
		options.CacheDir = filepath.Join(r.directory, fmt.Sprint(r.seed))
	}
	return fedquery.Open(options)
}

func (r *run) describe(member string, kind kind, t table, address string) string {
	class := "fd:RDFBasedFederationMember"
	if kind.wrapper != nil {
		class = "fd:WrappedFederationMember ; fd:wrapper [ " + kind.wrapper(t) + " ]"
	}
	lifetime := ""
	if r.random.IntN(3) == 0 && !strings.HasPrefix(kind.name, "file") {
		lifetime = `; fq:cacheLifetime "1h"`
	}
	text := fmt.Sprintf(`[] a %s ; fd:serviceURI :%s ; fd:parallelRequestLimit %d ; fd:interface INTERFACE .
		INTERFACE %s ; fq:readTimeout "300ms" ; fq:backoffStart "1ms" ; fq:backoffCap "4ms" ; fq:retry [ fq:on fq:Timeout ; fq:attempts %d ] %s .
		`, class, member, pick(r.random, 1, 2, 10), kind.iface, pick(r.random, 0, 1), lifetime)
	return strings.NewReplacer("INTERFACE", ":"+member+"Interface", "ADDRESS", address).Replace(text)
}

// ask returns the failure that the engine reports, or else what is wrong with its behaviour.
func (r *run) ask(ctx context.Context, engine *fedquery.Engine, options ...fedquery.QueryOption) (failure, wrong error) {
	hang := time.AfterFunc(time.Minute, func() {
		stacks := make([]byte, 1<<22)
		panic(fmt.Sprintf("the run with the seed %d hangs\n%s", r.seed, stacks[:runtime.Stack(stacks, true)]))
	})
	defer hang.Stop()
	var rows []string
	result, failure := engine.Query(ctx, queries[r.query], options...)
	if failure == nil {
		for row, err := range result.Rows() {
			if failure = err; err == nil {
				rows = append(rows, fmt.Sprint(row.Terms()))
			}
		}
	}
	_, named := errors.AsType[*fedquery.MemberError](failure)
	_, blamesUser := errors.AsType[*fedquery.InputError](failure)
	slices.Sort(rows)
	switch {
	case failure == nil && !slices.Equal(rows, r.answers[r.query]):
		return nil, fmt.Errorf("the answer is wrong, with the warnings %q:\ngot  %q\nwant %q", result.Warnings(), rows, r.answers[r.query])
	case blamesUser, failure != nil && !named && !errors.Is(failure, fedquery.ErrPartial):
		return nil, fmt.Errorf("the failure is not reported as a member's: %w", failure)
	case errors.Is(failure, fedquery.ErrPartial):
		return fmt.Errorf("%w: %q", failure, result.Warnings()), nil
	}
	return failure, nil
}
