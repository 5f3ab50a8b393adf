package webapi

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

// store holds the pages that one query has read on a route, while memory is plentiful. No call is then made twice,
// and an item that has come once needs no lookup.
type store struct {
	mu       sync.Mutex
	calls    map[string]*sharedCall
	subjects map[rdf.Term]*graph.Graph
	full     bool
	// spent counts the calls that a listing might have saved.
	spent int
	// unmatched holds the messages about iterators and references that have matched nothing so far, by the flags
	// that are set once they do.
	unmatched sync.Map
	// answered is set once a call has had a reply that was no refusal.
	answered atomic.Bool
}

// sharedCall is a call whose next pages are fetched by whichever of its cursors needs them first.
type sharedCall struct {
	// turn guards the rest. It is held while pages are fetched, but not while they are used.
	turn  *semaphore.Weighted
	pages []*graph.Graph
	// reader is nil once a cursor has taken it away, or has been cancelled in the middle of a page.
	reader *reader
}

func (r *route) store(ctx context.Context) *store { return journal.PerQuery[store](ctx, r) }

func nameOf(call want) string { return fmt.Sprintf("%q", call) }

func (s *store) pageOf(subject rdf.Term) *graph.Graph {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.subjects[subject]
}

func (s *store) isFull() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.full
}

func (s *store) spend(calls int) (spent int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spent += max(calls, 0)
	return s.spent
}

// unmade counts the calls that have not been begun.
func (s *store) unmade(calls []want) (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range calls {
		if s.calls[nameOf(call)] == nil {
			count++
		}
	}
	return count
}

// keep notes the subjects of pages, unless the query holds a quarter of its budget, where operators begin to spill.
func (s *store) keep(memory *budget.Budget, pages []*graph.Graph) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.full = s.full || memory.Used() > memory.Ceiling()/4; s.full {
		return false
	}
	if s.subjects == nil {
		s.subjects = map[rdf.Term]*graph.Graph{}
	}
	for _, p := range pages {
		for t := range p.Match(rdf.Triple{}) {
			if s.subjects[t.Subject] == nil {
				s.subjects[t.Subject] = p
			}
		}
	}
	return true
}

// cursor reads the pages of a call from the first. Where it has to start again, it gives some of them twice.
type cursor struct {
	route    *route
	call     want
	oneByOne bool
	shared   *sharedCall
	given    int
	// own is set once the cursor no longer shares the call. held counts the pages that it gave last.
	own  *reader
	held *budget.Account
}

func (r *route) open(ctx context.Context, call want, oneByOne bool) *cursor {
	c, s := &cursor{route: r, call: call, oneByOne: oneByOne, held: budget.From(ctx).Open()}, r.store(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.shared = s.calls[nameOf(call)]; c.shared != nil {
		return c
	}
	c.shared = &sharedCall{turn: semaphore.NewWeighted(1), reader: r.newReader(call)}
	if s.calls == nil {
		s.calls = map[string]*sharedCall{}
	}
	if !s.full {
		s.calls[nameOf(call)] = c.shared
	}
	return c
}

// progress says how far the shared call has come, and moves the cursor there.
func (c *cursor) progress(ctx context.Context) progress {
	if err := c.shared.turn.Acquire(ctx, 1); err != nil {
		return progress{err: err}
	}
	defer c.shared.turn.Release(1)
	if c.release(); c.shared.reader == nil {
		return progress{err: context.Canceled}
	}
	c.given = len(c.shared.pages)
	return c.shared.reader.progress
}

// next returns further pages, which count against the budget until release. The call has ended when it is done and
// there are none. The error is the context's, and that of the call is in its progress.
func (c *cursor) next(ctx context.Context) ([]*graph.Graph, progress, error) {
	if c.own != nil {
		return c.own.next(ctx, c.oneByOne, c.held), c.own.progress, ctx.Err()
	}
	shared := c.shared
	if err := shared.turn.Acquire(ctx, 1); err != nil {
		return nil, progress{}, err
	}
	defer shared.turn.Release(1)
	if pages := shared.pages[c.given:]; len(pages) > 0 {
		c.given = len(shared.pages)
		return pages, progress{}, nil
	}
	reader := shared.reader
	if reader == nil {
		c.own = c.route.newReader(c.call)
		return nil, progress{}, nil
	}
	if reader.done {
		return nil, reader.progress, nil
	}
	pages := reader.next(ctx, c.oneByOne, c.held)
	switch {
	case reader.err != nil && ctx.Err() != nil:
		shared.reader = nil
		return nil, progress{}, ctx.Err()
	case c.route.store(ctx).keep(budget.From(ctx), pages):
		c.held.Move() // They count until the query ends.
		shared.pages, c.given = append(shared.pages, pages...), c.given+len(pages)
	default:
		c.own, shared.reader = reader, nil
	}
	return pages, reader.progress, nil
}

func (c *cursor) release() { c.held.Close() }

// progress is how far a call has come.
type progress struct {
	pages int
	// ahead is how many more pages there seem to be, or 0 if nothing says.
	ahead int
	done  bool
	// gap, unless empty, says why items are missing.
	gap string
	err error
}

// reader turns the replies of one call into pages.
type reader struct {
	progress
	walk   *walk
	labels blankLabels
}

func (r *route) newReader(call want) *reader {
	rd := &reader{labels: blankLabels{}}
	rd.walk = r.begin(Input{Arguments: r.arguments(call), gap: func(gap string) { rd.gap = cmp.Or(rd.gap, gap) }})
	return rd
}

// The sizes of a call with an empty page, and of a triple with its share of the terms and of the store.
const callBytes, tripleBytes = 2048, 128

func (rd *reader) next(ctx context.Context, oneByOne bool, memory *budget.Account) (pages []*graph.Graph) {
	w := rd.walk
	if rd.done {
		return nil
	}
	w.input.oneByOne = oneByOne
	memory.Add(callBytes)
	more, err := w.advance(ctx, func(reply *Reply) error {
		seen := w.route.store(ctx)
		reply.unmatched = func(matched *atomic.Bool, message string) { seen.unmatched.LoadOrStore(matched, message) }
		p, err := w.pageOf(ctx, reply, rd.labels, memory)
		if err == nil {
			pages, rd.pages, rd.ahead = append(pages, p), rd.pages+1, w.pagesAfter(reply)
		}
		return err
	})
	if rd.err = err; !more {
		rd.done, rd.walk, rd.labels = true, nil, nil
	}
	return pages
}

func (m *Member) pageOf(ctx context.Context, reply *Reply, labels blankLabels, memory *budget.Account,
) (*graph.Graph, error) {
	var triples []rdf.Triple
	if err := m.graph(ctx, reply, nil, func(q rdf.Quad) error {
		triples = append(triples, q.Triple)
		return memory.Buffer(int64(tripleBytes + len(q.Object.Value())))
	}); err != nil {
		return nil, err
	}
	labels.assign(triples)
	return graph.Of(triples...), nil
}
