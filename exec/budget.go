package exec

import (
	"sync"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/packed"
)

// planMemory holds the accounts that outlast one run of their operator. They are closed when the plan has ended.
type planMemory struct {
	mu       sync.Mutex
	accounts []*budget.Account
}

// adopt takes over what an account holds, and returns the account that holds it now.
func (p *planMemory) adopt(from *budget.Account) *budget.Account {
	p.mu.Lock()
	defer p.mu.Unlock()
	adopted := from.Move()
	p.accounts = append(p.accounts, adopted)
	return adopted
}

func (p *planMemory) close() {
	for _, a := range p.accounts {
		a.Close()
	}
}

// operandMemory is the budget as expressions see it. They have no way to return an error, so it aborts the query.
type operandMemory struct{ x *Execution }

func (m operandMemory) Reserve(bytes int) bool {
	if m.x.ctx.Err() != nil {
		return false
	}
	err := m.x.budget.Reserve(int64(bytes))
	if err != nil {
		m.x.abort(err)
	}
	return err == nil
}

func (m operandMemory) Release(bytes int) { m.x.budget.Release(int64(bytes)) }

// The sizes of a term and of a slice's header.
const termBytes, sliceBytes = 24, 24

func sizeOfText(row Row) int64 {
	size := 0
	for _, term := range row {
		size += packed.Len(term)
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
