package access

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members/access/cache"
)

// lookup is the way of one call through the cache.
type lookup struct {
	call
	ctx   context.Context
	key   string
	rule  cache.Rule
	place place
}

// cached is share, unless the cache has the reply.
func (c *Client) cached(ctx context.Context, call call) (*Response, error) {
	scope, err := c.scope()
	if err != nil {
		return nil, err
	}
	l := &lookup{call: call, ctx: ctx, rule: cache.Rule{Own: c.settings.CacheLifetime, Unstated: c.cache.Unstated}, place: placeOf(ctx)}
	l.key = digest(scope, l.place.role, call.digest())
	entry, usable := l.place.find(l)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if usable {
		return l.replay(entry)
	}
	if entry != nil && call.Method == http.MethodGet && entry.Conditions() != nil {
		return l.revalidate(entry)
	}
	return l.offer(c.share(ctx, call))
}

func (l *lookup) get(usable func(*cache.Entry) bool) (*cache.Entry, bool) {
	return l.client.cache.Get(l.ctx, l.key, l.rule, usable)
}

// put stores an entry even if the query has just failed, since its next run is what the entry is for.
func (l *lookup) put(entry *cache.Entry) {
	if err := l.client.cache.Put(context.WithoutCancel(l.ctx), l.key, entry, l.rule); err != nil {
		journal.WarnOnce(l.ctx, l.client.cache, "cannot write to the cache: %v", err)
	}
}

// replay answers as the member did. Today's status handlers apply.
func (l *lookup) replay(entry *cache.Entry) (*Response, error) {
	c := l.client
	journal.RecordReuse(l.ctx, c.member, journal.Cached)
	if handler := c.policy.handler(entry.Status); !accepts(handler, entry.Status) {
		return nil, c.statusError(entry.Status, entry.Header.Clone(), string(entry.Body), handler)
	}
	response := &Response{Status: entry.Status, Header: entry.Header.Clone(), URL: l.target, Body: &body{Reader: bytes.NewReader(entry.Body)}}
	response.forCache = true
	if address, err := url.Parse(entry.Redirected); err == nil && entry.Redirected != "" {
		response.URL = address
	}
	return response, nil
}

// revalidate asks the member whether an entry still holds.
func (l *lookup) revalidate(stale *cache.Entry) (*Response, error) {
	asking := l.call
	asking.Header = stale.Conditions()
	maps.Copy(asking.Header, l.Header)
	response, err := l.client.share(l.ctx, asking)
	if err != nil || response.Status != http.StatusNotModified {
		return l.offer(response, err)
	}
	response.Body.Close()
	confirmed := l.entry(stale.Status, response.Header, response.URL)
	if confirmed.Redirected != stale.Redirected { // the validator was that of another address
		return l.offer(l.client.share(l.ctx, l.call))
	}
	// Only the lifetime and the links are renewed: some servers give a 304 a Content-Type of its own. A list that has
	// grown can keep its first page and gain a link to a second.
	confirmed.Header, confirmed.Body = stale.Header.Clone(), stale.Body
	confirmed.Header.Del("Age")
	for _, name := range []string{"Age", "Cache-Control", "Date", "Expires", "Link"} {
		if values := response.Header[name]; values != nil {
			confirmed.Header[name] = values
		}
	}
	if response, err = l.replay(confirmed); err == nil {
		response.keep = func() { l.keep(confirmed) }
	}
	return response, err
}

// offer lets the member's kind keep a reply or a refusal, once it has found it good.
func (l *lookup) offer(response *Response, err error) (*Response, error) {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		entry := l.entry(refusal.Status, refusal.Header, l.target)
		entry.Body = []byte(refusal.Reply)
		return nil, &keepableError{err, func() { l.keep(entry) }}
	} else if err != nil {
		return nil, err
	}
	entry := l.entry(response.Status, response.Header, response.URL)
	if response.endUnsure || !l.worthKeeping(entry) {
		response.keep = func() { l.place.keep(l, nil) }
		return response, nil
	}
	content := &recordedBody{ReadCloser: response.Body, recording: l.client.cache.Record()}
	response.forCache = true
	response.Body, response.keep = content, func() {
		var whole bool
		entry.Body, whole = content.all()
		if whole && !response.echoed.Load() {
			l.keep(entry)
		} else {
			l.place.keep(l, nil)
		}
	}
	return response, nil
}

// recordedBody copies what is read.
type recordedBody struct {
	io.ReadCloser
	recording *cache.Recording
	end       error
}

func (b *recordedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.recording.Add(into[:n])
	if b.end == nil {
		b.end = err
	}
	return n, err
}

// all reads what a parser has left, since only the end shows that nothing is missing.
func (b *recordedBody) all() (content []byte, whole bool) {
	for rest := make([]byte, 512); ; {
		if content, ok := b.recording.Content(); !ok || b.end != nil {
			return content, ok && b.end == io.EOF //nolint:errorlint // only a bare EOF is a clean end
		}
		_, _ = b.Read(rest) // Read notes the error.
	}
}

func (b *recordedBody) Close() error {
	b.recording.Release()
	return b.ReadCloser.Close()
}

func (l *lookup) entry(status int, header http.Header, answered *url.URL) *cache.Entry {
	entry := &cache.Entry{Status: status, Header: header.Clone(), Received: time.Now()}
	for _, name := range unstoredHeaders {
		entry.Header.Del(name)
	}
	if address := answered.String(); address != l.target.String() {
		entry.Redirected = address
	}
	return entry
}
