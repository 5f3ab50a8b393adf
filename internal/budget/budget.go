package budget

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// ErrMemory is wrapped by the error of a query that needs more than its memory budget.
var ErrMemory = errors.New("the query needs more memory than it is allowed")

// MinCeiling is what a query may hold in all, however small its limit. Batches and disk blocks need some room.
const MinCeiling = 32 << 20

// Budget is the memory of one query. It is safe for concurrent use.
type Budget struct {
	limit int64
	// used is all that the query holds, and pinned is the part of it that cannot spill.
	used, pinned atomic.Int64
}

// New returns a budget of so many bytes.
func New(limit int64) *Budget { return &Budget{limit: limit} }

type contextKey struct{}

// With returns a context that carries b.
func With(ctx context.Context, b *Budget) context.Context {
	return context.WithValue(ctx, contextKey{}, b)
}

// From returns the context's budget. Work outside a query gets a new one of 1 GiB.
func From(ctx context.Context) *Budget {
	if b, ok := ctx.Value(contextKey{}).(*Budget); ok {
		return b
	}
	return New(1 << 30)
}

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns all that the query holds.
func (b *Budget) Used() int64 { return b.used.Load() }

// Pinned returns the part of that which cannot spill.
func (b *Budget) Pinned() int64 { return b.pinned.Load() }

// Ceiling returns the most that the query may hold, buffers included.
func (b *Budget) Ceiling() int64 { return max(b.limit, MinCeiling) }

// Exceeded returns the error of a query that holds too much.
func (b *Budget) Exceeded() error {
	return fmt.Errorf("%w (%d bytes): narrow the query or raise --max-memory", ErrMemory, b.limit)
}

// Reserve counts bytes that are held for a short while. Unless it fails, Release must follow.
func (b *Budget) Reserve(bytes int64) error {
	if b.used.Add(bytes) > b.Ceiling() {
		b.Release(bytes)
		return b.Exceeded()
	}
	return nil
}

// Release undoes Reserve.
func (b *Budget) Release(bytes int64) { b.used.Add(-bytes) }

// Share is how much of total one holder may take if it has a choice. It shrinks as the budget fills, so that any
// number of holders leave a quarter free for those that have none. It never reaches zero, or each batch would spill.
func (b *Budget) Share(total int64) int64 { return max((total/4*3-b.used.Load())/12, total/1024) }

// ShouldSpill reports whether a holder of so many bytes should move them to disk. Spilling starts well below the
// limit, which leaves room for the garbage collector.
func (b *Budget) ShouldSpill(bytes int64) bool {
	return b.used.Load() > b.limit/4 && bytes > b.Share(b.limit)
}

// Account is one holder's part of a budget. It is not safe for concurrent use.
type Account struct {
	budget        *Budget
	bytes, pinned int64
}

// Open returns an empty account.
func (b *Budget) Open() *Account { return &Account{budget: b} }

// Charge counts state that cannot spill, and fails if the query now holds too much.
func (a *Account) Charge(bytes int64) error {
	a.pinned += bytes
	pinned := a.budget.pinned.Add(bytes)
	if err := a.Buffer(bytes); err != nil || pinned <= a.budget.limit {
		return err
	}
	return a.budget.Exceeded()
}

// Buffer counts rows that will soon move on or spill, and fails if the query now holds too much.
func (a *Account) Buffer(bytes int64) error {
	if a.Add(bytes) > a.budget.Ceiling() {
		return a.budget.Exceeded()
	}
	return nil
}

// ShouldSpill counts bytes for a holder that can spill to disk, and reports whether it is time to.
func (a *Account) ShouldSpill(bytes int64) bool {
	a.Add(bytes)
	return a.budget.ShouldSpill(a.bytes)
}

// Add counts bytes whatever the limit, and returns all that the query now holds.
func (a *Account) Add(bytes int64) (used int64) {
	a.bytes += bytes
	return a.budget.used.Add(bytes)
}

// Refund stops counting bytes that are no longer held.
func (a *Account) Refund(bytes int64) {
	a.Add(-bytes)
	if a.pinned > a.bytes {
		a.budget.pinned.Add(a.bytes - a.pinned)
		a.pinned = a.bytes
	}
}

// Close refunds everything. The account can then be used again.
func (a *Account) Close() { a.Refund(a.bytes) }

// Bytes returns what the account holds.
func (a *Account) Bytes() int64 { return a.bytes }

// Move returns a new account that holds what this one did, and leaves this one empty.
func (a *Account) Move() *Account {
	moved := *a
	*a = Account{budget: a.budget}
	return &moved
}
