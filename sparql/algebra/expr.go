package algebra

import "github.com/fedquery/fedquery/rdf"

// Expr is an expression. All implementations are pointers to the types of this file.
type Expr interface{ isExpr() }

// Term is a variable or a constant. A triple term with variables in it is a Call of TRIPLE instead.
type Term struct{ Term rdf.Term }

// Call applies an operator or a built-in function.
//
// Operators go by their signs: "||" and "&&" with two or more arguments; "=", "!=", "<", ">", "<=", ">=", "*" and
// "/" with two; "+" and "-" with one or two; "!" with one; "IN" and "NOT IN" with the tested value first.
// Functions go by their keywords in upper case, with URI and ISURI spelled IRI and ISIRI.
type Call struct {
	Name string
	Args []Expr
	// Base is the query's base IRI in a call of IRI, and "" in any other.
	Base string
}

// Function applies a function that is named by an IRI, such as a cast.
type Function struct {
	IRI  string
	Args []Expr
}

// Exists is EXISTS. NOT EXISTS is a Call of "!" around it.
type Exists struct{ Pattern Op }

func (*Term) isExpr()     {}
func (*Call) isExpr()     {}
func (*Function) isExpr() {}
func (*Exists) isExpr()   {}

// Var returns the expression that reads a variable.
func Var(name string) Expr { return &Term{rdf.Variable(name)} }

// Apply returns a Call.
func Apply(name string, args ...Expr) Expr { return &Call{Name: name, Args: args} }

// Conjuncts splits an expression at "&&". A solution passes a filter exactly when it passes every conjunct.
func Conjuncts(e Expr) []Expr {
	if e == nil {
		return nil
	}
	call, ok := e.(*Call)
	if !ok || call.Name != "&&" {
		return []Expr{e}
	}
	var all []Expr
	for _, arg := range call.Args {
		all = append(all, Conjuncts(arg)...)
	}
	return all
}

// And is the reverse of Conjuncts. It returns nil for no conditions.
func And(conditions ...Expr) Expr {
	switch len(conditions) {
	case 0:
		return nil
	case 1:
		return conditions[0]
	}
	return Apply("&&", conditions...)
}
