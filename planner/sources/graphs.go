package sources

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// This file translates a GRAPH clause that no one member takes whole. Members' graphs of one name are one graph.
//
// Inside GRAPH ?g, all graphs are matched at once, and the name travels as a column. Each node there either binds the
// name in every solution, or does not mention it and is the same in every graph. What cannot be evaluated for all
// graphs at once is planned graph by graph.

func (s *Selection) graph(op *algebra.Graph, scope logical.Scope) logical.Node {
	scope.Members, scope.Graph = s.withGraphs(scope.Members), rdf.Term{}
	if whole := s.wholeRequest(op, scope); whole != nil {
		return whole
	}
	scope.Graph = op.Name
	if op.Name.IsVariable() {
		return s.everyGraph(op, scope)
	}
	listed := scope.Dataset != nil && op.Name.IsIRI() && slices.Contains(scope.Dataset.Named, op.Name.Value())
	if !op.Name.IsIRI() && !op.Name.IsBlank() || scope.Dataset != nil && !listed {
		return logical.Nothing(algebra.Possible(op))
	}
	n := s.Translate(op.Input, scope)
	if listed || needsTriple(op.Input) {
		return n
	}
	// A graph that does not exist has no solutions, not even the empty one.
	exists := logical.New(&logical.Slice{Input: logical.ProjectOf(s.anyTriple(scope), nil), Limit: 1})
	return logical.JoinOf(exists, n)
}

func (s *Selection) everyGraph(op *algebra.Graph, scope logical.Scope) logical.Node {
	// The pattern must not see the name as a value of its own variable: FILTER(BOUND(?g)) fails inside GRAPH ?g.
	name := op.Name.Value()
	if _, plain := op.Input.(*algebra.BGP); !plain && algebra.Mentioned(op.Input).Has(name) {
		scope.Graph = rdf.Variable(s.Fresh())
	}
	n := s.Translate(op.Input, scope)
	if scope.Dataset != nil {
		n = logical.JoinOf(s.graphNames(scope), n)
	}
	n = s.inEachGraph(n, scope)
	if scope.Graph == op.Name {
		return n
	}
	if vars := n.Props().Possible; vars.Has(name) {
		agreeing := logical.FilterOf(n, logical.NewExpr(logical.UnboundOrSame(name, scope.Graph)))
		n = logical.ProjectOf(agreeing, vars.Without(algebra.Vars{name}))
	}
	return logical.New(&logical.Extend{Input: n, Var: name, Expr: logical.NewExpr(&algebra.Term{Term: scope.Graph})})
}

// carryGraphName makes a node whose inputs keep the rule above keep it too.
func (s *Selection) carryGraphName(n logical.Node, scope logical.Scope) logical.Node {
	name := scope.Graph.Value()
	if !n.Props().Mentioned.Has(name) && !slices.ContainsFunc(logical.Exprs(n), (*logical.Expr).IsVolatile) {
		return n
	}
	switch n := n.(type) {
	case *logical.Join, *logical.Group, *logical.Slice:
		return n
	case *logical.Union:
		return logical.Map(n, func(branch logical.Node) logical.Node { return s.inEachGraph(branch, scope) })
	case *logical.Project:
		return logical.ProjectOf(s.inEachGraph(n.Input, scope), n.Vars.With(name))
	}
	if inputs := logical.Inputs(n); len(inputs) > 0 {
		return logical.WithInput(n, 0, s.inEachGraph(inputs[0], scope))
	}
	return n
}

// inEachGraph makes a node bind the graph's name, by repeating its solutions for each graph if it does not.
func (s *Selection) inEachGraph(n logical.Node, scope logical.Scope) logical.Node {
	if n.Props().Certain.Has(scope.Graph.Value()) {
		return n
	}
	return logical.JoinOf(s.graphNames(scope), n)
}

