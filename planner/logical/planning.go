package logical

import (
	"context"

	"github.com/fedquery/fedquery/internal/diag"
)

// Planning is what the stages share while they make one plan. They go on after an error, of which it keeps the first,
// so that their steps stay plain functions from tree to tree.
type Planning struct {
	Context context.Context
	*Variables
	err  error
	work int
}

// Fail keeps the first error that is not nil.
func (p *Planning) Fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// Err returns the first error.
func (p *Planning) Err() error { return p.err }

const (
	// maxWork bounds the time and memory for one plan. Both grow with the square of the nesting, since every node
	// lists its variables, and double with each repeated path inside another.
	maxWork = 12_000_000
	// stepWork is what a step costs however small its node is.
	stepWork = 50
)

// Step charges for a step that handles the given number of variables or nodes. It returns false once planning has
// failed, has been cancelled or has grown too large, and the caller should unwind.
func (p *Planning) Step(size int) bool {
	p.work += stepWork + size
	if p.work > maxWork {
		p.Fail(diag.Errorf("the query is too intricate to plan; nest fewer subqueries, EXISTS, OPTIONAL or repeated paths, or split it"))
	}
	p.Fail(p.Context.Err())
	return p.err == nil
}
