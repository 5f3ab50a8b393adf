package logical

import (
	"math"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Props are the properties of a node that follow from its form. Its size is estimated by package stats.
type Props struct {
	// Some solution may bind the Possible variables, and every solution binds the Certain ones.
	Possible, Certain algebra.Vars
	// Mentioned variables appear anywhere in the node, whatever their scope.
	Mentioned algebra.Vars
	// Required variables must be bound before the node can run: those of parameters and of SERVICE ?v.
	Required algebra.Vars
	// Keyable variables are those by which the keys of a join can narrow the node.
	Keyable algebra.Vars
	// Order is the order of the solutions, if they have one.
	Order []SortKey
	// MaxRows is a bound on the number of solutions, or Unbounded.
	MaxRows  int64
	Features Features
	// Size is the number of nodes and triple patterns.
	Size int
}

// Unbounded is the MaxRows of a node with no known bound.
const Unbounded = math.MaxInt64

// Features says what occurs in a node or anywhere beneath it.
type Features uint16

// The features.
const (
	// HasMember marks a Request, Call or Deferred. HasRemote leaves out calls without parameters, which are made once.
	HasMember Features = 1 << iota
	HasRemote
	// HasData marks a pattern that reads a graph.
	HasData
	// HasSilent marks a SILENT clause that succeeds or fails for all its keys as one.
	HasSilent
	HasBuiltin
	HasForward
	HasSlice
	HasSort
	// HasNegation marks an operator that can lose a solution when its graph gains a triple.
	HasNegation
	HasVolatile
	// HasUnsendable marks a term that cannot be written into a request. Substitution can put any term anywhere: a
	// blank node, a literal as predicate, an IRI with a space in it.
	HasUnsendable
	// HasParameters marks a request to a member that has parameters.
	HasParameters
)

// Has reports whether a node has any of the features.
func Has(n Node, features Features) bool { return n.Props().Features&features != 0 }

// New completes a node by deriving its properties.
func New[T Node](n T) T {
	p := n.Props()
	*p = Props{Size: 1}
	for _, input := range Inputs(n) {
		p.Features |= input.Props().Features
		p.Size += input.Props().Size
	}
	for _, e := range Exprs(n) {
		p.Features |= e.features
	}
	deriveFeatures(n, p)
	deriveVariables(n, p)
	p.Order, p.MaxRows = orderOf(n), maxRowsOf(n)
	p.Required, p.Keyable = requiredOf(n), keyableOf(n)
	return n
}

func deriveFeatures(n Node, p *Props) {
	switch n := n.(type) {
	case *Request:
		p.Features, p.Size = n.Pattern.Props().Features|HasMember|HasRemote, n.Pattern.Props().Size
		if len(n.Target.Members[0].Traits.Parameters) > 0 {
			p.Features |= HasParameters
		}
	case *Call:
		p.Features |= HasMember
		if len(n.Params) > 0 {
			p.Features |= HasRemote
		}
	case *Silent:
		p.Features |= HasSilent
	case *Deferred:
		p.Features |= HasMember | HasRemote
		for op := range algebra.All(n.Pattern) {
			if service, ok := op.(*algebra.Service); ok && service.Silent && len(service.Params) == 0 {
				p.Features |= HasSilent
			}
		}
	case *Scan:
		p.Size += len(n.Patterns)
		for _, t := range n.Patterns {
			if CannotMatch(t) {
				p.Features |= HasUnsendable
			}
			p.Features |= HasData | termFeatures(t.Subject, t.Predicate, t.Object)
		}
	case *Path:
		p.Features |= HasData | termFeatures(n.Pattern.Subject, n.Pattern.Object)
	case *Forward:
		p.Features |= HasForward
		if n.Builtin {
			p.Features |= HasBuiltin
		}
	case *InGraph:
		p.Features |= HasData
		if !n.Name.IsVariable() && !n.Name.IsIRI() || !Sendable(n.Name) {
			p.Features |= HasUnsendable
		}
	case *Table:
		for _, row := range n.Rows {
			p.Features |= termFeatures(row...)
		}
	case *Slice:
		p.Features |= HasSlice | HasNegation
	case *OrderBy:
		p.Features |= HasSort | HasNegation
	case *LeftJoin, *Minus, *Group:
		p.Features |= HasNegation
	}
}

func termFeatures(terms ...rdf.Term) Features {
	if slices.ContainsFunc(terms, func(t rdf.Term) bool { return !Sendable(t) }) {
		return HasUnsendable
	}
	return 0
}

// Sendable reports whether a term can be written into a request.
func Sendable(t rdf.Term) bool {
	if t.IsTriple() {
		inner := t.Triple()
		return !CannotMatch(inner) && Sendable(inner.Subject) && Sendable(inner.Predicate) && Sendable(inner.Object)
	}
	return t.IsZero() || t.IsVariable() || sparql.Printable(t)
}

// CannotMatch reports whether a triple pattern has a term where no RDF triple can have it.
func CannotMatch(t rdf.Triple) bool {
	return t.Subject.IsLiteral() || t.Subject.IsTriple() || !t.Predicate.IsIRI() && !t.Predicate.IsVariable()
}

func deriveVariables(n Node, p *Props) {
	asWritten := func(op algebra.Op) {
		p.Possible, p.Certain, p.Mentioned = algebra.Possible(op), algebra.Certain(op), algebra.Mentioned(op)
	}
	switch n := n.(type) {
	case *Request:
		inner := n.Pattern.Props()
		p.Possible, p.Certain, p.Mentioned = inner.Possible, inner.Certain, inner.Mentioned
	case *Deferred:
		asWritten(n.Pattern)
		if name := algebra.TermVars(n.Scope.Graph); name != nil {
			p.Mentioned = p.Mentioned.With(name...)
		}
	case *Scan:
		p.Possible = algebra.TripleVars(n.Patterns...)
		p.Certain, p.Mentioned = p.Possible, p.Possible
	case *Path:
		asWritten(n.Pattern)
	case *Closure:
		asWritten(n.Pattern)
	case *Forward:
		asWritten(n.Service)
		p.Possible, p.Mentioned = p.Possible.With(n.Binds...), p.Mentioned.With(n.Binds...)
	case *Table:
		asWritten(&algebra.Values{Vars: n.Vars, Rows: n.Rows})
	case *Join:
		p.Possible = unionOf(n.Inputs, func(p *Props) algebra.Vars { return p.Possible })
		p.Certain = unionOf(n.Inputs, func(p *Props) algebra.Vars { return p.Certain })
		p.Mentioned = unionOf(n.Inputs, func(p *Props) algebra.Vars { return p.Mentioned })
	case *Union:
		p.Possible = unionOf(n.Inputs, func(p *Props) algebra.Vars { return p.Possible })
		p.Mentioned = unionOf(n.Inputs, func(p *Props) algebra.Vars { return p.Mentioned })
		p.Certain = n.Inputs[0].Props().Certain
		for _, input := range n.Inputs[1:] {
			p.Certain = p.Certain.Only(input.Props().Certain)
		}
	default:
		deriveFromFirstInput(n, p)
	}
}

func deriveFromFirstInput(n Node, p *Props) {
	first := Inputs(n)[0].Props()
	p.Possible, p.Certain, p.Mentioned = first.Possible, first.Certain, first.Mentioned.With(OwnVars(n)...)
	switch n := n.(type) {
	case *Call:
		if n.Silent {
			p.Certain = nil
		}
	case *Silent:
		p.Certain = nil
	case *InGraph:
		name := algebra.TermVars(n.Name)
		p.Possible, p.Certain = name.With(p.Possible...), p.Certain.With(name...)
	case *LeftJoin:
		p.Possible = p.Possible.With(n.Right.Props().Possible...)
	case *Extend:
		p.Possible = p.Possible.With(n.Var)
		if _, isTerm := n.Expr.Written.(*algebra.Term); isTerm && p.Certain.Covers(n.Expr.Vars) {
			p.Certain = p.Certain.With(n.Var)
		}
	case *Unfold:
		p.Possible = p.Possible.With(n.First, n.Second)
	case *Group:
		p.Possible, p.Certain = algebra.Vars{}.With(n.Keys...), p.Certain.Only(n.Keys)
		for _, aggregate := range n.Aggregates {
			p.Possible = p.Possible.With(aggregate.Var)
		}
	case *Project:
		p.Possible, p.Certain = algebra.Vars{}.With(n.Vars...), p.Certain.Only(n.Vars)
	}
}

func unionOf(nodes []Node, of func(*Props) algebra.Vars) algebra.Vars {
	var all []string
	for _, n := range nodes {
		all = append(all, of(n.Props())...)
	}
	return algebra.Vars{}.With(all...)
}

// OwnVars returns the variables that a node mentions outside its first input: those that it reads or assigns, and
// those of the right side of an OPTIONAL or MINUS.
func OwnVars(n Node) algebra.Vars {
	vars := VarsOf(Exprs(n)...)
	switch n := n.(type) {
	case *Call:
		for _, param := range n.Params {
			vars = vars.With(algebra.TermVars(param.Value)...)
		}
	case *InGraph:
		return algebra.TermVars(n.Name)
	case *LeftJoin:
		return n.Right.Props().Mentioned.With(vars...)
	case *Minus:
		return n.Right.Props().Mentioned
	case *Extend:
		return vars.With(n.Var)
	case *Unfold:
		return vars.With(n.First, n.Second)
	case *Group:
		vars = vars.With(n.Keys...)
		for _, aggregate := range n.Aggregates {
			vars = vars.With(aggregate.Var)
		}
	case *Project:
		return n.Vars
	}
	return vars
}

func orderOf(n Node) []SortKey {
	switch n := n.(type) {
	case *OrderBy:
		return n.Keys
	case *Request:
		if !n.Partial && !n.Target.IsFanOut() {
			return n.Pattern.Props().Order
		}
	case *Project, *Distinct, *Slice, *Filter, *Extend:
		return Inputs(n)[0].Props().Order
	}
	return nil
}

func maxRowsOf(n Node) int64 {
	switch n := n.(type) {
	case *Request:
		if !n.Partial && !n.Target.IsFanOut() {
			return n.Pattern.Props().MaxRows
		}
	case *Table:
		return int64(len(n.Rows))
	case *Slice:
		if n.Limit != algebra.NoLimit {
			return min(n.Limit, n.Input.Props().MaxRows)
		}
	case *Group:
		if len(n.Keys) == 0 {
			return 1
		}
	case *Project, *Distinct, *Filter, *Extend, *OrderBy, *Minus:
		return Inputs(n)[0].Props().MaxRows
	}
	return Unbounded
}
