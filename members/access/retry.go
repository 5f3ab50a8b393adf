package access

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	defaultRetries  = 3
	throttleRetries = 10
	// maxRetryAfter is the longest wait that a member can ask for and that is waited out.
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

func (r *retrier) afterReply(status int, class Class) (wait time.Duration, again bool) {
	if class.Final || class.Wait > maxRetryAfter {
		return 0, false
	}
	rule := r.policy.retryRule(status)
	if rule < 0 && class.Throttled {
		rule = r.policy.retryRule(http.StatusTooManyRequests)
	}
	switch {
	case rule >= 0:
		wait, again = r.take(cause(rule), r.policy.retryRules[rule].Attempts)
	case class.Throttled:
		wait, again = r.take(byThrottling, throttleRetries)
	case status >= 500:
		wait, again = r.take(byServerError, defaultRetries)
	}
	if class.Wait > 0 {
		wait = class.Wait
	}
	return wait, again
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
