package plan

import (
	"context"
	"sync/atomic"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Node is a step of a plan. Nodes are immutable once planning has ended.
type Node interface {
	Shape() *Output
	Inputs() []Node
}

// Output describes the rows of a node.
type Output struct {
	// Vars are the columns.
	Vars algebra.Vars
	// Certain are the columns that are bound in every row, keys aside.
	Certain algebra.Vars
	// Rows is the planner's estimate.
	Rows float64
}

// Shape returns the description of the node's rows.
func (o *Output) Shape() *Output { return o }

// Leaf is embedded by nodes without inputs.
type Leaf struct{ Output }

// Inputs returns nothing.
func (*Leaf) Inputs() []Node { return nil }

// Unary is embedded by nodes with one input.
type Unary struct {
	Output
	Input Node
}

// Inputs returns the one input.
func (u *Unary) Inputs() []Node { return []Node{u.Input} }

// Member is a member as plans refer to it.
type Member struct {
	// ID tells the members of one engine apart.
	ID int
	// Name is the service IRI.
	Name   string
	Source members.Member
	Traits members.Traits
	// Alike, unless empty, is the same for members that have the same traits and accept the same patterns.
	Alike string

	// Each makes this a fan-out: a request goes to all of these.
	Each    []*Member
	Routing Routing

	// latency is in nanoseconds, and zero until it has been measured.
	latency atomic.Int64
}

// Routing says which members of a fan-out a key is expected to go to.
type Routing uint8

// A key goes to all members, to those that have it, or to the one with its authority.
const (
	ToAll Routing = iota
	ToHolders
	ToOne
)

// Keys gives the keys themselves.
type Keys struct{ Leaf }

// Table gives fixed rows, and ignores the keys.
type Table struct {
	Leaf
	Data [][]rdf.Term
}

// Request asks an Evaluator. With KeyVars it is the right side of a Join that has the same.
type Request struct {
	Leaf
	Member  *Member
	Pattern algebra.Op
	KeyVars algebra.Vars
	Dataset *algebra.Dataset
	// Guessed is set if Rows rests on the form of the pattern alone.
	Guessed bool
	// Route, which only a fan-out with keys has, returns the keys for each of its members.
	Route func(keys [][]rdf.Term) [][][]rdf.Term
	// Ranking, which only a fan-out without keys may have, spares members whose rows would come too late in an order.
	Ranking *Ranking
	// ForBatch, unless nil, returns a pattern to send with a batch of keys in place of Pattern, or nil.
	ForBatch func(keyVars []string, keys [][]rdf.Term) algebra.Op
	// Started, unless nil, passes on the reply to this request, which was sent while the plan was made. It can do so once.
	Started func(ctx context.Context, out members.Sink) (adopted bool, err error)
	// Observe, unless nil, is told of each complete reply to Pattern.
	Observe func(keyVars []string, keys, rows int)
}

// Load makes one call of a Loader, with arguments from the first key, and runs Input over the call's graph.
type Load struct {
	Unary
	Member     *Member
	KeyVars    algebra.Vars
	Params     []algebra.Param
	Predicates []rdf.Term
	Silent     bool
	// Limit, if positive, is how many rows suffice. Input then never loses a row when the graph grows.
	Limit int64
}

// Match extends each row with the matches of a triple pattern in the current graph.
type Match struct {
	Unary
	Pattern rdf.Triple
}

// InGraph runs Input with a named graph, or with each of them in turn, as the current graph.
type InGraph struct {
	Unary
	Name    rdf.Term
	KeyVars algebra.Vars
}

// Silent holds back the rows of Input until it has ended. If a member fails, it gives the keys instead.
type Silent struct {
	Unary
	Service string
	KeyVars algebra.Vars
	// OrNothing makes a failure give no rows, which is how MINUS sees the empty solution.
	OrNothing bool
}

// Deferred is planned while the query runs, for each combination of values that the keys have for By.
type Deferred struct {
	Leaf
	KeyVars, By algebra.Vars
	// Pattern is what is planned, for display.
	Pattern algebra.Op
	Plan    func(ctx context.Context, values []rdf.Term) (Node, error)
}

// Closure matches a path with *, + or ? by following steps level by level.
type Closure struct {
	Output
	KeyVars algebra.Vars
	Path    *algebra.PathPattern
	// Zero admits the path of no steps, and More those of several.
	Zero, More bool
	// Forward and Backward take one-column keys and give (key, neighbour) rows. Nodes, which is nil unless it is
	// needed, gives those keys that occur in the graph. An unbound key stands for all nodes.
	Forward, Backward, Nodes Node
}

// Inputs returns the plans of the steps.
func (c *Closure) Inputs() []Node {
	if c.Nodes == nil {
		return []Node{c.Forward, c.Backward}
	}
	return []Node{c.Forward, c.Backward, c.Nodes}
}

// Union runs its branches side by side.
type Union struct {
	Output
	Branches []Node
}

// Inputs returns the branches.
func (u *Union) Inputs() []Node { return u.Branches }

// Filter keeps the rows that pass Condition. No expression in a plan holds an EXISTS.
type Filter struct {
	Unary
	Condition algebra.Expr
}

// Extend adds the last column.
type Extend struct {
	Unary
	Expr algebra.Expr
}

// Unfold adds one or two columns, and a row for each entry of a collection.
type Unfold struct {
	Unary
	Expr algebra.Expr
}

// Group gives the columns of Keys, then those of Aggregates.
type Group struct {
	Unary
	Keys       algebra.Vars
	Aggregates []algebra.Aggregate
}

// Sort orders its input. If Limit is positive, only that many rows are needed.
type Sort struct {
	Unary
	Keys  []algebra.OrderKey
	Limit int64
}

// Project rearranges columns. Those that its input lacks are unbound.
type Project struct{ Unary }

// Distinct drops repeated rows and keeps the order.
type Distinct struct{ Unary }

// Slice is OFFSET and LIMIT.
type Slice struct {
	Unary
	Offset, Limit int64
}

// Construct turns each row into the triples of a template, as rows of three columns.
type Construct struct {
	Unary
	Template []rdf.Triple
}
