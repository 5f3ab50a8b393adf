package algebra

import "github.com/fedquery/fedquery/rdf"

// Op is a graph pattern or a solution modifier. All implementations are pointers to the types of this file.
type Op interface{ isOp() }

// BGP is a basic graph pattern. With no patterns it has one empty solution.
// A triple term in a pattern may hold variables.
type BGP struct{ Patterns []rdf.Triple }

// PathPattern matches a property path that is more than a single IRI.
type PathPattern struct {
	Subject rdf.Term
	Path    Path
	Object  rdf.Term
}

// Join is the join of two or more inputs, in the order of the query's text.
type Join struct{ Inputs []Op }

// Union is the bag union of two or more inputs.
type Union struct{ Inputs []Op }

// LeftJoin is OPTIONAL. Condition, which may be nil, sees the merged solution.
type LeftJoin struct {
	Left, Right Op
	Condition   Expr
}

// Minus is MINUS.
type Minus struct{ Left, Right Op }

// Filter keeps the solutions for which Condition is true.
type Filter struct {
	Input     Op
	Condition Expr
}

// Extend is BIND. An error in Expr leaves Var unbound.
type Extend struct {
	Input Op
	Var   string
	Expr  Expr
}

// Unfold is UNFOLD: a solution for each element of a list or entry of a map. Second may be "".
type Unfold struct {
	Input         Op
	Expr          Expr
	First, Second string
}

// Graph is GRAPH. Name is an IRI or a variable.
type Graph struct {
	Name  rdf.Term
	Input Op
}

// Values is an inline table. A zero term is UNDEF.
type Values struct {
	Vars []string
	Rows [][]rdf.Term
}

// Service is SERVICE. Name is an IRI or a variable.
type Service struct {
	Name   rdf.Term
	Silent bool
	Params []Param
	Input  Op
}

// Param is one entry of PARAMS. Value is a variable or a constant.
type Param struct {
	Name  string
	Value rdf.Term
}

// Group groups by the variables in Keys and binds them and each aggregate's Var, and nothing else.
// With no keys there is exactly one group. A key that is an expression is an Extend beneath the Group.
type Group struct {
	Input      Op
	Keys       []string
	Aggregates []Aggregate
}

// Aggregate is a set function whose result is bound to Var.
type Aggregate struct {
	Var string
	// Name is COUNT, SUM, AVG, MIN, MAX, SAMPLE, GROUP_CONCAT or FOLD, or the IRI of a custom aggregate.
	Name     string
	Distinct bool
	// Args is empty for COUNT(*), and has two elements for a FOLD that builds a map.
	Args []Expr
	// Separator belongs to GROUP_CONCAT. The parser fills in the default, a space.
	Separator string
	// Order belongs to FOLD.
	Order []OrderKey
}

// OrderBy is ORDER BY.
type OrderBy struct {
	Input Op
	Keys  []OrderKey
}

// OrderKey is one condition of ORDER BY.
type OrderKey struct {
	Expr       Expr
	Descending bool
}

// Project keeps Vars and hides all other variables. The parser spells out "SELECT *".
type Project struct {
	Input Op
	Vars  []string
}

// Distinct is DISTINCT.
type Distinct struct{ Input Op }

// Reduced is REDUCED.
type Reduced struct{ Input Op }

// Slice is OFFSET and LIMIT.
type Slice struct {
	Input         Op
	Offset, Limit int64
}

// NoLimit is the Limit of a Slice that has only an offset.
const NoLimit = -1

func (*BGP) isOp()         {}
func (*PathPattern) isOp() {}
func (*Join) isOp()        {}
func (*Union) isOp()       {}
func (*LeftJoin) isOp()    {}
func (*Minus) isOp()       {}
func (*Filter) isOp()      {}
func (*Extend) isOp()      {}
func (*Unfold) isOp()      {}
func (*Graph) isOp()       {}
func (*Values) isOp()      {}
func (*Service) isOp()     {}
func (*Group) isOp()       {}
func (*OrderBy) isOp()     {}
func (*Project) isOp()     {}
func (*Distinct) isOp()    {}
func (*Reduced) isOp()     {}
func (*Slice) isOp()       {}
