package access

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/fedquery/fedquery/federation"
)

func TestLimitsHoldAcrossPools(t *testing.T) {
	for _, test := range []struct {
		address, profile string
		// The old pool has a limit of 3, and as many requests in flight.
		limit, atOnce, afterOne int
	}{
		{inMemory, "", 3, 0, 1},
		{inMemory, "", 5, 2, 3},
		{inMemory, "", 2, 0, 0},
		{inMemory, "service", 3, 0, 1},
		{"http://moved.test", "", 3, 3, 3},
	} {
		synctest.Test(t, func(t *testing.T) {
			var old, next Pool
			member := federation.Member{ServiceIRIs: []string{"m"}, Address: inMemory, Access: federation.Access{ParallelLimit: 3}}
			before := old.Client(member)
			member.Address, member.Access = test.address, federation.Access{ParallelLimit: test.limit, Profile: test.profile}
			after := next.Client(member)

			start := func(c *Client, end <-chan struct{}) (begun chan struct{}) {
				begun = make(chan struct{}, 10)
				for range test.limit + 3 {
					go c.Run(t.Context(), "", func(ctx context.Context) (int64, error) { //nolint:errcheck // It is cancelled.
						begun <- struct{}{}
						select {
						case <-end:
						case <-ctx.Done():
						}
						return 0, ctx.Err()
					})
					if synctest.Wait(); c == before && len(begun) == 3 {
						break
					}
				}
				return begun
			}
			end := make(chan struct{})
			start(before, end)
			next.Succeed(&old)
			begun := start(after, nil)
			atOnce := len(begun)
			end <- struct{}{}
			synctest.Wait()
			if atOnce != test.atOnce || len(begun) != test.afterOne {
				t.Errorf("%+v: %d began at once, and %d after an old one had ended", test, atOnce, len(begun))
			}
		})
	}
}
