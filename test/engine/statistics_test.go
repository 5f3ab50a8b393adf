package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/internal/testkit/memory"
	"github.com/fedquery/fedquery/members"
)

func count(t *testing.T, engine *fedquery.Engine, query string) (rows int) {
	t.Helper()
	result, err := engine.Query(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range result.Rows() {
		if err != nil {
			t.Fatal(err)
		}
		rows++
	}
	return rows
}

func TestAnObservedCountOfZeroRulesNoMemberOut(t *testing.T) {
	b := newBench(t)
	var filled atomic.Bool
	empty, full := standin.SPARQL(dataset(t, "")), standin.SPARQL(dataset(t, ":x :p 1 ."))
	b.serve("a", federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if filled.Load() {
			full.ServeHTTP(w, r)
		} else {
			empty.ServeHTTP(w, r)
		}
	}))
	b.endpoint("b", ":x :q 2 .")
	engine := b.open()
	for want := range 2 {
		if got := count(t, engine, "SELECT * { SERVICE :a { ?s :p ?o } SERVICE :b { ?s :q ?v } }"); got != want {
			t.Errorf("got %d rows, want %d", got, want)
		}
		filled.Store(true)
	}
}

// stalling lets the probes of source selection run into their deadline.
type stalling struct {
	*memory.Evaluator
	probes atomic.Int64
}

func (s *stalling) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	if !strings.Contains(fmt.Sprint(request.Vars), "count") {
		return s.Evaluator.Evaluate(ctx, request, out)
	}
	s.probes.Add(1)
	<-ctx.Done()
	return ctx.Err()
}

func TestAMemberThatStallsAProbeDelaysOneQuery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		slow := &stalling{Evaluator: &memory.Evaluator{Kind: memory.Exact, Data: dataset(t, ":x :p 1 .")}}
		b.options.Custom = map[string]members.Member{ns + "slow": slow, ns + "file": memory.Loader{Data: dataset(t, ":y :p 2 .")}}
		engine := b.open()

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := engine.Query(ctx, "SELECT * { ?s :p ?o }"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("planning past the query's deadline gave %v", err)
		}
		for range 2 {
			if got := count(t, engine, "SELECT * { ?s :p ?o }"); got != 2 {
				t.Errorf("got %d rows", got)
			}
		}
		if got := slow.probes.Load(); got != 2 {
			t.Errorf("got %d probes, want one that was cancelled and one that stalled", got)
		}
	})
}

// A join that is ordered again, or repeated for more rows, gives each row once and still fails with its member.
func TestPlansThatChangeWhileTheyRun(t *testing.T) {
	b := newBench(t)
	b.endpoint("tags", repeated(1000, ":s# :tagged :hot ; :rank # ."))
	b.endpoint("parts", repeated(1000, ":s# :part # ."))
	b.endpoint("few", ":s3 :rare 1 . :s700 :rare 2 .")
	b.serve("down", federation.SPARQL, http.NotFoundHandler())
	const replanned = `SELECT ?part { VALUES ?t { :hot } SERVICE :tags { ?s :tagged ?t }
		SERVICE :parts { ?s :part ?part FILTER(?part >= 0) } SERVICE :%s { ?s :rare ?r } }`
	o := b.run(t.Context(), fmt.Sprintf(replanned, "few"))
	b.mentions(fmt.Sprint(o.rows, o.err, o.Plan(t.Context())), "[3 700] <nil>", "replan")
	b.expectError(fmt.Sprintf(replanned, "down"), ns+"down")

	const widened = "SELECT ?rank { SERVICE :tags { ?s :rank ?rank } FILTER EXISTS { SERVICE :%s { ?s :rare ?r } } } ORDER BY DESC(?rank) LIMIT %d"
	for limit, want := range map[int]string{1: "[700] <nil>", 5: "[3 700] <nil>"} {
		o = b.run(t.Context(), fmt.Sprintf(widened, "few", limit))
		b.mentions(fmt.Sprint(o.rows, o.err, o.Plan(t.Context())), want, "widen")
	}
	b.expectError(fmt.Sprintf(widened, "down", 1), ns+"down")
}
