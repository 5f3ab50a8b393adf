package exec

import (
	"context"

	"github.com/fedquery/fedquery/planner/plan"
)

func (c compiler) distinct(node *plan.Distinct) operator {
	input, columns := c.compile(node.Input), allColumns(len(node.Vars))
	return func(ctx context.Context, in scope, emit emitFunc) error {
		memory, distinguishable := c.budget.open(), c.sameResponse(node.Vars, node.Vars)
		defer memory.close()
		var seen keySet
		return input(ctx, in, func(rows []Row) error {
			known := len(seen.keys)
			for _, row := range rows {
				if err := distinguishable(row); err != nil {
					return err
				}
				seen.intern(row, columns)
			}
			fresh := seen.keys[known:len(seen.keys):len(seen.keys)]
			if err := memory.charge(sizeOfRows(fresh) + int64(len(fresh))*entryBytes); err != nil {
				return err
			}
			return emit(fresh)
		})
	}
}
