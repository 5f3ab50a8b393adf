package access

import (
	"cmp"
	"slices"
	"time"

	"github.com/fedquery/fedquery/federation"
)

// policy is a member's settings with the defaults filled in.
type policy struct {
	limit                             int
	rate                              rate
	connectTimeout, readTimeout       time.Duration
	backoffStart, backoffCap          time.Duration
	connectionRetries, timeoutRetries int
	retryRules                        []federation.Retry
	handlers                          []federation.StatusHandler
	tls                               federation.TLS
}

func newPolicy(settings federation.Access) policy {
	p := policy{
		limit:             cmp.Or(max(settings.ParallelLimit, 0), 10),
		rate:              rate{settings.RequestsPerSecond, settings.WarmUp, settings.Pause},
		connectTimeout:    cmp.Or(settings.ConnectTimeout, 10*time.Second),
		readTimeout:       cmp.Or(settings.ReadTimeout, time.Minute),
		backoffStart:      cmp.Or(max(settings.BackoffStart, 0), 50*time.Millisecond),
		connectionRetries: defaultRetries,
		retryRules:        settings.Retries,
		handlers:          settings.OnStatus,
		tls:               settings.TLS,
	}
	p.backoffCap = cmp.Or(max(settings.BackoffCap, 0), max(time.Second, p.backoffStart))
	if settings.Pause > 0 {
		p.limit = 1
	}
	for _, rule := range slices.Backward(settings.Retries) {
		if rule.Connection {
			p.connectionRetries = rule.Attempts
		}
		if rule.Timeouts {
			p.timeoutRetries = rule.Attempts
		}
	}
	return p
}

// retryRule returns the index of the rule for a status, or -1.
func (p *policy) retryRule(status int) int {
	return narrowest(p.retryRules, status, func(rule federation.Retry) federation.StatusRange { return rule.Status })
}

// handler returns the handler for a status, or the zero handler.
func (p *policy) handler(status int) federation.StatusHandler {
	if i := narrowest(p.handlers, status, func(h federation.StatusHandler) federation.StatusRange { return h.Status }); i >= 0 {
		return p.handlers[i]
	}
	return federation.StatusHandler{}
}

// narrowest picks by width and not by order, because the statements of a description have no order.
func narrowest[T any](rules []T, status int, statuses func(T) federation.StatusRange) int {
	best, width := -1, 0
	for i, rule := range rules {
		if r := statuses(rule); r.From <= status && status <= r.To && (best < 0 || r.To-r.From < width) {
			best, width = i, r.To-r.From
		}
	}
	return best
}
