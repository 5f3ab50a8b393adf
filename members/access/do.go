package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
)

const maxRedirects = 10

// Request is an HTTP request. Do changes none of it.
type Request struct {
	// Method is GET if empty.
	Method string
	URL    string
	Header http.Header
	Body   []byte
	// Accept, unless empty, is sent in place of Header's. It is no part of the key of a cached reply, so stored replies
	// are still found. The caller must be able to read a reply to either.
	Accept string
	// Summary describes the request in the journal. The default is its method and path.
	Summary string
	// NoRetry is for a request that is not worth waiting for, such as a probe.
	NoRetry bool
	// Write marks a request that changes something. It is never sent again once it may have arrived.
	Write bool
	// Await makes Do wait for the body, or for this many bytes of it, so that it can retry one that breaks off.
	Await int64
	// StayHome makes a redirect to another origin an error.
	StayHome bool
	// Unrepeatable marks a request whose answer is meant to differ each time. Like a write, it is neither shared nor cached.
	Unrepeatable bool
	// Sign, unless nil, completes each attempt that goes to the origin of URL. For a member at an s3: address, that
	// origin is its own.
	Sign func(*http.Request)
	// Classify, unless nil, tells throttled and final replies that the status does not show to be so.
	Classify Classifier
}

// isConditional reports whether the caller has a copy, so that 304 Not Modified is a success.
func (r Request) isConditional() bool {
	return r.Header.Get("If-None-Match") != "" || r.Header.Get("If-Modified-Since") != ""
}

// Response is a reply whose body may still be arriving.
type Response struct {
	Status int
	Header http.Header
	// URL is the address that answered, after redirects and without credentials.
	URL *url.URL
	// Body must be closed. If the reply stops midway, reading it fails with an error that is not an EOF.
	Body io.ReadCloser

	keep     func()
	forCache bool
	// echoed is set once a secret has been masked in the body.
	echoed    *atomic.Bool
	endUnsure bool
}

// Do sends a request under the member's limits, follows redirects and retries. A final status outside 200 to 299, or 206
// without a Range, is a [*StatusError], unless the member's handlers say otherwise. Ending the context or closing the body ends the request.
// The reply may come from the cache, or from the same request of another caller; see [Response.Keep].
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	defer placeOf(ctx).leave()
	target, err := parseAddress(request.URL)
	if err != nil {
		return nil, c.RedactError(err)
	}
	if request.Method == "" {
		request.Method = http.MethodGet
	}
	call := call{Request: request, client: c, target: target, first: target, retries: retrier{policy: &c.policy, off: request.NoRetry}}
	if c.flights == nil || request.Write || request.Unrepeatable || journal.WantsFresh(ctx) {
		return call.send(ctx)
	}
	if c.IsHome(target) {
		c.warnIfUnchecked(ctx)
	}
	if c.cache == nil {
		return c.share(ctx, call)
	}
	return c.cached(ctx, call)
}

// send makes attempts until one gives the reply, or no other is due.
func (c *call) send(ctx context.Context) (_ *Response, err error) {
	done, err := c.client.breaker.admit(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		outcome := verdict(ctx, err)
		// One failure without a retry proves little, and one at another origin is not the member's.
		if outcome != nil && (c.NoRetry || !c.client.IsHome(c.target)) {
			outcome = errNoVerdict
		}
		done(outcome)
	}()
	for {
		response, err := c.try(ctx)
		if err != nil {
			return nil, c.client.RedactError(c.retries.giveUp(err))
		}
		if response != nil {
			return response, nil
		}
		if err := sleep(ctx, c.wait); err != nil {
			return nil, err
		}
	}
}

// call is the state of one Do.
type call struct {
	Request
	client *Client
	target *url.URL
	// first is the target before any redirect.
	first     *url.URL
	retries   retrier
	redirects int
	// renewed is set once an access token has been refused and replaced.
	renewed bool
	// Before the next attempt comes a wait. It counts as a retry unless it follows a redirect.
	wait    time.Duration
	isRetry bool
}

// try makes one attempt. With neither a response nor an error, another is due.
func (c *call) try(ctx context.Context) (_ *Response, err error) {
	signed := c.Sign != nil && SameOrigin(c.first, c.target)
	home := c.client.IsHome(c.target) || signed && c.client.home != nil && c.client.home.Scheme == "s3"
	request, err := c.client.prepare(ctx, c.Request, c.target, home)
	if err != nil {
		return nil, err
	}
	transport, err := c.client.transport(ctx, route{home: home, write: c.Write})
	if err != nil {
		return nil, err
	}
	a, err := c.client.begin(ctx, c.summary(home), c.isRetry, c.parameters)
	if err != nil {
		return nil, err
	}
	var x *exchange
	defer func() {
		// A panic must not cost the member a slot for good.
		if _, panicked := errors.AsType[*panics.Error](err); panicked && x != nil {
			x.finish(err)
		} else if panicked {
			a.end(err)
		}
	}()
	defer panics.Catch(&err)
	if signed {
		c.Sign(request) // only now, since the wait for a slot may outlast a signature
	}
	x, err = a.send(transport, request, c.Body)
	if err != nil {
		return nil, c.failed(err)
	}
	return c.replied(x, home)
}

