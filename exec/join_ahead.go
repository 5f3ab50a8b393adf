package exec

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
)

// A join may take its keys from an earlier step, and ask for them while the joins in between wait for their members.
// The lookups are then done, or under way, when the left rows come. A key whose row never comes only costs its request.

// Only the first keys go ahead, which bounds the waste. The joins of a longer input overlap anyway.
const maxKeysAhead, maxRoundsAhead = 256, 4

// aheadKey finds, in a context, the channel of the run of a join that an earlier step works for.
type aheadKey struct{ *plan.Join }

// sendingKeysAhead returns a compiler for the left side of a join, in which node.KeysFrom also feeds that join.
func (c compiler) sendingKeysAhead(node *plan.Join) compiler {
	// Repeatable batches are sorted first, and under a LIMIT most of the keys may not be needed.
	if node.KeysFrom == nil || c.Repeatable || c.wanted > 0 {
		return c
	}
	source, columns := c.compile(node.KeysFrom), columnsOf(node.KeysFrom.Shape().Vars, node.KeyVars)
	return c.replacing(node.KeysFrom, func(ctx context.Context, in scope, emit emitFunc) error {
		join, room := ctx.Value(aheadKey{node}).(chan reply), min(maxKeysAhead, maxRoundsAhead*node.MaxKeys*node.Parallel)
		err := source(ctx, in, func(rows []Row) error {
			if room -= len(rows); room < 0 {
				return emit(rows)
			}
			var keys []Row
			for _, row := range rows {
				// A blank node as a key can fail the query, which only a row that reaches the join may do.
				if key := pick(make(Row, len(columns)), row, columns); !slices.ContainsFunc(key, isNoPlainTerm) {
					keys = append(keys, key)
				}
			}
			if err := send(ctx, join, reply{rows: keys, ahead: true}); err != nil {
				return err
			}
			return emit(rows)
		})
		if err != nil || room < 0 {
			return err
		}
		return send(ctx, join, reply{ahead: true, last: true})
	})
}

func isNoPlainTerm(t rdf.Term) bool { return !t.IsIRI() && !t.IsLiteral() }

func (r *joinRun) takeKeysAhead(message reply) {
	for _, key := range message.rows {
		r.lookupFor(key)
	}
	r.allAhead = message.last
}
