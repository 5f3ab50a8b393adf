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
}

func (b *budget) open() *account { return &account{budget: b} }

func (a *account) charge(bytes int64) error {
	a.bytes += bytes
	if a.budget.used.Add(bytes) > a.budget.limit {
		return fmt.Errorf("%w (%d bytes): narrow the query or raise --max-memory", ErrMemory, a.budget.limit)
	}
	return nil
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
