package exec

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// estimateAfter is the cost of keys, in round trips, beyond which an estimate is worth its own request.
const estimateAfter = 3

// maxScans is how many batches a member that scans is sent before it is asked for everything, which takes about as
// long as they did.
const maxScans = 4

// fetchChoice is a run's state in choosing between keys and a full fetch.
type fetchChoice struct {
	// fetched is the lookup of the key that binds nothing, once there is one.
	fetched  *lookup
	asked    bool
	estimate *members.Estimate
}

// request returns the right side if it is a single request. Only then can a full fetch replace the keys.
func (j *join) request() (*plan.Request, bool) {
	request, ok := j.node.Right.(*plan.Request)
	return request, ok
}

// matchesLocally reports whether comparing the key with fetched rows gives what sending it would. A store may match
// "05"^^xsd:integer and report "5".
func (j *join) matchesLocally(key Row) bool {
	request, ok := j.request()
	return ok && (!request.Member.Traits.RewritesLiterals || !slices.ContainsFunc(key, func(term rdf.Term) bool {
		return term.IsTriple() || term.IsLiteral() && term.Language() == "" && term.Datatype() != rdf.XSDString
	}))
}

func (r *joinRun) countKey(key Row) {
	if r.node.Estimate != nil && r.matchesLocally(key) {
		r.keysSeen.Add(1)
	}
}

// lookupFor returns the lookup that answers a key: the full fetch, if there is one that can.
func (r *joinRun) lookupFor(key Row) *lookup {
	if r.fetched != nil && r.matchesLocally(key) {
		return r.fetched
	}
	return r.lookupOf(key)
}

// scansTooOften reports whether a member that scans had better be asked for everything. If it aggregates, its whole
// reply is short, so two batches are one too many. full says that keys have to go out before the left side has ended.
func (r *joinRun) scansTooOften(request *plan.Request, full bool) bool {
	if !request.Member.Traits.Scans {
		return false
	}
	sent := r.batchesSent.Load()
	for op := range algebra.All(request.Pattern) {
		if _, aggregates := op.(*algebra.Group); aggregates {
			return full || sent > 0
		}
	}
	return sent >= maxScans
}

// considerFetch switches to a full fetch once that is cheaper than sending keys. While the number of keys is unknown,
// it switches when those seen so far cost as much as the fetch. The join then costs at most about twice the optimum.
func (r *joinRun) considerFetch(ctx context.Context, full bool) {
	if r.node.Estimate == nil || r.fetched != nil || r.queued == 0 {
		return
	}
	request, _ := r.request()
	keys := float64(r.keysSeen.Load())
	if _, nested := r.node.Left.(*plan.Keys); r.leftDone && !nested {
		keys = min(keys, float64(r.queued))
	}
	cost := plan.BindCost(request.Member, keys, keys)
	if !r.asked && cost > estimateAfter {
		r.asked = true
		r.tasks.Go(func() {
			err := panics.Call(func() error {
				if estimate, known := r.node.Estimate(ctx); known {
					r.estimates <- estimate
				}
				return nil
			})
			if err != nil {
				r.x.abort(err)
			}
		})
	}
	cheaper := r.estimate != nil &&
		plan.FetchCost(request.Member, float64(r.estimate.Rows), float64(r.estimate.Requests)) < cost
	if cheaper || r.fetching.Load() || r.scansTooOften(request, full) {
		r.lookupOf(make(Row, len(r.key)))
	}
}

// startedFetch moves the rows that have not been asked for, or were set aside, to the full fetch.
func (r *joinRun) startedFetch(fetched *lookup) {
	r.fetched = fetched
	if _, ok := r.request(); !ok {
		return
	}
	r.fetching.Store(true)
	move := func(l *lookup) bool {
		if !r.matchesLocally(l.key) {
			return false
		}
		fetched.left = append(fetched.left, l.left...)
		r.dropRight(l)
		l.left, l.done = nil, true
		return true
	}
	r.aside, r.queued = slices.DeleteFunc(r.aside, move), 0
	for i, queue := range r.queues {
		r.queues[i] = slices.DeleteFunc(queue, move)
		r.queued += len(r.queues[i])
	}
	r.queues = slices.DeleteFunc(r.queues, func(queue []*lookup) bool { return len(queue) == 0 })
}

// streamFetched lets a full fetch that is still under way stream, now that the left side has ended.
func (r *joinRun) streamFetched() error {
	if r.fetched == nil || r.fetched.done || r.fetched.overflow != nil {
		return nil
	}
	return r.stream(r.fetched)
}

// remembered returns an operator that runs fetch once and replays its rows, for a join that itself runs many times.
func (c compiler) remembered(fetch operator, node plan.Node) operator {
	var (
		turn     = semaphore.NewWeighted(1)
		memory   = c.planMemory.adopt(c.budget.Open())
		rows     *rowBuffer
		complete bool
		over     *graph.Graph
	)
	_, ignoresGraph := node.(*plan.Request)
	recall := func(ctx context.Context, in scope) (_ *rowBuffer, err error) {
		if err := turn.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer turn.Release(1)
		if !complete || over != in.graph && !ignoresGraph {
			memory.Close()
			rows, err = c.collect(ctx, fetch, in, memory)
			complete, over = err == nil, in.graph
		}
		return rows, err
	}
	return func(ctx context.Context, in scope, emit emitFunc) error {
		rows, err := recall(ctx, in)
		if err != nil {
			return err
		}
		return rows.replay(ctx, emit)
	}
}
