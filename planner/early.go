package planner

import (
	"context"
	"reflect"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Estimates take a round trip, and mostly confirm the start that the form of the patterns suggests. So that request
// goes out beside them. Its reply waits until the plan runs, or is dropped if the plan has no such request.

// maxEarlyRows is the size up to which a request is worth the risk: that of a pattern with a constant.
const maxEarlyRows = 10_000

// earlyRequest is a request under way, and its sink.
type earlyRequest struct {
	node   *plan.Request
	ctx    context.Context
	cancel context.CancelFunc
	taken  atomic.Bool
	// out is set before adopted is closed.
	out     members.Sink
	adopted chan struct{}
	outcome chan error
}

// startEarly sends the first request of a plan that was made without estimates, or returns nil. Only a SPARQL endpoint
// is asked, since a reply that waits holds nothing of it, and only if the estimates need not queue behind the request.
func startEarly(ctx context.Context, guessed plan.Node) *earlyRequest {
	var first *plan.Request
	plan.Any(guessed, func(n plan.Node) bool {
		first, _ = n.(*plan.Request)
		return first != nil
	})
	if first == nil || len(first.KeyVars) > 0 || !isWorthTheRisk(first) || first.Member.Each != nil ||
		first.Member.Traits.Kind != "sparql" || first.Member.Traits.Parallel < 2 {
		return nil
	}
	e := &earlyRequest{node: first, adopted: make(chan struct{}), outcome: make(chan error, 1)}
	e.ctx, e.cancel = context.WithCancel(ctx)
	go func() {
		request := members.Request{Pattern: first.Pattern, Vars: first.Vars, Dataset: first.Dataset}
		e.outcome <- panics.Call(func() error { return first.Member.Source.(members.Evaluator).Evaluate(e.ctx, request, e) })
	}()
	return e
}

func isWorthTheRisk(request *plan.Request) bool {
	filtered := false
	for op := range algebra.All(request.Pattern) {
		switch op.(type) {
		case *algebra.Filter:
			filtered = true
		case *algebra.Service: // It may do costly work for each row.
			return false
		}
	}
	return filtered || request.Rows <= maxEarlyRows
}

// offerTo gives the reply to the same request in a plan, or else drops it.
func (e *earlyRequest) offerTo(root plan.Node) {
	if e == nil {
		return
	}
	found := root != nil && plan.Any(root, func(n plan.Node) bool {
		request, ok := n.(*plan.Request)
		same := ok && request.Member == e.node.Member && len(request.KeyVars) == 0 && request.Dataset == e.node.Dataset &&
			reflect.DeepEqual(request.Vars, e.node.Vars) && reflect.DeepEqual(request.Pattern, e.node.Pattern)
		if same {
			request.Started = e.adopt
		}
		return same
	})
	if !found {
		e.cancel()
	}
}

func (e *earlyRequest) adopt(ctx context.Context, out members.Sink) (adopted bool, err error) {
	if e.taken.Swap(true) {
		return false, nil
	}
	defer e.cancel()
	defer context.AfterFunc(ctx, e.cancel)()
	e.out = out
	close(e.adopted)
	return true, <-e.outcome
}

func (e *earlyRequest) wait() error {
	select {
	case <-e.adopted:
		return nil
	case <-e.ctx.Done():
		return e.ctx.Err()
	}
}

// Row passes a row on, once there is a sink.
func (e *earlyRequest) Row(terms []rdf.Term) error {
	if err := e.wait(); err != nil {
		return err
	}
	return e.out.Row(terms)
}

// EndResponse is like Row.
func (e *earlyRequest) EndResponse() error {
	if err := e.wait(); err != nil {
		return err
	}
	return e.out.EndResponse()
}
