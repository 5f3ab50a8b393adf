package exec

import (
	"slices"
)

// regrouping is for members whose blank node labels hold for one response only. If two keys lead to the same blank
// node, only a response to both can show that. So lookups whose rows hold such nodes are set aside and, if they came
// from several batches, asked for again in one. The answer then does not depend on the size of the batches.
type regrouping struct {
	aside []*lookup
	// asideFrom is the batch that all of them came from, unless mixed.
	asideFrom *batch
	mixed     bool
	gaveUp    bool
}

func (r *joinRun) setAside(b *batch, l *lookup) bool {
	onlyBatch := r.started == 1 && r.leftDone && r.queued == 0
	if !r.remote || onlyBatch || r.gaveUp || b.regrouped || b.streaming || l == r.fetched || r.admits != nil {
		return false
	}
	var columns []int
	for column := range r.node.Right.Shape().Vars {
		if !slices.Contains(b.keyColumns, column) {
			columns = append(columns, column)
		}
	}
	hasBlanks := false
	for i := 0; i < l.right.len() && r.merges() && !hasBlanks; i++ {
		hasBlanks = hasResponseBlank(l.right.view(i), columns)
	}
	if !hasBlanks {
		return false
	}
	r.mixed = len(r.aside) > 0 && (r.mixed || r.asideFrom != b)
	r.aside, r.asideFrom = append(r.aside, l), b
	return true
}

// maxSetAside bounds the keys of the one request, and the wait for the first rows.
const maxSetAside = 2000

func (r *joinRun) limitSetAside() error {
	if len(r.aside) <= maxSetAside {
		return nil
	}
	return r.giveUpRegrouping(r.takeSetAside())
}

func (r *joinRun) takeSetAside() []*lookup {
	lookups := r.aside
	r.aside = nil
	return lookups
}

// regroup settles the lookups that were set aside.
func (r *joinRun) regroup() error {
	lookups := r.takeSetAside()
	switch {
	case !r.leftDone:
		return r.giveUpRegrouping(lookups)
	case !r.mixed:
		return r.finishAll(lookups)
	}
	var queues [][]*lookup
	for _, l := range lookups {
		queues = addToQueues(queues, l)
	}
	for _, queue := range queues {
		r.ready = append(r.ready, &batch{lookups: queue, regrouped: true})
	}
	return nil
}

// giveUpRegrouping goes on with the rows as they came. An operator that compares their blank nodes will fail.
func (r *joinRun) giveUpRegrouping(lookups []*lookup) error {
	if !r.gaveUp {
		r.gaveUp = true
		r.x.journal.Warn("too many keys lead to blank nodes for one request, " +
			"so one blank node may appear under several labels")
	}
	return r.finishAll(lookups)
}

func (r *joinRun) finishAll(lookups []*lookup) error {
	for _, l := range lookups {
		if err := r.finish(l); err != nil {
			return err
		}
	}
	return nil
}
