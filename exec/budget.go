package exec

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/fedquery/fedquery/sparql/expr"
)

// ErrMemory is wrapped by the error of a query that needs more than its memory budget.
var ErrMemory = errors.New("the query needs more memory than it is allowed")

// minCeiling is what a query may hold in all, however small its limit. Batches and disk blocks need some room.
const minCeiling = 32 << 20

// budget is the memory that all operators of a query share.
type budget struct {
	limit int64
	// used is all that the query holds, and pinned is the part of it that cannot spill.
	used, pinned atomic.Int64
}

func (b *budget) ceiling() int64 { return max(b.limit, minCeiling) }

func (b *budget) exceeded() error {
	return fmt.Errorf("%w (%d bytes): narrow the query or raise --max-memory", ErrMemory, b.limit)
}

// reserve counts bytes that are held for a short while. Unless it fails, release must follow.
func (b *budget) reserve(bytes int64) error {
	if b.used.Add(bytes) > b.ceiling() {
		b.release(bytes)
		return b.exceeded()
	}
	return nil
}

func (b *budget) release(bytes int64) { b.used.Add(-bytes) }

// share is how much of total one holder may take if it has a choice. It shrinks as the budget fills, so that any
// number of holders leave a quarter free for those that have none. It never reaches zero, or each batch would spill.
func (b *budget) share(total int64) int64 { return max((total/4*3-b.used.Load())/12, total/1024) }

// shouldSpill reports whether a holder of so many bytes should move them to disk. Spilling starts well below the
// limit, which leaves room for the garbage collector.
func (b *budget) shouldSpill(bytes int64) bool {
	return b.used.Load() > b.limit/4 && bytes > b.share(b.limit)
}

// account is one holder's part of a budget. It is not safe for concurrent use.
type account struct {
	budget        *budget
	bytes, pinned int64
}

func (b *budget) open() *account { return &account{budget: b} }

// charge counts state that cannot spill, and fails if the query now holds too much.
func (a *account) charge(bytes int64) error {
	a.pinned += bytes
	pinned := a.budget.pinned.Add(bytes)
	if err := a.buffer(bytes); err != nil || pinned <= a.budget.limit {
		return err
	}
	return a.budget.exceeded()
}

// buffer counts rows that will soon move on or spill, and fails if the query now holds too much.
func (a *account) buffer(bytes int64) error {
	if a.add(bytes) > a.budget.ceiling() {
		return a.budget.exceeded()
	}
	return nil
}

// shouldSpill counts bytes for a holder that can spill to disk, and reports whether it is time to.
func (a *account) shouldSpill(bytes int64) bool {
	a.add(bytes)
	return a.budget.shouldSpill(a.bytes)
}

func (a *account) add(bytes int64) (used int64) {
	a.bytes += bytes
	return a.budget.used.Add(bytes)
}

func (a *account) refund(bytes int64) {
	a.add(-bytes)
	if a.pinned > a.bytes {
		a.budget.pinned.Add(a.bytes - a.pinned)
		a.pinned = a.bytes
	}
}

func (a *account) close() { a.refund(a.bytes) }

// planMemory holds the accounts that outlast one run of their operator. They are closed when the plan has ended.
type planMemory struct {
	mu       sync.Mutex
	accounts []*account
}

// adopt takes over what an account holds, and returns the account that holds it now.
func (p *planMemory) adopt(from *account) *account {
	p.mu.Lock()
	defer p.mu.Unlock()
	adopted := *from
	*from = account{budget: from.budget}
	p.accounts = append(p.accounts, &adopted)
	return &adopted
}

func (p *planMemory) close() {
	for _, a := range p.accounts {
		a.close()
	}
}

// operandMemory is the budget as expressions see it. They have no way to return an error, so it aborts the query.
type operandMemory struct{ x *Execution }

func (m operandMemory) Reserve(bytes int) bool {
	if m.x.ctx.Err() != nil {
		return false
	}
	err := m.x.budget.reserve(int64(bytes))
	if err != nil {
		m.x.abort(err)
	}
	return err == nil
}

func (m operandMemory) Release(bytes int) { m.x.budget.release(int64(bytes)) }

// The sizes of a term, of a slice's header and of an entry in a hash table.
const termBytes, sliceBytes, entryBytes = 24, 24, 48

func sizeOfText(row Row) int64 {
	size := 0
	for _, term := range row {
		size += expr.TextBytes(term)
	}
	return int64(size)
}

func sizeOfRow(row Row) int64 { return int64(sliceBytes+termBytes*len(row)) + sizeOfText(row) }

func sizeOfRows(rows []Row) (size int64) {
	for _, row := range rows {
		size += sizeOfRow(row)
	}
	return size
}

// IsLarge reports whether a batch is so large that its receiver should not queue it. Once emit has returned, a batch
// no longer counts against the budget.
func IsLarge(rows []Row) bool { return sizeOfRows(rows) > 2*batchBytes }
