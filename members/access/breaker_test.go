package access

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fedquery/fedquery/federation"
)

// ailing is a member that answers with one status, after a second.
type ailing struct{ status, requests atomic.Int64 }

func (a *ailing) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	a.requests.Add(1)
	time.Sleep(time.Second)
	w.WriteHeader(int(a.status.Load()))
}

// withOpenCircuit returns a client that has just seen enough failures.
func withOpenCircuit(t *testing.T) (*Client, *ailing) {
	member := new(ailing)
	member.status.Store(http.StatusServiceUnavailable)
	c := onFakeClock(t, federation.Access{}, member.ServeHTTP)
	for range failuresToOpen {
		_, err := fetch(t.Context(), c, Request{URL: inMemory})
		wantError(t, err, "503", "tried 4 times")
	}
	member.requests.Store(0)
	return c, member
}

// failuresOf makes requests at the same time.
func failuresOf(t *testing.T, c *Client, requests int) int64 {
	var failed atomic.Int64
	var group sync.WaitGroup
	for range requests {
		group.Go(func() {
			if _, err := fetch(t.Context(), c, Request{URL: inMemory}); err != nil {
				failed.Add(1)
			}
		})
	}
	group.Wait()
	return failed.Load()
}

func TestOpenCircuitRefusesAtOnceAndTriesOneRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, member := withOpenCircuit(t)
		began := time.Now()
		_, err := fetch(t.Context(), c, Request{URL: inMemory})
		wantError(t, err, "left alone for 5s", "503")
		if _, isStatus := errors.AsType[*StatusError](err); isStatus || member.requests.Load() != 0 || time.Since(began) != 0 {
			t.Errorf("got %#v after %d requests and %v", err, member.requests.Load(), time.Since(began))
		}

		time.Sleep(openTime + time.Millisecond)
		if failed := failuresOf(t, c, 20); failed != 20 || member.requests.Load() != 1+defaultRetries {
			t.Errorf("while it is down, %d of 20 failed after %d attempts", failed, member.requests.Load())
		}

		member.status.Store(http.StatusOK)
		time.Sleep(openTime + time.Millisecond)
		if failed := failuresOf(t, c, 20); failed != 0 {
			t.Errorf("once it is back, %d of 20 failed", failed)
		}
	})
}

func TestAbandonedTrialMakesWayForAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, member := withOpenCircuit(t)
		member.status.Store(http.StatusOK)
		time.Sleep(openTime + time.Millisecond)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		go fetch(ctx, c, Request{URL: inMemory}) //nolint:errcheck // it is given up
		synctest.Wait()
		if failed := failuresOf(t, c, 3); failed != 0 {
			t.Errorf("%d of 3 failed", failed)
		}
	})
}

func TestQueuedRequestsAreRefusedOnceTheCircuitOpens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		member := new(ailing)
		member.status.Store(http.StatusBadGateway)
		never := []federation.Retry{{Status: federation.StatusRange{From: 500, To: 599}}}
		c := onFakeClock(t, federation.Access{ParallelLimit: 1, Retries: never}, member.ServeHTTP)
		if failed := failuresOf(t, c, 100); failed != 100 || member.requests.Load() > failuresToOpen+1 {
			t.Errorf("%d of 100 failed after %d requests", failed, member.requests.Load())
		}
	})
}

func TestWhatOpensTheCircuit(t *testing.T) {
	status := func(code int, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			if header != nil {
				w.Header().Set(header[0], header[1])
			}
			w.WriteHeader(code)
		}
	}
	skipped := []federation.StatusHandler{{Status: federation.StatusRange{From: 503, To: 503}, Action: federation.SkipAndRecord}}
	for name, c := range map[string]struct {
		handler  http.HandlerFunc
		settings federation.Access
		probe    bool
		opens    bool
	}{
		"502":               {handler: status(502), opens: true},
		"504":               {handler: status(504), opens: true},
		"broken connection": {handler: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, opens: true},
		"silence":           {handler: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, opens: true},
		"400":               {handler: status(400)},
		"500":               {handler: status(500)},
		"429":               {handler: status(429)},
		"503 with a wait":   {handler: status(503, "Retry-After", "1")},
		"503 that is meant": {handler: status(503), settings: federation.Access{OnStatus: skipped}},
		"probe":             {handler: status(503), probe: true},
		"another origin": {handler: func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("Location", "http://other.test"); r.Host == "other.test" {
				status(502)(w, r)
			} else {
				status(307)(w, r)
			}
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := onFakeClock(t, c.settings, c.handler)
			for range failuresToOpen {
				if _, err := fetch(t.Context(), client, Request{URL: inMemory, NoRetry: c.probe}); err == nil {
					t.Fatalf("%s: the request did not fail", name)
				}
			}
			if opened := client.breaker.check() != nil; opened != c.opens {
				t.Errorf("%s: the circuit is open: %t", name, opened)
			}
		})
	}
}

func TestCircuitOfAnotherProtocolCountsFailuresInARow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, down := New("member", federation.Access{}, "bolt://member.test"), Transient(errors.New("reset"))
		run := func(times int, outcome error) (err error) {
			for range times {
				err = c.Run(t.Context(), "query", func(context.Context) (int64, error) { return 0, outcome })
			}
			return err
		}
		for range 2 {
			wantError(t, run(failuresToOpen-1, down), "reset")
			if err := run(1, nil); err != nil {
				t.Fatal(err)
			}
		}
		wantError(t, run(failuresToOpen, down), "reset")
		wantError(t, run(1, nil), "left alone", "reset")
	})
}
