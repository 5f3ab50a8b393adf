package access

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fedquery/fedquery/federation"
)

func slow(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) }

func getAll(ctx context.Context, t *testing.T, n int, clients ...*Client) time.Duration {
	start := time.Now()
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { mustGet(ctx, t, clients[i%len(clients)], inMemory) })
	}
	group.Wait()
	return time.Since(start)
}

func TestDefaultLimitAndConnectionReuse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := onFakeClock(t, federation.Access{}, slow)
		var dials atomic.Int32
		dial := c.dial
		c.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			dials.Add(1)
			return dial(ctx, network, address)
		}
		if took := getAll(t.Context(), t, 31, c) + getAll(t.Context(), t, 10, c); took != 5*time.Second || dials.Load() != 10 {
			t.Errorf("took %v and %d connections", took, dials.Load())
		}
	})
}

func TestHeavyQueryCannotStarveLightOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := onFakeClock(t, federation.Access{ParallelLimit: 1}, slow)
		heavy, _ := newQuery(t)
		light, _ := newQuery(t)
		var group sync.WaitGroup
		group.Go(func() { getAll(heavy, t, 50, c) })
		synctest.Wait()
		if took := getAll(light, t, 1, c); took != 3*time.Second {
			t.Errorf("the light query took %v", took)
		}
		group.Wait()
	})
}

func TestProfileSharesOneLimiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pool Pool
		client := func(profile string) *Client {
			c := pool.Client(federation.Member{Address: inMemory, Access: federation.Access{ParallelLimit: 2, Profile: profile}})
			connect(t, c, slow)
			return c
		}
		if shared, apart := getAll(t.Context(), t, 8, client("p"), client("p")), getAll(t.Context(), t, 8, client(""), client("")); shared != 4*time.Second || apart != 2*time.Second {
			t.Errorf("took %v with a profile and %v without", shared, apart)
		}
	})
}

// With a limit of 1, a reply that nobody reads yet must not keep the next request waiting.
func TestPitfall23UnreadReplyHoldsNoSlot(t *testing.T) {
	big := strings.Repeat("0123456789", 300_000)
	c, address := onLoopback(t, federation.Access{ParallelLimit: 1}, func(w http.ResponseWriter, _ *http.Request) { say(w, big) })
	unread, err := c.Do(t.Context(), Request{URL: address})
	if err != nil {
		t.Fatal(err)
	}
	defer unread.Body.Close()
	second := mustGet(t.Context(), t, c, address)
	if first, err := io.ReadAll(unread.Body); err != nil || string(first) != big || second != big {
		t.Errorf("got %d and %d bytes, and %v", len(first), len(second), err)
	}
}

// A reply streams, and its request ends on the server when the reader closes it or the query is cancelled.
func TestPitfall25LeavingEndsRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var open atomic.Int32
		c := onFakeClock(t, federation.Access{ParallelLimit: 1}, func(w http.ResponseWriter, r *http.Request) {
			open.Add(1)
			say(w, "first")
			flush(w)
			<-r.Context().Done()
			open.Add(-1)
		})
		query, j := newQuery(t)
		for _, byClosing := range []bool{true, false, true} {
			ctx, cancel := context.WithCancel(query)
			response, err := c.Do(ctx, Request{URL: inMemory})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := io.ReadFull(response.Body, make([]byte, 5)); err != nil {
				t.Fatal(err)
			}
			queued, giveUp := context.WithTimeout(t.Context(), time.Second)
			if _, err := fetch(queued, c, Request{URL: inMemory}); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("the queued request gave %v", err)
			}
			giveUp()
			if byClosing {
				response.Body.Close()
			} else {
				cancel()
			}
			synctest.Wait()
			if _, err := io.ReadAll(response.Body); err == nil || open.Load() != 0 {
				t.Errorf("reading gave %v, with %d requests open", err, open.Load())
			}
			cancel()
		}
		if _, totals := j.Requests(); totals["member"].Requests != 3 || totals["member"].Failures != 0 {
			t.Errorf("totals: %+v", totals)
		}
	})
}

func TestRateAndPause(t *testing.T) {
	for want, settings := range map[string]federation.Access{
		"[0s 500ms 1s 1.5s]": {RequestsPerSecond: 2},
		"[0s 4s 8s 12s]":     {Pause: 3 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, j := newQuery(t)
			getAll(ctx, t, 4, onFakeClock(t, settings, slow))
			if got := fmt.Sprint(starts(j)); got != want {
				t.Errorf("started at %s, want %s", got, want)
			}
		})
	}
}

func TestWarmUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := onFakeClock(t, federation.Access{RequestsPerSecond: 10, WarmUp: 2 * time.Second}, slow)
		for range 2 { // it cools down again
			ctx, j := newQuery(t)
			getAll(ctx, t, 20, c)
			var gaps []time.Duration
			for times := starts(j); len(times) > 1; times = times[1:] {
				gaps = append(gaps, (times[1] - times[0]).Round(time.Millisecond))
			}
			if slices.Reverse(gaps); !slices.IsSorted(gaps) || gaps[0] != 100*time.Millisecond || gaps[18] != 300*time.Millisecond {
				t.Errorf("gaps, last first: %v", gaps)
			}
			time.Sleep(time.Minute)
		}
	})
}

func BenchmarkSmallRequest(b *testing.B) {
	c, address := onLoopback(b, federation.Access{}, func(w http.ResponseWriter, _ *http.Request) { say(w, `{"a":1}`) })
	b.Run("access", func(b *testing.B) {
		for b.Loop() {
			mustGet(b.Context(), b, c, address)
		}
	})
	b.Run("net-http", func(b *testing.B) {
		for b.Loop() {
			response, err := http.Get(address)
			if err == nil {
				_, err = io.ReadAll(response.Body)
				response.Body.Close()
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}
