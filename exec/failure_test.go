package exec

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
)

func TestPanicFailsTheQuery(t *testing.T) {
	data := numbers("k", 500)
	broken := request(data, func(context.Context, members.Request, members.Sink) error { panic("bug") })
	// It stands for a bug in an operator: Plan panics on whichever goroutine runs the node.
	buggy := &plan.Deferred{Leaf: data.Leaf, Plan: func(context.Context, []rdf.Term) (plan.Node, error) { panic("bug") }}
	stalled := request(data, func(ctx context.Context, _ members.Request, _ members.Sink) error {
		<-ctx.Done()
		return ctx.Err()
	}, "k")
	estimating := joinOf(plan.Inner, data, stalled, "", "k")
	estimating.Estimate = func(context.Context) (members.Estimate, bool) { panic("bug") }
	for name, node := range map[string]plan.Node{
		"evaluator":  broken,
		"loader":     load(data, func(members.Call, func(rdf.Quad) error) error { panic("bug") }),
		"silent":     &plan.Silent{Unary: over(broken)},
		"operator":   buggy,
		"branch":     union(remote(data), buggy),
		"left side":  joinOf(plan.Inner, buggy, remote(data), ""),
		"right side": joinOf(plan.Inner, data, buggy, ""),
		"estimate":   estimating,
	} {
		got := run{limit: roomy, allowPartial: true}.of(t, node)
		if _, ok := errors.AsType[*panics.Error](got.err); !ok {
			t.Errorf("%s: got %v", name, got.err)
		}
	}
}

func TestPanicAboveAMemberFailsTheQuery(t *testing.T) {
	for name, evaluate := range map[string]func(context.Context, members.Request, members.Sink) error{
		"on the timer's goroutine": func(ctx context.Context, _ members.Request, out members.Sink) error {
			err := out.Row(parseRow("1"))
			<-ctx.Done()
			return err
		},
		"on the member's own goroutine": func(_ context.Context, _ members.Request, out members.Sink) error {
			done := make(chan error)
			go func() { done <- errors.Join(out.Row(parseRow("1")), out.EndResponse()) }()
			return <-done
		},
	} {
		err := run{limit: roomy, each: func(*Execution) { panic("bug") }}.of(t, request(table("k"), evaluate)).err
		if _, ok := errors.AsType[*panics.Error](err); !ok || strings.Contains(err.Error(), "member") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// countdown is a context that is cancelled once its error has been asked for often enough.
type countdown struct {
	context.Context
	checks *int
}

func (c countdown) Err() error {
	*c.checks--
	if *c.checks < 0 {
		return context.Canceled
	}
	return nil
}

// Each plan works for long between two batches. It must look at the context meanwhile, and give no row afterwards.
func TestLoopsWithoutOutputAreCancelled(t *testing.T) {
	rows := numbers("a", batchRows)
	many := bind(numbers("i", 50_000), "MD5(STR(?i))", "a")
	for name, test := range map[string]struct {
		node   plan.Node
		checks int
	}{
		"filter": {filter(rows, "?a < 0"), 100},
		"group":  {aggregate(rows, "SUM", "?a"), 100},
		"sort":   {orderBy(many, "?a", 0), 2*50_000 + 500},
	} {
		x := New(roomy)
		x.ctx = t.Context()
		err := compiler{Execution: x}.operatorOf(test.node)(countdown{t.Context(), &test.checks}, scope{}, func([]Row) error {
			return errors.New("a row was given")
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestJoinWithoutMatchesIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// Only the first left row has matches, and 2.5 billion pairs follow it.
	node := joinOf(plan.Inner, numbers("a", 50_000), numbers("b", 50_000), "?a < 1 && ?b < 256")
	got := run{limit: roomy, each: func(*Execution) { cancel() }}.under(ctx, t, node)
	if !errors.Is(got.err, context.Canceled) {
		t.Errorf("got %v", got.err)
	}
}
