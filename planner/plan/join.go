package plan

import (
	"context"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// JoinKind says what a join does with a left row and its matches.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	Optional
	Minus
	// Exists adds a last column that says whether the row has a match.
	Exists
)

// Join is the one join. It runs Right for batches of the distinct values that Left has for KeyVars: a bind join.
// With no KeyVars, or once fetching has become cheaper, it runs Right once and is a hash join.
type Join struct {
	Output
	Kind        JoinKind
	Left, Right Node
	KeyVars     algebra.Vars
	// Condition, which may be nil, is evaluated on the merged row.
	Condition algebra.Expr
	// Precondition, which may be nil, reads the left row alone. A row that fails it has no match, and sends no key.
	Precondition algebra.Expr
	// Domain holds the variables of which a Minus needs one to be bound on both sides.
	Domain algebra.Vars
	// MaxKeys and Parallel bound the size of a batch and the number under way.
	MaxKeys, Parallel int
	// SingleBatch asks for all keys in one batch, because Right holds a SILENT clause that succeeds or fails as one.
	SingleBatch bool
	// FullBatchesOnly sends a batch only when it is full or the left side has ended.
	FullBatchesOnly bool
	// Fetch starts the full fetch at once, beside Left.
	Fetch bool
	// KeysFrom, unless nil, is a step beneath Left that already has the keys. They are sent as it gives them.
	KeysFrom Node
	// Estimate is set if the join may turn to a full fetch. It reports false if the size is unknown.
	Estimate func(context.Context) (members.Estimate, bool)
}

// Inputs returns both sides.
func (j *Join) Inputs() []Node { return []Node{j.Left, j.Right} }
