package logical

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// Expr is an expression, with a plan for each EXISTS in it.
type Expr struct {
	// Written is the expression as the query has it. Copies of a condition share it.
	Written algebra.Expr
	Exists  []Exists
	// Vars are the variables that it reads, those mentioned inside EXISTS included.
	Vars algebra.Vars
	// Extension is set if it calls a function beyond the standard, whose meaning depends on who evaluates it.
	Extension bool
	features  Features
}

// Exists is one EXISTS of an expression.
type Exists struct {
	Written *algebra.Exists
	Scope   Scope
	Plan    Node
}

// SortKey is one condition of ORDER BY.
type SortKey struct {
	Expr       *Expr
	Descending bool
}

// Aggregate is an [algebra.Aggregate] over planned expressions.
type Aggregate struct {
	Var, Name string
	Distinct  bool
	Args      []*Expr
	Separator string
	Order     []SortKey
}

// IgnoresRepeats reports whether the aggregate has the same value however often each solution occurs.
func (a Aggregate) IgnoresRepeats() bool {
	return (a.Distinct || a.Name == "MIN" || a.Name == "MAX" || a.Name == "SAMPLE") && !slices.ContainsFunc(a.Args, (*Expr).IsVolatile)
}

var standardCasts = []string{"boolean", "double", "float", "decimal", "integer", "dateTime", "string"}

// NewExpr returns an expression, given the plans of all its EXISTS.
func NewExpr(written algebra.Expr, exists ...Exists) *Expr {
	e := &Expr{Written: written, Exists: exists, Vars: algebra.ExprVars(written)}
	if expr.Volatile(written) {
		e.features |= HasVolatile
	}
	for part := range algebra.Parts(written) {
		switch part := part.(type) {
		case *algebra.Function:
			e.Extension = e.Extension || !slices.Contains(standardCasts, strings.TrimPrefix(part.IRI, rdf.XSDNamespace))
		case *algebra.Term:
			e.features |= termFeatures(part.Term)
		}
	}
	for _, one := range exists {
		e.Vars = e.Vars.With(one.Plan.Props().Mentioned...)
		e.features |= one.Plan.Props().Features | HasNegation
	}
	return e
}

// IsVolatile reports whether the expression may have another value each time, as RAND() has.
func (e *Expr) IsVolatile() bool { return e.features&HasVolatile != 0 }

// HasExists reports whether the expression holds an EXISTS.
func (e *Expr) HasExists() bool { return len(e.Exists) > 0 }

// IsPlain reports whether the expression's value depends on nothing but its variables.
func (e *Expr) IsPlain() bool { return !e.IsVolatile() && !e.HasExists() }

// IsVariable reports whether the expression is nothing but a variable.
func (e *Expr) IsVariable() bool {
	term, ok := e.Written.(*algebra.Term)
	return ok && term.Term.IsVariable()
}

// ExistsOf returns the entry for an EXISTS of the written expression.
func (e *Expr) ExistsOf(written *algebra.Exists) Exists {
	return e.Exists[slices.IndexFunc(e.Exists, func(one Exists) bool { return one.Written == written })]
}

// MapPlans passes the plan of each EXISTS through f. It returns e itself if none changes.
func (e *Expr) MapPlans(f func(Node) Node) *Expr {
	exists, changed := slices.Clone(e.Exists), false
	for i := range exists {
		exists[i].Plan = f(exists[i].Plan)
		changed = changed || exists[i].Plan != e.Exists[i].Plan
	}
	if !changed {
		return e
	}
	return NewExpr(e.Written, exists...)
}

// VarsOf returns the variables that some expressions read.
func VarsOf(exprs ...*Expr) algebra.Vars {
	var all []string
	for _, e := range exprs {
		all = append(all, e.Vars...)
	}
	return algebra.Vars{}.With(all...)
}

// SortExprs returns the expressions of sort keys.
func SortExprs(keys []SortKey) []*Expr {
	exprs := make([]*Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return exprs
}

// AllowedValues returns the table of the terms that a condition such as ?x IN (<a>, "b") lets a variable have, so
// that they can serve as keys. Only IRIs and plain strings qualify: 1 = 1.0, though they are different terms.
func (e *Expr) AllowedValues() (*Table, bool) {
	if len(e.Vars) != 1 {
		return nil, false
	}
	table, seen := &Table{Vars: e.Vars}, map[rdf.Term]bool{}
	ok := allowedTerms(e.Written, func(term rdf.Term) {
		if !seen[term] {
			seen[term], table.Rows = true, append(table.Rows, []rdf.Term{term})
		}
	})
	if !ok {
		return nil, false
	}
	return New(table), true
}

func allowedTerms(condition algebra.Expr, allow func(rdf.Term)) bool {
	call, ok := condition.(*algebra.Call)
	if !ok {
		return false
	}
	if call.Name == "||" {
		return !slices.ContainsFunc(call.Args, func(arg algebra.Expr) bool { return !allowedTerms(arg, allow) })
	}
	if call.Name != "=" && call.Name != "SAMETERM" && call.Name != "IN" {
		return false
	}
	variables := 0
	for i, arg := range call.Args {
		switch term, ok := arg.(*algebra.Term); {
		case !ok:
			return false
		case term.Term.IsVariable() && (i == 0 || call.Name != "IN"):
			variables++
		case term.Term.IsIRI() || term.Term.Datatype() == rdf.XSDString:
			allow(term.Term)
		default:
			return false
		}
	}
	return variables == 1
}

// Equated returns the variables on the two sides of a condition such as ?a = LCASE(?b), by which a join can be hashed.
func (e *Expr) Equated() (left, right algebra.Vars, ok bool) {
	call, ok := e.Written.(*algebra.Call)
	if !ok || call.Name != "=" && call.Name != "SAMETERM" || !e.IsPlain() {
		return nil, nil, false
	}
	left, right = algebra.ExprVars(call.Args[0]), algebra.ExprVars(call.Args[1])
	return left, right, len(left) > 0 && len(right) > 0 && !left.Meets(right)
}
