//go:build interop

package testbed

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	library "github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/testkit/faults"
	"github.com/fedquery/fedquery/testbed/world"
)

var faultRuns = flag.Int("fault-runs", 160, "how many seeds the fault test of Bolt tries; those of FTP and SFTP try a quarter")

func TestBoltUnderFaults(t *testing.T) {
	faultTrial{
		host: must(bed.Host(Neo4j))(t), member: must(federation.Load(describe(t, "neo4j.ttl")))(t).Members[0],
		runs: *faultRuns, rates: []float64{0.05, 0.15, 0.3},
		queries: []string{
			`SELECT * { SERVICE world:air { airport:VIE edge:route ?to . ?to property:city ?city } }`,
			`SELECT * { SERVICE world:air { ?a a label:country ; property:desc ?name } }`,
			`SELECT * { SERVICE world:air { airport:GRZ edge:route ?to } OPTIONAL { SERVICE world:air { ?to edge:route airport:JFK ; property:city ?city } } }`,
			`SELECT * { SERVICE world:air { airport:VIE edge:route ?to } MINUS { SERVICE world:air { airport:MUC edge:route ?to } } }`,
			`SELECT ?country (COUNT(*) AS ?n) { SERVICE world:air { airport:VIE edge:route ?to . ?to property:country ?country } } GROUP BY ?country`,
			`SELECT * { VALUES ?a { airport:GRZ airport:LNZ airport:SZG } ?a edge:route ?to }`,
		},
	}.run(t)
}

// FTP's data connections do not pass the proxy.
func TestFileServersUnderFaults(t *testing.T) {
	description, hosts := describeFiles(t)
	for _, s := range []*Server{FTP, SFTP} {
		t.Run(s.Name, func(t *testing.T) {
			described := must(federation.Load(description))(t).Members
			member := described[slices.IndexFunc(described, func(m federation.Member) bool { return m.ServiceIRIs[0] == world.Base+s.Name })]
			member.Address = strings.TrimSuffix(member.Address, "/") + "/O/"
			if s == SFTP { // The proxy's address is not among the known hosts.
				_, member.Files.HostKey, _ = strings.Cut(string(must(os.ReadFile(member.Files.KnownHostsFile))(t)), " ")
			}
			faultTrial{
				host: hosts[s], member: member, runs: *faultRuns / 4, rates: []float64{0.03, 0.1, 0.2},
				queries: []string{`SELECT * { ?s ?p ?o }`},
			}.run(t)
		})
	}
}

// faultTrial puts a member behind a proxy that breaks its packets. It must give the answer that it gives without one,
// or the query must fail.
type faultTrial struct {
	member federation.Member
	// host is the part of the member's address that the proxy's replaces.
	host    string
	queries []string
	runs    int
	// rates are shares of the packets that get a fault.
	rates []float64
}

func (f faultTrial) run(t *testing.T) {
	var answers [][]string
	sound := must(openOver(f.member))(t)
	for i, query := range f.queries {
		if answers = append(answers, must(sortedRows(t, sound, query))(t)); len(answers[i]) < 5 {
			t.Fatalf("%s has only %d rows", query, len(answers[i]))
		}
	}
	must(0, sound.Close())(t)

	const wave = 80
	var right, failed atomic.Int64
	for start := 0; start < f.runs; start += wave {
		temporary := t.TempDir()
		t.Setenv("TMPDIR", temporary)
		must(0, faults.Leaks(temporary, func() {
			var group errgroup.Group
			group.SetLimit(8)
			for seed := start; seed < min(start+wave, f.runs); seed++ {
				group.Go(func() error {
					query := seed % len(f.queries)
					switch dealt, failure, wrong := f.check(t, uint64(seed), f.queries[query], answers[query]); {
					case wrong != nil:
						t.Errorf("seed %d, after %q: %v\n%s", seed, dealt, wrong, f.queries[query])
					case len(dealt) > 0 && failure == nil:
						right.Add(1)
					case len(dealt) > 0:
						failed.Add(1)
					}
					return nil
				})
			}
			_ = group.Wait()
		}))(t)
	}
	t.Logf("of %d runs, %d met a fault and were right, and %d met one and failed", f.runs, right.Load(), failed.Load())
	if int(right.Load()) < f.runs/10 || int(failed.Load()) < f.runs/20 {
		t.Error("want a tenth right despite faults, and a twentieth failed")
	}
}

// check makes one run. It returns the failure that the engine reports, and what is wrong with its behaviour.
func (f faultTrial) check(t *testing.T, seed uint64, query string, want []string) (dealt []faults.Fault, failure, wrong error) {
	random := rand.New(rand.NewPCG(seed, 0))
	fault := faults.TCPFaults[random.IntN(len(faults.TCPFaults))]
	proxy, err := faults.NewTCPProxy(f.host, faults.Plan{Seed: seed, Rate: f.rates[random.IntN(len(f.rates))], Faults: []faults.Fault{fault}})
	if err != nil {
		return nil, nil, err
	}
	defer proxy.Close()
	// On a busy machine a short timeout strikes without a fault, so only a stall gets one.
	patience := 20 * time.Second
	if fault == faults.Stall {
		patience = 1500 * time.Millisecond
	}
	behind := f.member
	behind.Address = strings.Replace(behind.Address, f.host, proxy.Addr().String(), 1)
	behind.Access = federation.Access{
		Auth: behind.Access.Auth, ParallelLimit: 1 + random.IntN(3), ConnectTimeout: patience, ReadTimeout: patience,
		BackoffStart: time.Millisecond, BackoffCap: 4 * time.Millisecond, Retries: []federation.Retry{{Timeouts: true, Attempts: random.IntN(2)}},
	}
	engine, err := openOver(behind)
	if err != nil {
		return nil, nil, err
	}
	defer engine.Close()
	rows, failure := sortedRows(t, engine, query)
	dealt = proxy.Heal()
	if _, named := errors.AsType[*library.MemberError](failure); failure != nil && !named {
		return dealt, failure, fmt.Errorf("the failure is not reported as a member's: %w", failure)
	} else if failure == nil && !slices.Equal(rows, want) {
		return dealt, nil, fmt.Errorf("got %d rows, want %d", len(rows), len(want))
	}
	if err := faults.Eventually(func() error { rows, err = sortedRows(t, engine, query); return err }); err != nil || !slices.Equal(rows, want) {
		return dealt, failure, errors.Join(fmt.Errorf("got %d rows once the faults had ended", len(rows)), err)
	}
	return dealt, failure, errors.Join(engine.Close(), faults.Eventually(func() error {
		if open := proxy.Open(); open > 0 {
			return fmt.Errorf("%d connections are left open", open)
		}
		return nil
	}))
}

func openOver(member federation.Member) (*library.Engine, error) {
	return library.Open(library.Options{Members: []federation.Member{member}, Prefixes: map[string]string{
		"world": world.Base, "airport": world.Base + "airport/", "edge": world.Base + "edge/", "label": world.Base + "label/",
		"property": world.Base + "property/",
	}})
}

func sortedRows(t *testing.T, engine *library.Engine, query string) (rows []string, failure error) {
	hang := time.AfterFunc(time.Minute, func() { panic("a query hangs: " + query) })
	defer hang.Stop()
	result, err := engine.Query(t.Context(), query)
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
