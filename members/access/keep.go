package access

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members/access/cache"
)

// keptStatuses can be a member's last word on a request. The refusals among them often mean "no such thing".
var keptStatuses = []int{
	http.StatusOK, http.StatusNonAuthoritativeInfo, http.StatusNoContent,
	http.StatusBadRequest, http.StatusNotFound, http.StatusGone, http.StatusRequestedRangeNotSatisfiable, http.StatusUnprocessableEntity,
}

// unstoredHeaders may hold secrets that the client does not know as such, or describe the transfer.
var unstoredHeaders = []string{
	"Set-Cookie", "Set-Cookie2", "Authorization", "Authentication-Info", "WWW-Authenticate", "Proxy-Authenticate",
	"Proxy-Authentication-Info", "Connection", "Keep-Alive", "Content-Encoding", "Content-Length",
}

// Keep says that the reply is a whole and good answer, so that the cache may have it. Nothing is cached without this
// call, since only a protocol knows that a status of 200 was meant. It must come before the body is closed.
func (r *Response) Keep() {
	if r.keep != nil {
		r.keep()
	}
}

// IsForCache reports whether the reply has come from the cache, or may go into it.
func (r *Response) IsForCache() bool { return r.forCache }

// KeepRefusal is [Response.Keep] for an error of Do that the protocol takes for an answer, such as a 404 for "no results".
func KeepRefusal(err error) {
	if refusal, ok := errors.AsType[*keepableError](err); ok {
		refusal.keep()
	}
}

type keepableError struct {
	error
	keep func()
}

func (e *keepableError) Unwrap() error { return e.error }

func (l *lookup) keep(entry *cache.Entry) {
	if !l.worthKeeping(entry) || l.client.holdsSecret(entry) {
		entry = nil
	}
	l.place.keep(l, entry)
}

// worthKeeping reports whether an entry may be stored and could be used again. It does not look at the body.
func (l *lookup) worthKeeping(entry *cache.Entry) bool {
	if !slices.Contains(keptStatuses, entry.Status) {
		return false
	}
	if !l.rule.Forbids(entry.Header) && (l.rule.Remaining(entry) > 0 || l.Method == http.MethodGet && entry.Conditions() != nil) {
		return true
	}
	if l.rule.Unstated > 0 { // the user counts on the folder
		journal.WarnOnce(l.ctx, l.client, "the headers of %s forbid caching its replies; to keep them anyway, give it an fq:cacheLifetime", l.client.member)
	}
	return false
}

func (c *Client) holdsSecret(entry *cache.Entry) bool {
	if address, err := url.Parse(entry.Redirected); err != nil || address.RawQuery != "" && !c.IsHome(address) {
		return true // it may be a signed address
	}
	text := []string{entry.Redirected}
	for _, values := range entry.Header {
		text = append(text, values...)
	}
	return c.secrets.occurIn([]byte(strings.Join(text, "\n"))) || c.secrets.occurIn(entry.Body)
}

// endUnsure reports whether a reply could have been cut short unnoticed: it ends where its connection does, and is in
// a format such as CSV or N-Triples, whose first lines are a document too.
func endUnsure(reply *http.Response) bool {
	if reply.ContentLength >= 0 || reply.ProtoMajor > 1 || len(reply.TransferEncoding) > 0 || isGzipped(reply.Header) {
		return false
	}
	mediaType, _, _ := strings.Cut(strings.ToLower(reply.Header.Get("Content-Type")), ";")
	syntax := strings.TrimSpace(mediaType[strings.LastIndexAny(mediaType, "/+")+1:])
	return syntax != "json" && syntax != "xml"
}
