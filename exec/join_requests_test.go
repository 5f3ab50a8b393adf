package exec

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// The first member answers only once the second has been asked, and it has fewer keys than the second.
func TestKeysGoAheadOfTheirRows(t *testing.T) {
	for _, count := range []int{5, 70, 2 * maxKeysAhead} {
		for _, limit := range []int64{roomy, tight} {
			keys, some, asked := numbers("k", count), numbers("k", count-3), make(chan struct{})
			if count > maxKeysAhead { // None of these go ahead.
				close(asked)
			}
			var once sync.Once
			first := request(some, func(ctx context.Context, request members.Request, out members.Sink) error {
				select {
				case <-asked:
					return serve(some)(ctx, request, out)
				case <-ctx.Done():
					return ctx.Err()
				}
			}, "k")
			second := request(keys, func(ctx context.Context, request members.Request, out members.Sink) error {
				if count <= maxKeysAhead {
					once.Do(func() { close(asked) })
				}
				return serve(keys)(ctx, request, out)
			}, "k")
			node := joinOf(plan.Optional, joinOf(plan.Inner, keys, first, "", "k"), second, "", "k")
			node.KeysFrom = keys
			run{limit: limit}.of(t, aggregate(node, "COUNT", "?k")).want(t, fmt.Sprint(count-3))
		}
	}
}

func TestAMemberThatScansAndAggregatesIsAskedOnce(t *testing.T) {
	for count, wantKeys := range map[int]bool{10: true, 3 * maxWaiting: false} {
		var requests atomic.Int32
		data := numbers("k", count)
		right := request(data, func(ctx context.Context, request members.Request, out members.Sink) error {
			if requests.Add(1); len(request.Keys) > 0 != wantKeys {
				return fmt.Errorf("it got %d keys", len(request.Keys))
			}
			return serve(data)(ctx, request, out)
		}, "k")
		right.Pattern, right.Member.Traits.Scans = &algebra.Group{Input: algebra.JoinOf(), Keys: []string{"k"}}, true
		node := joinOf(plan.Inner, data, right, "", "k")
		node.MaxKeys, node.FullBatchesOnly = 4*maxWaiting, true
		node.Estimate = func(context.Context) (members.Estimate, bool) { return members.Estimate{}, false }
		run{limit: roomy}.of(t, aggregate(node, "COUNT", "?k")).want(t, fmt.Sprint(count))
		if requests.Load() != 1 {
			t.Errorf("%d keys took %d requests", count, requests.Load())
		}
	}
}
