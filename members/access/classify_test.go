package access

import (
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fedquery/fedquery/federation"
)

func TestRateLimitsAreWaitedOut(t *testing.T) {
	// The fake clock starts on 1 January 2000, and the server's is on 9 September 2001, at Unix time 1e9.
	const sent = "Date: Sun, 09 Sep 2001 01:46:40 GMT;"
	const spent = sent + "X-RateLimit-Remaining: 0;X-RateLimit-Reset: "
	for _, test := range []struct {
		status        int
		headers, body string
		wait          time.Duration
		failure       string
	}{
		{403, "Retry-After: 7", "", 7 * time.Second, ""},
		{429, "Retry-After: 2.0", "", 2 * time.Second, ""},
		{403, spent + "1000000030", "", 31 * time.Second, ""},
		{429, spent + "1000000030000", "", 31 * time.Second, ""},
		{429, spent + "999999990000000", "", 0, "try again later"},
		{429, "RateLimit-Remaining: 0;RateLimit-Reset: 9", "", 9 * time.Second, ""},
		{403, spent + "1000000030;Retry-After: 5", "", 5 * time.Second, ""},
		{403, "", `{"message":"You have exceeded a secondary rate limit."}`, time.Minute, ""},
		{403, spent + "1000003000", "", 0, "a wait of 50m1s"},
		{403, sent + "X-RateLimit-Remaining: 59;X-RateLimit-Reset: 1000000030", "", 0, "if it needs credentials"},
		{200, spent + "1000000030", "", 0, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			calls := 0
			c := onFakeClock(t, federation.Access{}, func(w http.ResponseWriter, _ *http.Request) {
				if calls++; calls > 1 {
					return
				}
				for line := range strings.SplitSeq(test.headers, ";") {
					if name, value, ok := strings.Cut(line, ": "); ok {
						w.Header().Set(name, value)
					}
				}
				w.WriteHeader(test.status)
				say(w, test.body)
			})
			began := time.Now()
			_, err := fetch(t.Context(), c, Request{URL: inMemory})
			if waited := time.Since(began); waited != test.wait || (err != nil) != (test.failure != "") {
				t.Errorf("%+v: waited %v, and got %v", test, waited, err)
			} else if err != nil {
				wantError(t, err, test.failure)
			}
		})
	}
}

func TestThrottledReplyIsNoAnswer(t *testing.T) {
	for _, action := range []federation.Action{federation.NoResults, federation.MapBody} {
		handlers := []federation.StatusHandler{{Status: federation.StatusRange{From: 403, To: 403}, Action: action}}
		c, address := onLoopback(t, federation.Access{OnStatus: handlers}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusForbidden)
		})
		_, err := fetch(t.Context(), c, Request{URL: address})
		if refusal, ok := errors.AsType[*StatusError](err); !ok || refusal.Action != "" {
			t.Errorf("%s: got %#v", action, err)
		}
	}
}

func TestMemberClassifiesReplies(t *testing.T) {
	long := strings.Repeat("0123456789", 10_000)
	classifier := func(_ int, _ http.Header, start func() string) Class {
		switch start() {
		case "slow down":
			return Class{Throttled: true, Wait: 3 * time.Second}
		case "timed out":
			return Class{Final: true, Advice: "ask for less"}
		}
		return Class{}
	}
	for _, test := range []struct {
		status int
		// The last body is repeated.
		bodies   []string
		requests int
		want     string
	}{
		{200, []string{"slow down", long}, 2, long},
		{200, []string{"slow down"}, 11, "replied 200 OK: slow down; lower fd:parallelRequestLimit"},
		{200, []string{"timed out"}, 1, "replied 200 OK: timed out; ask for less"},
		{500, []string{"timed out"}, 1, "ask for less"},
		{429, []string{"timed out"}, 1, "ask for less"},
		{500, []string{"other"}, 4, "tried 4 times"},
	} {
		for _, packed := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				requests := 0
				c := onFakeClock(t, federation.Access{}, func(w http.ResponseWriter, _ *http.Request) {
					body := test.bodies[min(requests, len(test.bodies)-1)]
					requests++
					if !packed {
						w.WriteHeader(test.status)
						say(w, body)
						return
					}
					w.Header().Set("Content-Encoding", "gzip")
					w.WriteHeader(test.status)
					packer := gzip.NewWriter(w)
					say(packer, body)
					packer.Close()
				})
				body, err := fetch(t.Context(), c, Request{URL: inMemory, Classify: classifier})
				if got := fmt.Sprint(body, err); !strings.Contains(got, test.want) || requests != test.requests {
					t.Errorf("%d %.20q: %d requests gave %.200s", test.status, test.bodies, requests, got)
				}
			})
		}
	}
}
