package plan

import (
	"context"

	"github.com/fedquery/fedquery/rdf"
)

// Replan runs Input, but first holds back the rows of At, a step from which all rows of Input come. If their number
// is far from the estimate, it has the rest planned again.
type Replan struct {
	Unary
	At Node
	// Again returns a plan that goes on from At, given that At has about so many rows, or nil if Input is as good.
	Again func(ctx context.Context, rows float64) (Node, error)
}

// Widen finds the first Limit rows of Input, a sort over a join, from the first rows of one request. Driver is the
// step of Input that gives Size of those. If too few of them find a partner, it starts again with more.
type Widen struct {
	Unary
	Limit  int64
	Driver Node
	Size   int64
	// Wider returns Driver for a larger size, and whether that has all the request's rows.
	Wider func(ctx context.Context, size int64) (driver Node, all bool, err error)
}

// Counted gives the rows of the step that a Replan has held back, with their number as its estimate.
type Counted struct{ Unary }

// Ranking asks a fan-out for its first rows in two rounds. Members go by their positions in Each.
type Ranking struct {
	// Var is the first sort key, and First are the members whose values of it come first.
	Var   string
	First []int
	// Rest returns the members that still have to be asked, given the value in each row from the first ones.
	Rest func(values []rdf.Term) []int
}