func (c *call) summary(home bool) string {
	switch {
	case c.Summary != "":
		return c.client.Redact(c.Summary)
	case home:
		return c.client.Redact(c.Method + " " + c.target.EscapedPath())
	}
	return c.client.Redact(c.Method + " " + c.target.Host + c.target.EscapedPath())
}

// failed returns nil if the attempt is to be repeated.
func (c *call) failed(err error) error {
	if _, unsent := errors.AsType[*unsentError](err); c.Write && !unsent {
		return fmt.Errorf("%w; the write may have arrived, so it was not sent again", err)
	}
	c.wait, c.isRetry = c.retries.afterFailure(err)
	if c.isRetry {
		return nil
	}
	return err
}

func (c *call) replied(x *exchange, home bool) (*Response, error) {
	status, header := x.reply.StatusCode, x.reply.Header
	if c.client.policy.handler(status).Action == "" && c.follows(status) && header.Get("Location") != "" {
		io.CopyN(io.Discard, x, smallBody) //nolint:errcheck // only so that the connection can be reused
		x.finish(nil)
		return nil, c.redirect(status, header.Get("Location"))
	}
	class := classify(c.Classify, status, header, x.start)
	status = cmp.Or(class.Status, status)
	handler := c.client.policy.handlerFor(status, class)
	if class.Throttled && class.Wait <= maxRetryAfter {
		c.client.limiter.hold(class.Wait)
	}
	switch {
	case c.Write:
		c.isRetry = false
	case status == http.StatusUnauthorized && home && !c.renewed && c.client.forgetToken(x.reply.Request):
		c.wait, c.isRetry, c.renewed = 0, true, true
	default:
		c.wait, c.isRetry = c.retries.afterReply(status, class)
	}
	isData := accepts(handler, status) || status == http.StatusNotModified && c.isConditional() ||
		status == http.StatusPartialContent && c.Header.Get("Range") != ""
	if handler.Action == "" && (class.Throttled || class.Final) {
		isData = false
	}
	if isData && !c.isRetry {
		content, err := x.takeBody(c.Await)
		if err != nil {
			return nil, c.failed(err)
		}
		return &Response{Status: status, Header: header, URL: c.target, Body: content, echoed: &x.echoed, endUnsure: endUnsure(x.reply)}, nil
	}
	refusal := x.refusal(handler, class, home)
	x.finish(refusal)
	if c.isRetry {
		return nil, nil
	}
	return nil, refusal
}

// follows reports whether a status is a redirect to follow. A write follows 301 in neither way: to send it again
// might repeat it, and to GET the new address would pass it off as done.
func (c *call) follows(status int) bool {
	switch status {
	case http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return status == http.StatusMovedPermanently && !c.Write
}

// redirect aims the call at the new address. Unlike a browser it keeps the method and the body after 301 and 302:
// a query that was turned into a bare GET would get the endpoint's front page.
func (c *call) redirect(status int, location string) error {
	c.redirects++
	if c.redirects > maxRedirects {
		return fmt.Errorf("the member redirected more than %d times, last to %q; check its address", maxRedirects, location)
	}
	next, err := c.target.Parse(location)
	if err == nil {
		next, err = parseAddress(next.String())
	}
	if err != nil {
		return fmt.Errorf("the member redirected to %q, which is not an HTTP address", location)
	}
	if c.StayHome && !c.client.IsHome(next) {
		return fmt.Errorf("it redirected to %s://%s, which is another origin; if that is right, make it the address", next.Scheme, next.Host)
	}
	if status == http.StatusSeeOther || status == http.StatusFound && c.Write {
		c.Method, c.Body, c.Write, c.Header = http.MethodGet, nil, false, c.Header.Clone()
		c.Header.Del("Content-Type")
	}
	c.client.dropKey(next)
	c.target, c.wait, c.isRetry = next, 0, false
	return nil
}

// parseAddress accepts HTTP and HTTPS addresses, and drops the parts that are never sent.
func parseAddress(address string) (*url.URL, error) {
	target, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("cannot request a malformed address: %w", errors.Unwrap(err))
	}
	if target.Scheme != "http" && target.Scheme != "https" || target.Host == "" {
		return nil, fmt.Errorf("cannot request %q: it is not an HTTP address", target.Redacted())
	}
	target.User, target.Fragment, target.RawFragment = nil, "", ""
	target.RawQuery = escapeUnsafe(target.RawQuery)
	return target, nil
}

// escapeUnsafe percent-encodes the spaces and non-ASCII text that an IRI may have in its query and a request may not.
func escapeUnsafe(query string) string {
	if !strings.ContainsFunc(query, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return query
	}
	var escaped []byte
	for _, b := range []byte(query) {
		if b <= ' ' || b > '~' {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}
