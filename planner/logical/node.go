package logical

import (
	"slices"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Node is a step of a logical plan. All implementations are pointers to the types of this file, made by [New].
type Node interface{ Props() *Props }

type base struct{ props Props }

// Props returns what is known of the node's solutions.
func (b *base) Props() *Props { return &b.props }

// Target is where a request goes. With several members it is a fan-out: each gets the pattern, and the answer is all
// their solutions. Only source selection makes fan-outs, and it leaves out only members that have no solution.
type Target struct {
	Members []*plan.Member
	// Dataset is set if the query's FROM clauses apply.
	Dataset *algebra.Dataset
	// Omissible is set for a member of the union that is left out where nothing binds its parameters.
	Omissible bool
	// Selected is set if source selection has chosen the members, so that no other one has a solution that counts.
	// That holds of every fan-out, and of no SERVICE clause.
	Selected bool
}

// IsFanOut reports whether the target has several members.
func (t Target) IsFanOut() bool { return len(t.Members) > 1 }

// Equal reports whether two targets are the same.
func (t Target) Equal(other Target) bool {
	return t.Dataset == other.Dataset && t.Omissible == other.Omissible && slices.Equal(t.Members, other.Members)
}

// Scope says what the triple patterns at some place in a query match. The zero Scope is the graph at hand: the local
// data, or the graph of the enclosing Call.
type Scope struct {
	// Remote is set if they match the set union of the target's members, of which there may be none.
	Remote bool
	Target
	// Graph is the name in the enclosing GRAPH clause of a remote scope.
	Graph rdf.Term
	// Outside is set outside every SERVICE clause.
	Outside bool
	// Clause is the whole pattern that the scope was opened for.
	Clause algebra.Op
}

// Request asks the Evaluators of a target for a pattern that they have accepted.
type Request struct {
	base
	Target  Target
	Pattern Node
	// Partial is set if the engine evaluates the pattern's top operator again, because the members are inexact or
	// each sees only its own share. Nothing can be added to such a request.
	Partial bool
	// Whole, unless nil, is the request that this one aggregates or cuts short. Estimates are asked for that one.
	Whole *Request
	// Needs are the variables whose keys the member must have, for its required parameters.
	Needs algebra.Vars
}

// Call loads the graph of a Loader, and evaluates Input over it.
type Call struct {
	base
	Member *plan.Member
	Params []algebra.Param
	Silent bool
	// Predicates, unless nil, are the only ones that the query can match in this member.
	Predicates []rdf.Term
	Input      Node
}

// Silent is SERVICE SILENT at an Evaluator. If Input fails it gives one empty solution.
type Silent struct {
	base
	Member *plan.Member
	Input  Node
}

// Deferred is a pattern that is planned while the query runs, for each value of the variable By. That is the name of
// the Scope's graph if it has one, and otherwise the name of the SERVICE clause that Pattern is.
type Deferred struct {
	base
	By      string
	Pattern algebra.Op
	Scope   Scope
}

// Scan matches triple patterns in the graph at hand, or in the member's graph if it is part of a request.
// With no patterns it has one empty solution.
type Scan struct {
	base
	Patterns []rdf.Triple
}

// Path is a property path that a member evaluates. It stands only in requests.
type Path struct {
	base
	Pattern *algebra.PathPattern
}

// Forward is a nested SERVICE clause that a member evaluates. It stands only in requests.
type Forward struct {
	base
	Service *algebra.Service
	// Builtin is set for a function of the store in the guise of a service. It reads the solutions around it.
	Builtin bool
	// Binds are the variables that such a function may bind without naming them.
	Binds algebra.Vars
}

// Closure is a path with *, + or ? that the engine follows step by step.
type Closure struct {
	base
	Pattern *algebra.PathPattern
	Scope   Scope
	// Step has the pairs of Near and Far that are one repetition apart. Nodes, which is nil unless the path may be
	// empty and has two open ends, binds Near to every node of the graph.
	Near, Far   string
	Step, Nodes Node
}

// InGraph is GRAPH over the dataset at hand, or over the member's if it is part of a request.
type InGraph struct {
	base
	Name  rdf.Term
	Input Node
}

// Table is VALUES.
type Table struct {
	base
	Vars algebra.Vars
	Rows [][]rdf.Term
}

// Join is the join of two or more inputs, in the order of the query's text.
type Join struct {
	base
	Inputs []Node
}

// Union is the bag union of two or more inputs.
type Union struct {
	base
	Inputs []Node
}

// LeftJoin is OPTIONAL. Conditions see the merged solution.
type LeftJoin struct {
	base
	Left, Right Node
	Conditions  []*Expr
}

// Minus is MINUS.
type Minus struct {
	base
	Left, Right Node
}

// Filter keeps the solutions that pass all its conditions.
type Filter struct {
	base
	Input      Node
	Conditions []*Expr
}

// Extend is BIND.
type Extend struct {
	base
	Input Node
	Var   string
	Expr  *Expr
}

// Unfold is UNFOLD. Second may be "".
type Unfold struct {
	base
	Input         Node
	Expr          *Expr
	First, Second string
}

// Group is GROUP BY with its aggregates.
type Group struct {
	base
	Input      Node
	Keys       algebra.Vars
	Aggregates []Aggregate
}

// OrderBy is ORDER BY.
type OrderBy struct {
	base
	Input Node
	Keys  []SortKey
}

// Project keeps Vars and hides all other variables.
type Project struct {
	base
	Input Node
	Vars  algebra.Vars
}

// Distinct is DISTINCT or, if Reduced is set, REDUCED.
type Distinct struct {
	base
	Input   Node
	Reduced bool
}

// Slice is OFFSET and LIMIT. Limit may be [algebra.NoLimit].
type Slice struct {
	base
	Input         Node
	Offset, Limit int64
}
