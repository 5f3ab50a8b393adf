package sparql

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	// countLimit is where an estimate stops counting.
	countLimit = 10_000
	// maxCountedColumns bounds the variables whose distinct values an estimate counts.
	maxCountedColumns = 4
)

// Estimate counts the solutions of a pattern up to a limit, and the distinct values of the request's variables among
// them. It takes one request.
func (m *Member) Estimate(ctx context.Context, request members.Request) (members.Estimate, error) {
	for op := range algebra.All(request.Pattern) {
		if _, ok := op.(*algebra.Service); ok && !isLabelService(op) {
			return members.Estimate{}, errors.ErrUnsupported // Counting would call the other service.
		}
	}
	vars := algebra.Vars(request.Vars).Only(algebra.Certain(request.Pattern))
	vars = vars[:min(len(vars), maxCountedColumns)]
	first := &algebra.Slice{Input: selecting(m.spelled(ctx, request), vars), Limit: countLimit}
	rows, distinct, err := m.count(ctx, first, vars, request.Dataset)
	estimate := members.Estimate{Rows: rows, AtLeast: rows >= countLimit, Requests: 1}
	if len(distinct) > 0 {
		estimate.Columns = &members.ColumnStatistics{Distinct: distinct}
	}
	return estimate, err
}

// count returns the number of solutions of a subquery, and of distinct values for each of vars. It is not retried.
func (m *Member) count(
	ctx context.Context, op algebra.Op, vars []string, dataset *algebra.Dataset,
) (rows int64, distinct map[string]int64, err error) {
	names := namesBeside(op)
	group := &algebra.Group{Input: op, Aggregates: []algebra.Aggregate{{Var: names.fresh("count"), Name: "COUNT"}}}
	for _, name := range vars {
		group.Aggregates = append(group.Aggregates, algebra.Aggregate{
			Var: names.fresh("distinct"), Name: "COUNT", Distinct: true, Args: []algebra.Expr{algebra.Var(name)},
		})
	}
	// The dialect comes for free. It is asked for even when it is known, so that the request can be cached.
	pattern := &algebra.Extend{Input: group, Var: names.fresh("half"), Expr: half}
	columns := algebra.Possible(pattern)
	query := &algebra.Query{Pattern: &algebra.Project{Input: pattern, Vars: columns}, Dataset: dataset}
	response, err := m.send(ctx, query, access.Request{NoRetry: true})
	if err != nil {
		return 0, nil, err
	}
	counts := make([]rdf.Term, len(columns))
	err = m.read(response, columns, nil, func(row []rdf.Term) error {
		counts = slices.Clone(row)
		return nil
	})
	if err != nil {
		return 0, nil, err
	}
	m.learnFromHalf(counts[len(counts)-1])
	rows, err = strconv.ParseInt(counts[0].Value(), 10, 64)
	if err != nil || rows < 0 {
		return 0, nil, errors.New("the reply holds no count")
	}
	distinct = map[string]int64{}
	for i, name := range vars {
		if n, err := strconv.ParseInt(counts[1+i].Value(), 10, 64); err == nil && n >= 0 {
			distinct[name] = n
		}
	}
	return rows, distinct, nil
}
