package exec

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// ErrMemory is wrapped by the error of a query that needs more than its memory budget.
var ErrMemory = errors.New("the query needs more memory than it is allowed")

// budget is the memory that all operators of a query share.
type budget struct {
	limit int64
	used  atomic.Int64
}

// account is one holder's share of a budget. It is not safe for concurrent use.
type account struct {
	budget *budget
	bytes  int64
	// allowance is for buffers of a fixed size, without which the holder cannot work at all.
	allowance int64
}

func (b *budget) open() *account { return &account{budget: b} }

// charge fails if the budget is exceeded and this holder has a large part in that.
func (a *account) charge(bytes int64) error {
	a.bytes += bytes
	if a.budget.used.Add(bytes) > a.budget.limit && a.bytes > a.budget.limit/3+a.allowance {
		return fmt.Errorf("%w (%d bytes): narrow the query or raise --max-memory", ErrMemory, a.budget.limit)
	}
	return nil
}

// pressedBy charges bytes for a holder that can spill to disk, and reports whether it is time to. That is well below
// the limit, which leaves room for the holders that cannot spill and for the garbage collector. A holder with a small
// share goes on, or one that has filled the budget would make all others spill every batch.
func (a *account) pressedBy(bytes int64) bool {
	a.bytes += bytes
	return a.budget.used.Add(bytes) > a.budget.limit/4 && a.bytes > a.budget.limit/24
}

func (a *account) refund(bytes int64) {
	a.bytes -= bytes
	a.budget.used.Add(-bytes)
}

func (a *account) close() { a.refund(a.bytes) }

// The sizes of a term, of a slice's header and of an entry in a hash table.
const termBytes, sliceBytes, entryBytes = 24, 24, 48

func sizeOfRow(row Row) int64 {
	size := sliceBytes + termBytes*len(row)
	for _, term := range row {
		size += len(term.Value())
	}
	return int64(size)
}

func sizeOfRows(rows []Row) (size int64) {
	for _, row := range rows {
		size += sizeOfRow(row)
	}
	return size
}
