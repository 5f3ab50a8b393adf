package access

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members/access/cache"
)

// Pages ties together the replies that make up one answer. Yesterday's first page with today's second could lose rows
// that were there on both days, so the first page is cached only when all have been read, with a list of the others,
// and no other is taken from the cache unless the first was. It is safe for concurrent use.
type Pages struct {
	// looked is closed once the first page has been looked for.
	looked      chan struct{}
	closeLooked func()

	mu sync.Mutex
	// first is the first page. It has either been found, or is waiting for Keep.
	first      *lookup
	firstEntry *cache.Entry
	found      bool
	later      map[string]string
	// lacking is set if one of the pages could not be stored.
	lacking bool
}

// NewPages starts an answer.
func NewPages() *Pages {
	p := &Pages{looked: make(chan struct{}), later: map[string]string{}}
	p.closeLooked = sync.OnceFunc(func() { close(p.looked) })
	return p
}

// First returns the context for the request of the first page.
func (p *Pages) First(ctx context.Context) context.Context {
	return context.WithValue(ctx, placeKey{}, place{p, firstPage})
}

// Later returns the context for the other requests. They wait until that of the first page has begun.
func (p *Pages) Later(ctx context.Context) context.Context {
	return context.WithValue(ctx, placeKey{}, place{p, laterPage})
}

// WithoutFirst takes the place of the first page's request, if that page is at hand. No page then comes from the cache.
func (p *Pages) WithoutFirst() { p.closeLooked() }

// Keep says that the last page has been read, and that the pages fit together.
func (p *Pages) Keep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.firstEntry != nil && !p.found && !p.lacking {
		entry := *p.firstEntry
		entry.Later, p.firstEntry = maps.Clone(p.later), nil
		p.first.put(&entry)
	}
}

// place is where a request stands in an answer. The zero place is that of an answer in one reply.
type place struct {
	pages *Pages
	role  string
}

const firstPage, laterPage = "first", "later"

type placeKey struct{}

func placeOf(ctx context.Context) place {
	found, _ := ctx.Value(placeKey{}).(place)
	return found
}

// leave lets the later pages go on, whatever became of the first.
func (at place) leave() {
	if at.role == firstPage {
		at.pages.closeLooked()
	}
}

// find returns the entry for a request, if there is one, and whether it can be used without asking the member.
func (at place) find(l *lookup) (*cache.Entry, bool) {
	if at.role == laterPage {
		return at.pages.findLater(l)
	}
	entry, usable := l.get(func(*cache.Entry) bool { return true })
	if p := at.pages; p != nil && usable {
		p.mu.Lock()
		p.first, p.firstEntry, p.found = l, entry, true
		p.mu.Unlock()
	}
	at.leave()
	return entry, usable
}

func (p *Pages) findLater(l *lookup) (*cache.Entry, bool) {
	select {
	case <-p.looked:
	case <-l.ctx.Done():
		return nil, false
	}
	wanted := p.listed(l.key)
	entry, usable := l.get(func(entry *cache.Entry) bool { return wanted != "" && wanted == bodyDigest(entry) })
	if wanted != "" && !usable {
		// The set has lost a page. This query has used the first already, but the next one starts afresh.
		expired := *p.firstEntry
		expired.Received = time.Time{}
		p.first.put(&expired)
	}
	return entry, usable
}

// listed returns the digest that the cached first page has for a later one, or "".
func (p *Pages) listed(key string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.found {
		return ""
	}
	return p.firstEntry.Later[key]
}

// keep stores a good reply. The entry is nil if it cannot be stored.
func (at place) keep(l *lookup, entry *cache.Entry) {
	if entry != nil && at.role != firstPage {
		l.put(entry)
	}
	p := at.pages
	if p == nil {
		return
	}
	if wanted := p.listed(l.key); wanted != "" && (entry == nil || wanted != bodyDigest(entry)) {
		journal.From(l.ctx).WarnPartial("the cache had only some pages of an answer of %s, and the others have changed since, "+
			"so rows may be missing or repeated; run the query again", l.client.member)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.found:
	case entry == nil:
		p.lacking = true
	case at.role == firstPage:
		p.first, p.firstEntry = l, entry
	default:
		p.later[l.key] = bodyDigest(entry)
	}
}

func bodyDigest(entry *cache.Entry) string { return fmt.Sprintf("%.8x", sha256.Sum256(entry.Body)) }
