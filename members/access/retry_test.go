package access

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fedquery/fedquery/federation"
)

// A member that says when to come back is waited for, whichever status it uses, and by every request.
func TestPitfall33RetryAfter(t *testing.T) {
	for _, status := range []int{405, 429, 503} {
		for _, header := range []string{"7", "Sat, 01 Jan 2000 00:00:07 GMT"} {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				c := onFakeClock(t, federation.Access{}, func(w http.ResponseWriter, _ *http.Request) {
					if time.Since(start) < 35*time.Second {
						w.Header().Set("Date", start.UTC().Format(http.TimeFormat))
						w.Header().Set("Retry-After", header)
						w.WriteHeader(status)
					}
				})
				ctx, j := newQuery(t)
				_, err := fetch(ctx, c, Request{URL: inMemory, NoRetry: true})
				wantError(t, err, strconv.Itoa(status), "fq:requestsPerSecond")
				mustGet(ctx, t, c, inMemory)
				if got := fmt.Sprint(starts(j)); got != "[0s 7s 14s 21s 28s 35s]" {
					t.Errorf("%d, %s: started at %s", status, header, got)
				}
			})
		}
	}
}

func TestNumberOfAttempts(t *testing.T) {
	rules := []federation.Retry{
		{Status: federation.StatusRange{From: 400, To: 599}, Attempts: 1}, {Status: federation.StatusRange{From: 502, To: 502}},
		{Connection: true, Attempts: 5}, {Timeouts: true, Attempts: 2},
	}
	for _, test := range []struct {
		path             string
		byDefault, ruled int
		message          string
	}{
		{"/500", 4, 2, "replied 500 Internal Server Error: Oops & more"},
		{"/502", 4, 1, "502"},
		{"/429", 11, 2, "lower fd:parallelRequestLimit"},
		{"/405", 1, 2, "405"},
		{"/429?86400", 1, 1, "a wait of 24h0m0s"},
		{"/429?99999999999999999999", 1, 1, "try again later"},
		{"/reset", 4, 6, "failed before a reply came"},
		{"/silent", 1, 3, "sent nothing for 1m0s; raise fq:readTimeout"},
	} {
		for _, run := range []struct {
			rules []federation.Retry
			write bool
			want  int
		}{{nil, false, test.byDefault}, {rules, false, test.ruled}, {rules, true, 1}} {
			synctest.Test(t, func(t *testing.T) {
				var arrived atomic.Int64
				c := onFakeClock(t, federation.Access{Retries: run.rules}, func(w http.ResponseWriter, r *http.Request) {
					arrived.Add(1)
					switch r.URL.Path {
					case "/reset":
						panic(http.ErrAbortHandler)
					case "/silent":
						<-r.Context().Done()
						return
					}
					status, _ := strconv.Atoi(r.URL.Path[1:])
					w.Header().Set("Retry-After", r.URL.RawQuery)
					w.WriteHeader(status)
					say(w, "<html><style>p{}</style><p>Oops\x1b\n&amp; more</p>")
				})
				ctx, j := newQuery(t)
				_, err := fetch(ctx, c, Request{URL: inMemory + test.path, Write: run.write})
				wantError(t, err, test.message)
				_, totals := j.Requests()
				if got, want := totals["member"], int64(run.want); arrived.Load() != want || got.Requests != want || got.Failures != want || got.Retries != want-1 {
					t.Errorf("%s, %+v: %d arrived, totals %+v", test.path, run, arrived.Load(), got)
				}
			})
		}
	}
}

func TestBackoffGrowsToItsCapAndHoldsNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		settings := federation.Access{ParallelLimit: 1, BackoffStart: time.Second, BackoffCap: 4 * time.Second}
		c := onFakeClock(t, settings, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/busy" {
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		time.AfterFunc(time.Millisecond, func() {
			if took := getAll(t.Context(), t, 1, c); took != 0 {
				t.Errorf("another request waited %v", took)
			}
		})
		ctx, j := newQuery(t)
		_, err := fetch(ctx, c, Request{URL: inMemory + "/busy"})
		wantError(t, err, "tried 11 times")
		times := starts(j)
		for i := range 10 {
			if gap, full := times[i+1]-times[i], min(time.Second<<i, 4*time.Second); gap < full/2 || gap > full {
				t.Errorf("wait %d was %v", i, gap)
			}
		}
	})
}

func TestReadTimeoutCountsSilenceOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := onFakeClock(t, federation.Access{}, func(w http.ResponseWriter, r *http.Request) {
			for range 5 {
				time.Sleep(59 * time.Second)
				say(w, ".")
				flush(w)
			}
			<-r.Context().Done()
		})
		start := time.Now()
		content, err := fetch(t.Context(), c, Request{URL: inMemory})
		if content != "....." || !errors.Is(err, ErrTimeout) || time.Since(start) != (5*59+60)*time.Second {
			t.Errorf("got %q and %v after %v", content, err, time.Since(start))
		}
	})
}

func TestConnectTimeoutAndRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New("member", federation.Access{}, "https://member.test")
		c.dial = func(context.Context, string, string) (net.Conn, error) {
			near, _ := net.Pipe() // nobody answers the handshake
			return near, nil
		}
		start := time.Now()
		_, err := fetch(t.Context(), c, Request{URL: "https://member.test"})
		if wantError(t, err, "within 10s", "fq:connectTimeout"); time.Since(start) != 10*time.Second {
			t.Errorf("took %v", time.Since(start))
		}

		c = New("member", federation.Access{}, inMemory)
		c.dial = func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Err: os.ErrPermission}
		}
		_, err = fetch(t.Context(), c, Request{URL: inMemory, Write: true}) // it cannot have arrived
		wantError(t, err, "cannot connect to member.test", "tried 4 times")
	})
}

// However a body is framed or compressed, one that stops early must not read as complete.
func TestPitfall21BrokenBody(t *testing.T) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	say(zipper, strings.Repeat("row\n", 1000))
	zipper.Close()
	var small atomic.Int32
	c, address := onLoopback(t, federation.Access{}, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/gzip", "/cut-gzip":
			w.Header().Set("Content-Encoding", r.Header.Get("Accept-Encoding"))
			say(w, zipped.String()[:zipped.Len()-4*strings.Count(r.URL.Path, "cut")])
			return
		case "/small", "/once":
			if r.URL.Path == "/once" && small.Add(1) > 1 {
				say(w, "whole")
				return
			}
			w.Header().Set("Content-Length", "100")
		case "/large":
			w.Header().Set("Content-Length", "1000000")
		}
		say(w, "row\n")
		flush(w)
		panic(http.ErrAbortHandler)
	})
	for _, path := range []string{"/chunked", "/small", "/large", "/cut-gzip"} {
		if _, err := fetch(t.Context(), c, Request{URL: address + path}); err == nil || errors.Is(err, io.EOF) {
			t.Errorf("%s gave %v", path, err)
		}
	}
	if once, whole := mustGet(t.Context(), t, c, address+"/once"), mustGet(t.Context(), t, c, address+"/gzip"); once != "whole" || len(whole) != 4000 {
		t.Errorf("got %q after a retry, and %d bytes unzipped", once, len(whole))
	}
}

func TestRunRetriesTransientErrorsOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, j := newQuery(t)
		final := errors.New("syntax")
		outcomes := []error{Transient(io.ErrClosedPipe), Transient(io.ErrClosedPipe), final, nil}
		err := New("db", federation.Access{RequestsPerSecond: 1}, "bolt://member.test").Run(ctx, "MATCH", func(context.Context) (_ int64, err error) {
			err, outcomes = outcomes[0], outcomes[1:]
			return 10, err
		})
		if _, totals := j.Requests(); !errors.Is(err, final) || fmt.Sprint(starts(j)) != "[0s 1s 2s]" || totals["db"].Bytes != 30 {
			t.Errorf("got %v, starts %v, totals %+v", err, starts(j), totals)
		}
	})
}
