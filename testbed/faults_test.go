//go:build interop

package testbed

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	library "github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/faults"
	"github.com/fedquery/fedquery/testbed/world"
)

var faultRuns = flag.Int("fault-runs", 160, "how many seeds the fault test of Bolt tries")

var boltFaultQueries = []string{
	`SELECT * { SERVICE world:air { airport:VIE edge:route ?to . ?to property:city ?city } }`,
	`SELECT * { SERVICE world:air { ?a a label:country ; property:desc ?name } }`,
	`SELECT * { SERVICE world:air { airport:GRZ edge:route ?to } OPTIONAL { SERVICE world:air { ?to edge:route airport:JFK ; property:city ?city } } }`,
	`SELECT * { SERVICE world:air { airport:VIE edge:route ?to } MINUS { SERVICE world:air { airport:MUC edge:route ?to } } }`,
	`SELECT ?country (COUNT(*) AS ?n) { SERVICE world:air { airport:VIE edge:route ?to . ?to property:country ?country } } GROUP BY ?country`,
	`SELECT * { VALUES ?a { airport:GRZ airport:LNZ airport:SZG } ?a edge:route ?to }`,
}

// Behind a proxy that breaks its packets, Neo4j gives the answer that it gives without one, or the query fails.
func TestBoltUnderFaults(t *testing.T) {
	host := must(bed.Hosts(Neo4j))(t)[Neo4j]
	member := must(federation.Load(describe(t, "neo4j.ttl")))(t).Members[0]
	open := func(member federation.Member) (*library.Engine, error) {
		return library.Open(library.Options{Members: []federation.Member{member}, Prefixes: map[string]string{
			"world": world.Base, "airport": world.Base + "airport/", "edge": world.Base + "edge/", "label": world.Base + "label/",
			"property": world.Base + "property/",
		}})
	}
	ask := func(engine *library.Engine, query int) (rows []string, failure error) {
		hang := time.AfterFunc(time.Minute, func() { panic("a query hangs: " + boltFaultQueries[query]) })
		defer hang.Stop()
		result, err := engine.Query(t.Context(), boltFaultQueries[query])
		if err != nil {
			return nil, err
		}
		for row, err := range result.Rows() {
			if err != nil {
				return nil, err
			}
			rows = append(rows, fmt.Sprint(row.Terms()))
		}
		return slices.Sorted(slices.Values(rows)), nil
	}
	var answers [][]string
	sound := must(open(member))(t)
	for query := range boltFaultQueries {
		if answers = append(answers, must(ask(sound, query))(t)); len(answers[query]) < 5 {
			t.Fatalf("%s has only %d rows", boltFaultQueries[query], len(answers[query]))
		}
	}
	must(0, sound.Close())(t)

	var right, failed atomic.Int64
	check := func(seed uint64) error {
		random := rand.New(rand.NewPCG(seed, 0))
		query, fault := random.IntN(len(answers)), faults.TCPFaults[random.IntN(len(faults.TCPFaults))]
		proxy, err := faults.NewTCPProxy(host, faults.Plan{Seed: seed, Rate: []float64{0.05, 0.15, 0.3}[random.IntN(3)], Faults: []faults.Fault{fault}})
		if err != nil {
			return err
		}
		defer proxy.Close()
		behind := member
		behind.Address = "bolt://" + proxy.Addr().String()
		behind.Access = federation.Access{
			ParallelLimit: 1 + random.IntN(3), ConnectTimeout: 500 * time.Millisecond, ReadTimeout: 500 * time.Millisecond,
			BackoffStart: time.Millisecond, BackoffCap: 4 * time.Millisecond, Retries: []federation.Retry{{Timeouts: true, Attempts: random.IntN(2)}},
		}
		engine, err := open(behind)
		if err != nil {
			return err
		}
		defer engine.Close()
		rows, failure := ask(engine, query)
		_, named := errors.AsType[*library.MemberError](failure)
		switch dealt := proxy.Heal(); {
		case failure == nil && !slices.Equal(rows, answers[query]):
			return fmt.Errorf("query %d after %q: got %d rows, want %d", query, dealt, len(rows), len(answers[query]))
		case failure != nil && !named:
			return fmt.Errorf("query %d after %q: the failure is not reported as a member's: %w", query, dealt, failure)
		case len(dealt) > 0 && failure == nil:
			right.Add(1)
		case len(dealt) > 0:
			failed.Add(1)
		}
		if err := faults.Eventually(func() error { rows, failure = ask(engine, query); return failure }); err != nil || !slices.Equal(rows, answers[query]) {
			return errors.Join(fmt.Errorf("query %d has %d rows after %s had ended", query, len(rows), fault), err)
		}
		return errors.Join(engine.Close(), faults.Eventually(func() error {
			if open := proxy.Open(); open > 0 {
				return fmt.Errorf("query %d after %s: %d connections are left open", query, fault, open)
			}
			return nil
		}))
	}
	const wave = 80
	for start := 0; start < *faultRuns; start += wave {
		must(0, faults.Leaks(t.TempDir(), func() {
			var group errgroup.Group
			group.SetLimit(10)
			for seed := start; seed < min(start+wave, *faultRuns); seed++ {
				group.Go(func() error {
					if err := check(uint64(seed)); err != nil {
						t.Errorf("seed %d: %v", seed, err)
					}
					return nil
				})
			}
			_ = group.Wait()
		}))(t)
	}
	t.Logf("of %d runs, %d met a fault and were right, and %d met one and failed", *faultRuns, right.Load(), failed.Load())
	if int(right.Load()) < *faultRuns/10 || int(failed.Load()) < *faultRuns/20 {
		t.Error("want a tenth right despite faults, and a twentieth failed")
	}
}
