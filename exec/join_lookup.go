package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/fedquery/fedquery/members"
)

// lookup brings together the left and the right rows of one key. The side that ends first is indexed, and the other
// streams past it.
type lookup struct {
	key Row
	// left rows wait until the lookup is done. matched is set once right rows have begun to stream past them.
	left    []Row
	matched []bool
	right   rowList
	index   joinIndex
	done    bool
	// overflow, unless nil, takes the rows of both sides instead.
	overflow *overflow
}

func (r *joinRun) lookupOf(key Row) *lookup {
	number, added := r.known.intern(key, r.keyColumns)
	if added {
		r.lookups = append(r.lookups, &lookup{key: r.known.keys.row(number)})
		r.enqueue(r.lookups[number])
	}
	return r.lookups[number]
}

func (r *joinRun) takeLeft(ctx context.Context, message reply) error {
	if message.err != nil {
		return message.err
	}
	if message.ahead {
		r.takeKeysAhead(message)
		return nil
	}
	if message.last {
		r.leftDone = true
		if r.repeatable {
			r.sortQueues()
		}
		return r.streamFetched()
	}
	if l := r.fetched; l != nil {
		l.index.byTerm.prefetch(&l.right, message.rows, r.leftKey.columns)
	}
	var held int64
	for _, row := range message.rows {
		if err := r.watch(r.leftBlanks, r.rightBlanks, row, r.shared.left, nil); err != nil {
			return err
		}
		key := pick(r.key, row, r.keys.left)
		var err error
		admitted := r.canMatch(row)
		if admitted && r.admits != nil {
			admitted, err = r.admits(ctx, key)
		}
		if !admitted {
			err = cmp.Or(err, r.match.conclude(row, false))
		} else if l := r.lookupFor(key); l.overflow != nil {
			err = l.overflow.left.add(row)
		} else if l.done {
			err = r.match.probe(row, &l.right, &l.index)
		} else {
			l.left, held = append(l.left, row), held+sizeOfRow(row)
			r.waiting++
		}
		if err != nil {
			return err
		}
	}
	r.waitingBytes += held
	r.forgetAnswers()
	return r.memory.Buffer(held)
}

func (r *joinRun) takeRight(message reply) error {
	b := message.batch
	if message.last {
		r.inFlight--
	}
	if errors.Is(message.err, members.ErrTooManyKeys) && len(b.lookups) > 1 && !b.streaming {
		return r.refused(b)
	}
	if message.err != nil {
		return message.err
	}
	b.streaming = b.streaming || !message.last
	if err := r.distribute(b, message.rows); err != nil {
		return err
	}
	if message.last {
		r.succeeded()
	}
	if err := r.spillIfLarge(b, message.last); err != nil || b.overflow != nil {
		return err
	}
	for _, l := range b.lookups {
		var err error
		switch {
		case message.last && !r.setAside(b, l):
			err = r.finish(l)
		case !message.last && r.leftDone:
			err = r.stream(l)
		}
		if err != nil {
			return err
		}
	}
	r.forgetAnswers()
	return r.limitSetAside()
}

// distribute hands right rows to the lookups of their keys.
func (r *joinRun) distribute(b *batch, rows []Row) error {
	if b.keyColumns == nil {
		b.keyColumns = []int{}
		bound := boundColumns(b.lookups[0].key)
		for _, column := range bound {
			b.keyColumns = append(b.keyColumns, r.keys.right[column])
		}
		for _, l := range b.lookups {
			b.keys.intern(l.key, bound)
			r.dropRight(l)
		}
	}
	var held int64
	for _, row := range rows {
		if err := r.watch(r.rightBlanks, r.leftBlanks, row, r.shared.right, b.keyColumns); err != nil {
			return err
		}
		// An operator that ignores keys, such as a table, also gives rows for other keys.
		number := 0
		if len(b.keyColumns) > 0 {
			number = b.keys.find(row, b.keyColumns)
		}
		if number >= 0 {
			right := &b.lookups[number].right
			held -= right.bytes
			right.add(row)
			held += right.bytes
		}
	}
	b.rightBytes += held
	return r.memory.Buffer(held)
}

// watch fails if the sides hold blank nodes from different responses of one member in a shared variable. It passes
// over the columns that only echo a key.
func (r *joinRun) watch(own, other []blankWatch, row Row, columns, echoed []int) error {
	for i, column := range columns {
		if row[column].IsIRI() || slices.Contains(echoed, column) {
			continue
		}
		if member, ok := own[i].see(row[column]); ok && own[i].conflicts(other[i], member) {
			return r.x.blankIdentityError(member, r.sharedVars[i])
		}
	}
	return nil
}

// stream joins the right rows so far and lets them go. The left side must have ended.
func (r *joinRun) stream(l *lookup) (err error) {
	if l.matched == nil {
		l.matched, l.index = make([]bool, len(l.left)), r.leftKey.index(&rowList{plain: l.left})
	}
	for i := 0; i < l.right.len() && err == nil; i++ {
		err = r.match.sweep(l.left, &l.index, l.matched, l.right.row(i))
	}
	r.dropRight(l)
	return err
}

func (r *joinRun) dropLeft(l *lookup) {
	size := sizeOfRows(l.left)
	r.memory.Refund(size)
	r.waiting, r.waitingBytes, l.left = r.waiting-len(l.left), r.waitingBytes-size, nil
}

func (r *joinRun) dropRight(l *lookup) {
	r.memory.Refund(l.right.bytes)
	l.right = rowList{}
}

// finish joins the waiting rows of a lookup whose right rows have all arrived.
func (r *joinRun) finish(l *lookup) (err error) {
	if l.matched != nil {
		err = r.stream(l)
	} else {
		l.index = r.rightKey.index(&l.right)
		if l.right.rest != nil { // Beside rows that are not packed, an index is too small to count.
			size := int64(l.right.len()) * chainBytes
			l.right.bytes += size
			r.memory.Add(size)
		}
	}
	for i := 0; i < len(l.left) && err == nil; i++ {
		if l.matched != nil {
			err = r.match.conclude(l.left[i], l.matched[i])
		} else {
			err = r.match.probe(l.left[i], &l.right, &l.index)
		}
	}
	r.dropLeft(l)
	l.done = true
	if r.leftDone {
		r.dropRight(l)
		l.index = joinIndex{}
	} else if l != r.fetched {
		r.answerBytes += l.right.bytes + lookupBytes
	}
	return err
}

// lookupBytes is the size of an empty lookup with its key.
const lookupBytes = 256

// forgetAnswers drops the finished lookups once they take too much memory. Their keys are asked for again if they
// come again, which is cheap for local data and rare for a member's.
func (r *joinRun) forgetAnswers() {
	limit := r.x.budget.Share(r.x.budget.Limit())
	if !r.remote {
		limit = min(limit, 4<<20)
	}
	if r.answerBytes < limit {
		return
	}
	lookups := r.lookups
	r.known, r.lookups, r.answerBytes = keySet{}, nil, 0
	for _, l := range lookups {
		if l.done && l != r.fetched {
			r.dropRight(l)
		} else {
			r.known.intern(l.key, r.keyColumns)
			r.lookups = append(r.lookups, l)
		}
	}
}
