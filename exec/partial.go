package exec

import (
	"context"
	"errors"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// skips reports whether the query goes on after a member's failure, and then marks the answer as partial.
// SILENT has its own meaning for a failure, and a batch that is too large is not one.
func (c compiler) skips(ctx context.Context, err error) bool {
	failure, ok := memberFailure(ctx, err)
	if !ok || !c.AllowPartial || c.silenced || errors.Is(err, members.ErrTooManyKeys) {
		return false
	}
	// Later failures of the member repeat its first cause, so that they are counted as one warning.
	cause, _ := c.firstFailures.LoadOrStore(failure.Member, failure.Err.Error())
	c.journal.WarnPartial("member <%s> failed and was skipped, so %s: %s", failure.Member, c.consequence(), cause)
	return true
}

// consequence says what the loss of a member's rows does to the answer.
func (c compiler) consequence() string {
	if c.nonMonotonic == "" {
		return "rows may be missing"
	}
	return "rows may be missing or, because of " + c.nonMonotonic + ", wrong"
}

// beneath returns the compiler for an input of node.
func (c compiler) beneath(node, input plan.Node) compiler {
	switch node := node.(type) {
	case *plan.Silent:
		c.silenced = true
	case *plan.Group:
		c.nonMonotonic, c.wanted = "an aggregate", 0
	case *plan.Slice:
		if node.Limit != algebra.NoLimit && node.Limit <= maxPacedLimit && node.Offset <= maxPacedLimit {
			c.wanted = node.Offset + node.Limit
		}
	case *plan.Sort:
		c.wanted = 0
		if node.Limit > 0 {
			c.nonMonotonic = "ORDER BY with LIMIT"
		}
	case *plan.Join:
		if input == node.Right && node.Kind != plan.Inner {
			c.nonMonotonic = [...]string{plan.Optional: "OPTIONAL", plan.Minus: "MINUS", plan.Exists: "EXISTS"}[node.Kind]
		}
	}
	return c
}
