package exec

import (
	"context"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
)

const (
	// firstBatch is small, for a quick first row. Each further batch is growth times as large.
	firstBatch = 64
	growth     = 4
	// recovery is how many batches in a row must succeed before a size that was refused is tried again.
	recovery = 16
	// maxHeld is how many rows of a batch are held back, so that it can still be split or asked for again.
	maxHeld = 1 << 14
)

// batch is one run of the right side. All its keys bind the same columns, so no UNDEF is ever sent.
type batch struct {
	lookups []*lookup
	// half is set on the halves of a refused batch, and regrouped on one that repeats keys that were set aside.
	half, regrouped bool
	// streaming is set once rows have been taken before the end of the batch.
	streaming bool
	// keys numbers the lookups, by the keyColumns of a right row.
	keys       keySet
	keyColumns []int
	// rightBytes is the size of the rows that have been taken. overflow is set once they go to disk.
	rightBytes int64
	overflow   *overflow
}

// batching decides which keys go out together, and when.
type batching struct {
	// queues hold the lookups that have not been asked for, apart by the columns that they bind.
	queues [][]*lookup
	queued int
	// ready holds batches that go before any new one.
	ready         []*batch
	size, ceiling int
	successes     int
	inFlight      int
	started       int
	// parallel bounds inFlight. fullOnly sends a batch only when it is full or no more keys can come.
	parallel int
	fullOnly bool
	// A repeatable join makes the same batches in every run. It collects as many keys as it can before it sends any,
	// and sorts them. holding is set while it collects.
	repeatable, holding bool
}

func newBatching(j *join) batching {
	b := batching{size: min(firstBatch, j.node.MaxKeys), ceiling: j.node.MaxKeys, parallel: j.node.Parallel}
	b.fullOnly = j.node.FullBatchesOnly || j.meteredRight && j.wanted == 0
	b.repeatable = j.x.Repeatable && j.remote && j.node.MaxKeys > 1
	// The keys of an outer join have already started small.
	if keys, nested := j.node.Left.(*plan.Keys); nested && len(keys.Vars) > 0 || !j.remote || b.fullOnly {
		b.size = b.ceiling
	} else if j.rightInStep {
		b.size, b.parallel = min(int(j.wanted), b.ceiling), 1
	}
	return b
}

func bindAlike(a, b Row) bool {
	return slices.EqualFunc(a, b, func(a, b rdf.Term) bool { return a.IsZero() == b.IsZero() })
}

// addToQueues puts a lookup with those that bind the same columns.
func addToQueues(queues [][]*lookup, l *lookup) [][]*lookup {
	for i, queue := range queues {
		if bindAlike(queue[0].key, l.key) {
			queues[i] = append(queue, l)
			return queues
		}
	}
	return append(queues, []*lookup{l})
}

// sortQueues makes the batches independent of the order in which their keys came.
func (b *batching) sortQueues() {
	compare := func(x, y *lookup) int {
		return slices.CompareFunc(x.key, y.key, func(x, y rdf.Term) int { return strings.Compare(x.Value(), y.Value()) })
	}
	for _, queue := range b.queues {
		slices.SortFunc(queue, compare)
	}
	slices.SortFunc(b.queues, func(x, y []*lookup) int { return compare(x[0], y[0]) })
}

func bindsNothing(key Row) bool {
	return !slices.ContainsFunc(key, func(term rdf.Term) bool { return !term.IsZero() })
}

func (r *joinRun) enqueue(l *lookup) {
	if bindsNothing(l.key) {
		r.ready = append(r.ready, &batch{lookups: []*lookup{l}})
		r.startedFetch(l)
		return
	}
	r.queues = addToQueues(r.queues, l)
	r.queued++
	r.countKey(l.key)
}

// dispatch starts as many batches as may be under way, and reports whether it started any.
// Unless partial is set it leaves keys that do not fill a batch.
func (r *joinRun) dispatch(ctx context.Context, partial bool) (started bool) {
	for r.inFlight < r.parallel {
		b := r.nextBatch(partial)
		if b == nil {
			break
		}
		r.inFlight++
		r.started++
		r.batchesSent.Add(1)
		started = true
		r.tasks.Go(func() { r.ask(ctx, b) })
	}
	return started
}

func (r *joinRun) nextBatch(partial bool) *batch {
	if len(r.ready) > 0 {
		b := r.ready[0]
		r.ready = r.ready[1:]
		return b
	}
	for i, queue := range r.queues {
		count := min(len(queue), r.size)
		if r.node.SingleBatch {
			count = len(queue)
		}
		if r.holding || r.node.SingleBatch && !r.leftDone || count < r.size && !partial {
			continue
		}
		r.queues[i] = queue[count:]
		if count == len(queue) {
			r.queues = slices.Delete(r.queues, i, i+1)
		}
		r.queued -= count
		r.size = min(r.size*growth, r.ceiling)
		return &batch{lookups: queue[:count:count]}
	}
	return nil
}

// ask runs the right side for a batch. It is the only code of a run that is not on the run's own goroutine.
func (r *joinRun) ask(ctx context.Context, b *batch) {
	keys := make([]Row, len(b.lookups))
	for i, l := range b.lookups {
		keys[i] = l.key
	}
	right, hold := r.right, maxHeld
	if bindsNothing(keys[0]) {
		right, hold = r.fetchAll, 0
	} else if request, ok := r.request(); ok && request.Member.Traits.MaxKeys == 1 || r.node.SingleBatch ||
		r.rightInStep {
		hold = 0
	}
	var held []Row
	memory := r.x.budget.Open()
	defer memory.Close()
	take := func(rows []Row) error {
		if hold > 0 {
			held = append(held, rows...)
			if err := memory.Buffer(sizeOfRows(rows)); err != nil {
				return err
			}
			if len(held) < hold && memory.Bytes() < r.x.budget.Share(r.x.budget.Ceiling()) {
				return nil
			}
			rows, held, hold = held, nil, 0
			defer memory.Close()
		}
		return handOver(ctx, r.replies, reply{batch: b, rows: rows}, r.rightInStep)
	}
	err := panics.Call(func() error { return right(ctx, r.in.withKeys(keys), take) })
	// Sending fails only when nobody is listening.
	_ = send(ctx, r.replies, reply{batch: b, rows: held, last: true, err: err})
}

// refused halves a batch that was too large. Only a new batch lowers the size of later ones: when a half is refused
// again, one key with many rows may be the cause.
func (r *joinRun) refused(b *batch) error {
	if b.regrouped {
		return r.giveUpRegrouping(b.lookups)
	}
	middle := len(b.lookups) / 2
	r.ready = append(r.ready,
		&batch{lookups: b.lookups[:middle], half: true}, &batch{lookups: b.lookups[middle:], half: true})
	r.successes = 0
	if !b.half {
		r.ceiling = min(r.ceiling, middle)
		r.size = min(r.size, r.ceiling)
	}
	return nil
}

func (r *joinRun) succeeded() {
	r.successes++
	if r.successes%recovery == 0 {
		r.ceiling = min(2*r.ceiling, r.node.MaxKeys)
	}
}
