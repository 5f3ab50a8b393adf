package exec

import (
	"context"

	"github.com/fedquery/fedquery/planner/plan"
)

// maxPacedLimit is the largest LIMIT for which it pays to take a metered member's pages one by one.
const maxPacedLimit = 10_000

// pace is how a join spares the requests of metered members.
type pace struct {
	// meteredRight is set if the right side asks one. Its batches are then full, or small under a LIMIT.
	meteredRight bool
	// wanted, if positive, is the LIMIT above the join. A side that is in step reads no further page until the rows
	// of the last one have been passed on, since those may be enough.
	wanted                  int64
	leftInStep, rightInStep bool
}

func (c compiler) paceOf(node *plan.Join) pace {
	p := pace{meteredRight: isMetered(node.Right), wanted: c.wanted}
	if p.wanted > 0 && !node.SingleBatch {
		p.leftInStep, p.rightInStep = len(node.KeyVars) > 0 && isMetered(node.Left), p.meteredRight
	}
	return p
}

func isMetered(node plan.Node) bool {
	return plan.Any(node, func(n plan.Node) bool {
		request, ok := n.(*plan.Request)
		return ok && request.Member.Traits.Metered
	})
}

// handOver sends rows to the join's loop. In step, it returns only once the loop is ready for more.
func handOver(ctx context.Context, to chan<- reply, message reply, inStep bool) error {
	if err := send(ctx, to, message); err != nil || !inStep {
		return err
	}
	return send(ctx, to, reply{batch: message.batch})
}
