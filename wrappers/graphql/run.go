package graphql

import (
	"context"
	"errors"
	"fmt"

	"github.com/fedquery/fedquery/rdf"
)

// Server is the API that a plan runs against.
type Server interface {
	// Ask returns the data of the reply, with numbers as json.Number.
	Ask(ctx context.Context, query Query) (map[string]any, error)
	// MaxFields is the most fields of Query to put in a request.
	MaxFields() int
	// PageSize is how many elements of a paged list to ask for.
	PageSize(ctx context.Context) int
	// Shrink reports whether a request with that page size failed for its size, and can be smaller. MaxFields or
	// PageSize is then lower.
	Shrink(ctx context.Context, err error, query Query, pageSize int) bool
	// Warn tells the user of a doubt. partial says that the answer may lack solutions.
	Warn(ctx context.Context, partial bool, message string)
}

// Request is one use of a plan.
type Request struct {
	// Keys have a term for each key variable of the plan.
	Keys [][]rdf.Term
	// Row takes each solution, with a term for each of Vars. EndResponse follows the rows that a reply has given.
	Vars        []string
	Row         func([]rdf.Term) error
	EndResponse func() error
	Places      *Places
	// Wanted, if positive, is the number of solutions after which Row is likely to end the run.
	Wanted int64
}

// ErrUnreachable is wrapped by the error of a run with a key that no entry point leads to.
var ErrUnreachable = errors.New("a key cannot be looked up")

// run is the state of one Run.
type run struct {
	*Plan
	Request
	fragment *fragment
	// due holds the pages that the fragment lacks. next holds what can wait until it has been matched.
	due  taskSet
	next []*task

	crawl *crawl
	// visited holds the objects whose links the crawl has followed, and putOff those that it has come across.
	visited map[rdf.Term]bool
	putOff  []*place

	// leaders is nil unless the server is sorting.
	leaders *leaders

	// sendsKeys is set if a key is the value of an argument.
	sendsKeys bool
	answered  map[rdf.Term]bool
	warnOnce  func(partial bool, message string)
}

// Run answers the plan's patterns. It returns the errors of the request's functions unchanged.
func (p *Plan) Run(ctx context.Context, server Server, request Request) error {
	warned := map[string]bool{}
	r := &run{
		Plan: p, Request: request, visited: map[rdf.Term]bool{}, answered: map[rdf.Term]bool{},
		warnOnce: func(partial bool, message string) {
			if !warned[message] {
				warned[message] = true
				server.Warn(ctx, partial, message)
			}
		},
	}
	if len(p.keyVars) == 0 {
		r.Keys = [][]rdf.Term{nil}
	}
	for _, caveat := range p.caveats() {
		r.warnOnce(false, caveat)
	}
	if p.ordering != nil {
		r.leaders = &leaders{ordering: p.ordering}
	}
	matcher := newMatcher(r)
	err := r.start()
	for err == nil && len(r.next) > 0 {
		count := min(len(r.next), server.MaxFields())
		tasks := r.next[:count:count]
		r.next, r.fragment = r.next[count:], newFragment()
		for ; err == nil && len(tasks) > 0; tasks = r.due.take() {
			err = r.fetch(ctx, server, tasks)
		}
		if err == nil {
			err = matcher.matchRoots(ctx)
		}
		if err == nil {
			err = r.afterSortedPage()
		}
		if err == nil && len(r.next) == 0 {
			err = r.resumeCrawl()
		}
	}
	return err
}

// fetch asks for tasks in as few requests as the server takes, and reads the replies.
func (r *run) fetch(ctx context.Context, server Server, tasks []*task) error {
	for len(tasks) > 0 {
		batch := tasks[:min(len(tasks), server.MaxFields())]
		pageSize := server.PageSize(ctx)
		query := printQuery(batch, pageSize)
		query.Recurs = len(r.keyVars) > 0 && !r.sendsKeys
		data, err := server.Ask(ctx, query)
		if err != nil && server.Shrink(ctx, err, query, pageSize) {
			continue
		}
		for i := 0; err == nil && i < len(batch); i++ {
			err = reader{r, batch[i], pageSize}.readTask(data, alias(i))
		}
		if err != nil {
			return err
		}
		tasks = tasks[len(batch):]
	}
	return nil
}

func (r reader) readTask(data map[string]any, key string) error {
	t := r.task
	if err := r.readField(nil, nil, t.pick, data, key); err != nil {
		return err
	}
	for term, came := range t.wanted {
		if !came {
			return fmt.Errorf("%v does not give the object %s, which an earlier reply had; if the data was changing, try again", t.field, term.Value())
		}
	}
	return nil
}

// arrive notes what follows from reading an object in a shape.
func (r *run) arrive(o *object, s *shape) {
	if s.root && !r.answered[o.term] {
		r.answered[o.term], r.fragment.roots = true, append(r.fragment.roots, o)
	}
	if s.visits {
		r.visited[o.term] = true
	}
	if s.putsOff && !r.visited[o.term] {
		r.putOff = append(r.putOff, o.place)
	}
}

// resumeCrawl asks for the objects that the crawl has come across, but has not visited since.
func (r *run) resumeCrawl() error {
	var tasks taskSet
	shapes := map[*objectType]*shape{}
	for _, at := range r.putOff {
		if r.visited[at.term] {
			continue
		}
		if r.visited[at.term] = true; shapes[at.of] == nil {
			shapes[at.of] = r.visit(at.of, nil, r.crawl, nil)
		}
		if err := r.view.askAgain(&tasks, at, "visit", shapes[at.of]); err != nil {
			return err
		}
	}
	r.next, r.putOff = tasks.take(), nil
	return nil
}
