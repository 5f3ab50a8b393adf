package exec

import (
	"context"

	"github.com/fedquery/fedquery/planner/plan"
)

func (c compiler) silent(node *plan.Silent) operator {
	input := c.beneath(node, node.Input).compileAs(node.Input, node.Vars)
	return func(ctx context.Context, in scope, emit emitFunc) error {
		memory := c.budget.Open()
		defer memory.Close()
		rows, err := c.collect(ctx, input, in, memory)
		switch {
		case err == nil:
			return rows.replay(ctx, emit)
		case !c.silences(ctx, node.Service, err):
			return err
		case node.OrNothing:
			return nil
		}
		return emitKeys(in.keys, node.KeyVars, node.Vars, emit)
	}
}

// silences reports whether SILENT covers err, and then warns of it. It covers the failures of members, and neither
// cancellation nor the engine's own limits.
func (x *Execution) silences(ctx context.Context, service string, err error) bool {
	failure, ok := memberFailure(ctx, err)
	if !ok {
		return false
	}
	if failure.Member == service {
		err = failure.Err
	}
	x.journal.Warn("SERVICE SILENT <%s> failed and gave one empty solution: %v", service, err)
	return true
}