// graphNames binds the scope's graph variable to the name of each graph.
func (s *Selection) graphNames(scope logical.Scope) logical.Node {
	vars := algebra.TermVars(scope.Graph)
	if scope.Dataset == nil {
		return logical.DistinctOf(s.anyTriple(scope), vars)
	}
	table := &logical.Table{Vars: vars}
	for _, iri := range (algebra.Vars{}).With(scope.Dataset.Named...) {
		table.Rows = append(table.Rows, []rdf.Term{rdf.IRI(iri)})
	}
	return logical.New(table)
}

func (s *Selection) anyTriple(scope logical.Scope) logical.Node {
	t := rdf.Triple{Subject: rdf.Variable(s.Fresh()), Predicate: rdf.Variable(s.Fresh()), Object: rdf.Variable(s.Fresh())}
	var branches []logical.Node
	for _, alike := range groupAlike(scope.Members) {
		branches = append(branches, s.atAlike([]rdf.Triple{t}, alike, scope)...)
	}
	return logical.UnionOf(branches...)
}

// needsOneGraph reports whether an operator would give other solutions if it saw all graphs at once.
func needsOneGraph(op algebra.Op) bool {
	switch op := op.(type) {
	case *algebra.Slice, *algebra.Group:
		return true
	case *algebra.PathPattern:
		_, repeats := op.Path.(*algebra.Repeat)
		return repeats
	case *algebra.Minus:
		// The graph's name must not be the one variable that the two sides share.
		return !algebra.Certain(op.Left).Meets(algebra.Certain(op.Right))
	}
	return false
}

func (s *Selection) graphByGraph(op algebra.Op, scope logical.Scope) logical.Node {
	return logical.JoinOf(s.graphNames(scope), logical.New(&logical.Deferred{By: scope.Graph.Value(), Pattern: op, Scope: scope}))
}

// needsTriple reports whether every solution of a pattern rests on a triple of its graph.
func needsTriple(op algebra.Op) bool {
	switch op := op.(type) {
	case *algebra.BGP:
		return len(op.Patterns) > 0
	case *algebra.PathPattern:
		return !logical.MatchesEmpty(op.Path)
	case *algebra.Join:
		return slices.ContainsFunc(op.Inputs, needsTriple)
	case *algebra.Union:
		return !slices.ContainsFunc(op.Inputs, func(input algebra.Op) bool { return !needsTriple(input) })
	case *algebra.Group:
		return len(op.Keys) > 0 && needsTriple(op.Input)
	case *algebra.Values, *algebra.Service, *algebra.Graph:
		return false
	}
	return needsTriple(algebra.Inputs(op)[0])
}

// withGraphs returns the members that can have named graphs.
func (s *Selection) withGraphs(all []*plan.Member) []*plan.Member {
	anything := stats.Shape{Graph: stats.AnyGraph}.Op()
	holders, _ := logical.Partition(all, func(member *plan.Member) bool {
		evaluator, ok := member.Source.(members.Evaluator)
		return !ok || evaluator.Accepts(anything) || s.offerTo([]*plan.Member{member}, anything) == members.Exact
	})
	return holders
}

// loaded returns the pattern that matches triple patterns in the dataset of a Loader, which knows nothing of FROM.
func loaded(patterns []rdf.Triple, scope logical.Scope) logical.Node {
	if !scope.Graph.IsZero() || scope.Dataset == nil {
		return inGraph(logical.ScanOf(patterns...), scope.Graph)
	}
	if len(scope.Dataset.Default) == 1 {
		return inGraph(logical.ScanOf(patterns...), rdf.IRI(scope.Dataset.Default[0]))
	}
	parts := make([]logical.Node, len(patterns))
	for i, t := range patterns {
		var branches []logical.Node
		for _, iri := range scope.Dataset.Default {
			branches = append(branches, inGraph(logical.ScanOf(t), rdf.IRI(iri)))
		}
		parts[i] = logical.DistinctOf(logical.UnionOf(branches...), algebra.TripleVars(t))
	}
	return logical.JoinOf(parts...)
}
