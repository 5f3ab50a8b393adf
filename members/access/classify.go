package access

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/fedquery/fedquery/federation"
)

// Classifier tells what a reply means where only the member's protocol can. It sees every reply but a redirect.
// Start waits for the first 16 KiB of the body and returns them, so call it only if the status leaves the matter open.
// The zero Class leaves the reply to the usual rules. It may be called from any goroutine.
type Classifier func(status int, header http.Header, start func() string) Class

// Class is what a reply means. A reply that is throttled or final is never data, even with status 200: unless a retry
// succeeds, Do returns it as a [*StatusError].
type Class struct {
	// Throttled means "slow down". The request is retried as after a 429, and the member's other requests wait too.
	Throttled bool
	// Wait is how long a throttled request waits. The default is what the headers say, or else the back-off.
	Wait time.Duration
	// Final means that the same request would fail again, as after a store's own time-out. It is not retried.
	Final bool
	// Status, unless 0, is the status as which the reply is retried and handled.
	Status int
	// Advice ends the error's message.
	Advice string
}

// unstatedWait is what GitHub asks for when it names a rate limit and no time.
const unstatedWait = time.Minute

// classify asks the protocol first, and then applies what HTTP and the common rate limit headers say.
func classify(own Classifier, status int, header http.Header, start func() string) (class Class) {
	if own != nil {
		class = own(status, header, start)
	}
	if class.Final {
		return Class{Final: true, Advice: class.Advice}
	}
	wait, stated := retryAfter(header)
	switch cmp.Or(class.Status, status) {
	case http.StatusTooManyRequests, http.StatusForbidden:
		if !stated {
			wait, stated = untilReset(header)
		}
		if !stated && strings.Contains(strings.ToLower(start()), "secondary rate limit") {
			wait, stated = unstatedWait, true
		}
		class.Throttled = class.Throttled || stated || cmp.Or(class.Status, status) == http.StatusTooManyRequests
	case http.StatusMethodNotAllowed, http.StatusServiceUnavailable:
		class.Throttled = class.Throttled || stated
	default:
		if class.Throttled && !stated {
			wait, _ = untilReset(header)
		}
	}
	if class.Wait <= 0 {
		class.Wait = wait
	}
	return class
}

// handlerFor returns the description's handler for a reply. A throttled reply passes for an answer only if it is a
// 429 and the handler names just that status: a handler for 403, or for 400-499, was not written with it in mind.
func (p *policy) handlerFor(status int, class Class) federation.StatusHandler {
	handler := p.handler(status)
	answers := handler.Action == federation.NoResults || handler.Action == federation.MapBody
	meant := status == http.StatusTooManyRequests && handler.Status.From == handler.Status.To
	if answers && (class.Final || class.Throttled && !meant) {
		return federation.StatusHandler{}
	}
	return handler
}

// retryAfter reads the header as seconds or as a date.
func retryAfter(header http.Header) (wait time.Duration, given bool) {
	text := header.Get("Retry-After")
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 0 {
		return seconds(n), true
	}
	then, err := http.ParseTime(text)
	if err != nil {
		return 0, false
	}
	return max(then.Sub(sentAt(header)), 0), true
}

// untilReset returns the time until a quota that is used up starts again. The header holds a Unix time in seconds,
// as at GitHub, or in milliseconds, or else the seconds to wait; their sizes tell them apart.
func untilReset(header http.Header) (wait time.Duration, given bool) {
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} {
		n, err := strconv.ParseFloat(header.Get(prefix+"Reset"), 64)
		if err != nil || !(n >= 0) || header.Get(prefix+"Remaining") != "0" {
			continue
		}
		if n >= 1e12 {
			n /= 1000
		}
		if n >= 1e9 {
			// The second more is for a time that was rounded down.
			n = max(n-float64(sentAt(header).Unix()), 0) + 1
		}
		return seconds(n), true
	}
	return 0, false
}

// sentAt returns the time by the server's own clock, with which its other times are to be compared.
func sentAt(header http.Header) time.Time {
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		return sent
	}
	return time.Now()
}

func seconds(n float64) time.Duration { return time.Duration(min(n, 1e9) * float64(time.Second)) }
