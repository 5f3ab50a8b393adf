package access

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	defaultRetries  = 3
	throttleRetries = 10
	// maxRetryAfter is the longest Retry-After that is waited out.
	maxRetryAfter = 5 * time.Minute
)

// ErrTimeout is matched by the error of a request that met the connect or the read timeout.
var ErrTimeout = errors.New("timed out")

// Transient marks an error as a connection failure, which is worth another attempt.
func Transient(err error) error { return &transientError{err} }

type transientError struct{ error }

func (e *transientError) Unwrap() error { return e.error }

// retrier follows the retries of one request. Each cause has an allowance of its own, so that being throttled does
// not use up the retries for a broken connection.
type retrier struct {
	policy *policy
	off    bool
	made   int
	used   map[cause]int
}

// cause is the index of a retry rule, or one of the constants.
type cause int

const (
	byConnection cause = -1 - iota
	byTimeout
	byThrottling
	byServerError
)

func (r *retrier) afterFailure(err error) (wait time.Duration, again bool) {
	if errors.Is(err, ErrTimeout) {
		return r.take(byTimeout, r.policy.timeoutRetries)
	}
	if _, ok := errors.AsType[*transientError](err); ok {
		return r.take(byConnection, r.policy.connectionRetries)
	}
	return 0, false
}

func (r *retrier) afterStatus(status int, header http.Header) (wait time.Duration, again bool) {
	asked, given := retryAfter(header)
	if asked > maxRetryAfter {
		return 0, false
	}
	switch rule := r.policy.retryRule(status); {
	case rule >= 0:
		wait, again = r.take(cause(rule), r.policy.retryRules[rule].Attempts)
	case throttles(status, given):
		wait, again = r.take(byThrottling, throttleRetries)
	case status >= 500:
		wait, again = r.take(byServerError, defaultRetries)
	}
	if asked > 0 {
		wait = asked
	}
	return wait, again
}

// throttles reports whether a reply says "slow down". Some servers say it with 405 or 503 and a Retry-After.
func throttles(status int, hasRetryAfter bool) bool {
	return status == http.StatusTooManyRequests ||
		hasRetryAfter && (status == http.StatusMethodNotAllowed || status == http.StatusServiceUnavailable)
}

// take uses one retry of an allowance. The wait doubles up to the cap, and up to half of it is left to chance.
func (r *retrier) take(why cause, allowed int) (wait time.Duration, again bool) {
	if r.off || r.used[why] >= allowed {
		return 0, false
	}
	if r.used == nil {
		r.used = map[cause]int{}
	}
	wait = r.policy.backoffStart
	for i := 0; i < r.made && wait < r.policy.backoffCap; i++ {
		wait *= 2
	}
	wait = min(wait, r.policy.backoffCap)
	r.used[why]++
	r.made++
	return wait - rand.N(wait/2+1), true
}

func (r *retrier) giveUp(err error) error {
	if r.made == 0 {
		return err
	}
	return fmt.Errorf("%w (tried %d times)", err, r.made+1)
}

// retryAfter reads the header as seconds or as a date. A date is compared with the server's own clock.
func retryAfter(header http.Header) (wait time.Duration, given bool) {
	text := header.Get("Retry-After")
	if text == "" {
		return 0, false
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second)), true
	}
	then, err := http.ParseTime(text)
	if err != nil {
		return 0, false
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(then.Sub(now), 0), true
}
