package exec

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
)

const (
	// maxWaiting is how many left rows may wait for answers before the left side is held back.
	maxWaiting = 1 << 14
	// linger is how long keys wait for a fuller batch while no request is under way.
	linger = 5 * time.Millisecond
)

// join is a compiled plan.Join. It works as follows.
//
//   - Left rows are grouped by key. Each distinct key is one lookup (join_lookup.go).
//   - The right side runs for one batch of keys at a time (join_batches.go).
//   - If fetching the whole right side becomes cheaper, that one fetch answers the remaining keys (join_fetch.go).
//   - If the right rows of a batch do not fit in memory, both sides go to disk (join_spill.go).
//   - Members whose requests are scarce get full batches, and are not read ahead of a LIMIT (join_metered.go).
//   - Keys that an earlier step already has may be asked for ahead of their rows (join_ahead.go).
//   - Rows find their partners by hash (join_key.go), and each pair is then tested and merged (join_pair.go).
type join struct {
	*pairing
	x           *Execution
	node        *plan.Join
	left, right operator
	// fetchAll is the right side for the key that binds nothing.
	fetchAll operator
	keys     bothSides
	remote   bool
	pace
	// admits, unless nil, turns away the keys for which the right side must not be asked.
	admits func(ctx context.Context, key Row) (bool, error)

	// All runs of a nested join share what they have learned.
	keysSeen, batchesSent atomic.Int64
	fetching              atomic.Bool
}

func (c compiler) join(node *plan.Join) operator {
	j := &join{
		pairing: c.pairing(node), x: c.Execution, node: node,
		left: c.sendingKeysAhead(node).compile(node.Left), keys: locate(node, node.KeyVars), remote: plan.IsRemote(node.Right),
		pace: c.paceOf(node),
	}
	if len(node.KeyVars) == 0 {
		j.right = c.beneath(node, node.Right).compile(node.Right)
	} else {
		j.right = c.beneath(node, node.Right).repeating().compile(node.Right)
	}
	j.fetchAll = j.right
	if c.repeated {
		j.fetchAll = c.remembered(j.right, node.Right)
	}
	if load, ok := node.Right.(*plan.Load); ok && len(node.KeyVars) > 0 && len(load.Params) > 0 {
		j.admits = c.admission(load)
	}
	j.fetching.Store(node.Fetch)
	return j.run
}

// joinRun is one run of a join. One goroutine owns it, and hears from the others over channels.
type joinRun struct {
	*join
	in     scope
	match  *matcher
	memory *budget.Account

	tasks     sync.WaitGroup
	replies   chan reply
	estimates chan members.Estimate

	known   keySet
	lookups []*lookup
	// key is scratch space, and keyColumns are all of its columns.
	key          Row
	keyColumns   []int
	waiting      int
	waitingBytes int64
	overflowed   []*overflow
	leftDone     bool
	// allAhead is set once an earlier step has given all its keys, so that they need not wait for a fuller batch.
	allAhead bool
	// answerBytes is the memory of finished lookups, which are kept for keys that come again.
	answerBytes             int64
	leftBlanks, rightBlanks []blankWatch

	batching
	fetchChoice
	regrouping
}

func (j *join) run(ctx context.Context, in scope, emit emitFunc) error {
	ctx, cancel := context.WithCancel(ctx)
	r := &joinRun{
		join: j, in: in, match: j.start(ctx, emit), memory: j.x.budget.Open(),
		replies: make(chan reply), estimates: make(chan members.Estimate, 1),
		key: make(Row, len(j.node.KeyVars)), keyColumns: allColumns(len(j.node.KeyVars)),
		leftBlanks: make([]blankWatch, len(j.sharedVars)), rightBlanks: make([]blankWatch, len(j.sharedVars)),
		batching: newBatching(j),
	}
	defer func() {
		cancel()
		r.tasks.Wait()
		r.memory.Close()
	}()
	// A right side that needs no keys starts at once, beside the left.
	if j.remote && len(r.key) == 0 || j.fetching.Load() {
		r.lookupOf(r.key)
	}
	left := make(chan reply)
	if j.node.KeysFrom != nil {
		ctx = context.WithValue(ctx, aheadKey{j.node}, left)
	}
	r.tasks.Go(func() {
		err := panics.Call(func() error {
			take := func(rows []Row) error { return handOver(ctx, left, reply{rows: rows}, j.leftInStep) }
			return j.left(ctx, in, take)
		})
		_ = send(ctx, left, reply{last: true, err: err}) // It fails only when nobody is listening any more.
	})
	return r.loop(ctx, left)
}

// reply is a message from one side of the join.
type reply struct {
	batch *batch
	rows  []Row
	last  bool
	// ahead is set if the rows are keys from an earlier step.
	ahead bool
	err   error
}

func send(ctx context.Context, to chan<- reply, message reply) error {
	select {
	case to <- message:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *joinRun) loop(ctx context.Context, left <-chan reply) error {
	var lingering <-chan time.Time
	lingered := false
	for !r.leftDone || r.waiting > 0 || r.isOverflowing() {
		full := (r.waiting >= maxWaiting || r.waitingBytes > r.x.budget.Share(r.x.budget.Limit())) && !r.node.SingleBatch
		stalled := r.leftDone || full || r.leftInStep && r.waiting > 0
		if r.rightInStep { // The rows so far may fill the LIMIT, and so spare the next request.
			if err := r.match.out.flush(); err != nil {
				return err
			}
		}
		r.considerFetch(ctx, full && !r.leftDone)
		r.holding = r.repeatable && !stalled
		if r.dispatch(ctx, stalled || r.allAhead || !r.remote || lingered && r.inFlight == 0 && !r.fullOnly) {
			lingered, lingering = false, nil
		}
		if stalled && r.inFlight == 0 {
			// Nothing else is left to wait for than the lookups that were set aside.
			if err := r.regroup(); err != nil {
				return err
			}
			continue
		}
		if r.queued > 0 && lingering == nil && !lingered {
			lingering = time.After(linger)
		}
		if err := r.match.out.flush(); err != nil {
			return err
		}
		input := left
		if stalled {
			input = nil
		}
		var err error
		select {
		case message := <-input:
			err = r.takeLeft(ctx, message)
		case message := <-r.replies:
			err = r.takeRight(message)
		case estimate := <-r.estimates:
			r.estimate = &estimate
		case <-lingering:
			lingered, lingering = true, nil
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	if err := r.joinOverflowed(ctx); err != nil {
		return err
	}
	return r.match.out.flush()
}
