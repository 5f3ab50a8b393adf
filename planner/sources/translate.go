package sources

import (
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Translate returns the logical plan of a pattern in a scope. If the scope is one member that takes the pattern whole,
// that is one request. Otherwise the pattern is translated part by part.
func (s *Selection) Translate(op algebra.Op, scope logical.Scope) logical.Node {
	if !s.Step(0) {
		return logical.Nothing(nil)
	}
	n := s.wholeRequest(op, scope)
	if n == nil {
		n = s.translateParts(op, scope)
	}
	s.Step(len(n.Props().Mentioned))
	return n
}

func (s *Selection) translateParts(op algebra.Op, scope logical.Scope) logical.Node {
	if scope.Graph.IsVariable() && needsOneGraph(op) && s.readsData(op, scope) {
		return s.graphByGraph(op, scope)
	}
	defer s.noteConditions(op)()
	switch op := op.(type) {
	case *algebra.Service:
		return s.service(op)
	case *algebra.PathPattern:
		return s.path(op, scope)
	case *algebra.BGP:
		if scope.Remote && len(op.Patterns) > 0 {
			return s.triples(op.Patterns, s.conditions[op], scope)
		}
	case *algebra.Graph:
		if scope.Remote {
			return s.graph(op, scope)
		}
	case *algebra.Slice:
		if endsInOrder(op) && !scope.Graph.IsVariable() {
			return s.sortedHere(op, scope)
		}
	case *algebra.Join:
		member := soleEvaluator(scope)
		builtins, others := logical.Partition(op.Inputs, func(input algebra.Op) bool { return isBuiltin(input, member) })
		if len(builtins) > 0 {
			return s.attachBuiltins(builtins, s.Translate(algebra.JoinOf(others...), scope), scope)
		}
	}
	n := logical.FromAlgebra(op, scope, func(part algebra.Op) logical.Node { return s.Translate(part, scope) })
	if group, ok := op.(*algebra.Group); ok {
		n = hideHelperVariables(n.(*logical.Group), group)
	}
	if scope.Graph.IsVariable() {
		return s.carryGraphName(n, scope)
	}
	return n
}

func endsInOrder(op algebra.Op) bool {
	switch op.(type) {
	case *algebra.Slice, *algebra.Distinct, *algebra.Project:
		return endsInOrder(algebra.Inputs(op)[0])
	}
	_, sorts := op.(*algebra.OrderBy)
	return sorts
}

// sortedHere keeps a sort in the engine, with the slice above it. A member that does not take both exactly would
// otherwise sort all its solutions, where the rules can ask it for the first ones.
func (s *Selection) sortedHere(op algebra.Op, scope logical.Scope) logical.Node {
	_, sorts := op.(*algebra.OrderBy)
	return logical.FromAlgebra(op, scope, func(part algebra.Op) logical.Node {
		if sorts {
			return s.Translate(part, scope)
		}
		return s.sortedHere(part, scope)
	})
}

// hideHelperVariables keeps the variables that translation has added away from COUNT(DISTINCT *).
func hideHelperVariables(group *logical.Group, written *algebra.Group) logical.Node {
	if !slices.ContainsFunc(group.Aggregates, func(a logical.Aggregate) bool { return a.Distinct && len(a.Args) == 0 }) {
		return group
	}
	if visible := algebra.Possible(written.Input); !visible.Covers(group.Input.Props().Possible) {
		return logical.WithInput(group, 0, logical.ProjectOf(group.Input, visible))
	}
	return group
}

// wholeRequest returns nil unless a pattern can go to the scope's one member as it is.
func (s *Selection) wholeRequest(op algebra.Op, scope logical.Scope) logical.Node {
	member := soleEvaluator(scope)
	if member == nil {
		return nil
	}
	pattern := s.verbatim(op, scope)
	// Outside SERVICE or inside GRAPH, what reads no data needs no member.
	if pattern == nil || (scope.Outside || !scope.Graph.IsZero()) && !logical.Has(pattern, logical.HasData|logical.HasForward) {
		return nil
	}
	pattern = inGraph(pattern, scope.Graph)
	if !s.takes(scope.Target, pattern) {
		return nil
	}
	s.checkForwarding(member, pattern)
	return request(scope.Target, pattern)
}

func request(target logical.Target, pattern logical.Node) logical.Node {
	return logical.New(&logical.Request{Target: target, Pattern: pattern})
}

func inGraph(pattern logical.Node, name rdf.Term) logical.Node {
	if name.IsZero() {
		return pattern
	}
	return logical.New(&logical.InGraph{Name: name, Input: pattern})
}

type verbatimKey struct {
	op     algebra.Op
	member *plan.Member
}

// verbatim returns a pattern as the scope's one member would get it, or nil if it holds a SERVICE clause that is the
// engine's business.
func (s *Selection) verbatim(op algebra.Op, scope logical.Scope) logical.Node {
	key := verbatimKey{op, scope.Members[0]}
	n, known := s.verbatims[key]
	if known {
		return n
	}
	if service, ok := op.(*algebra.Service); ok {
		n = s.forward(service, scope)
	} else {
		whole := true
		n = logical.FromAlgebra(op, scope, func(part algebra.Op) logical.Node {
			if inner := s.verbatim(part, scope); inner != nil {
				return inner
			}
			whole = false
			return logical.Unit()
		})
		if !s.Step(len(n.Props().Mentioned)) || !whole {
			n = nil
		}
	}
	if s.verbatims == nil {
		s.verbatims = map[verbatimKey]logical.Node{}
	}
	s.verbatims[key] = n
	return n
}

// triples translates a basic graph pattern of a remote scope. It may leave out solutions that fail a condition.
func (s *Selection) triples(patterns []rdf.Triple, conditions []algebra.Expr, scope logical.Scope) logical.Node {
	var n logical.Node
	switch {
	case slices.ContainsFunc(patterns, logical.CannotMatch):
	case scope.Dataset != nil && scope.Graph.IsZero() && len(scope.Dataset.Default) == 0:
		// With FROM NAMED alone, the default graph is empty.
	case soleEvaluator(scope) != nil:
		n = s.oneByOne(patterns, scope.Target, scope.Graph)
	default:
		n = s.overUnion(patterns, conditions, scope)
	}
	if n == nil {
		return logical.Nothing(algebra.TripleVars(patterns...).With(algebra.TermVars(scope.Graph)...))
	}
	return n
}

// oneByOne gives each triple pattern its own request. A rule merges them again as far as the member accepts.
func (s *Selection) oneByOne(patterns []rdf.Triple, target logical.Target, graph rdf.Term) logical.Node {
	parts := make([]logical.Node, len(patterns))
	for i, t := range patterns {
		pattern := inGraph(logical.ScanOf(t), graph)
		if !logical.Has(pattern, logical.HasUnsendable) && (!t.Object.IsTriple() || s.takes(target, pattern)) {
			parts[i] = request(target, pattern)
		} else {
			parts[i] = s.withPlainTerms(t, target, graph)
		}
	}
	return logical.JoinOf(parts...)
}

// withPlainTerms matches a triple pattern through one that every Evaluator accepts. A term that cannot be written
// into a request becomes a key, and a triple term with variables is fetched whole and taken apart.
func (s *Selection) withPlainTerms(t rdf.Triple, target logical.Target, graph rdf.Term) logical.Node {
	terms, keys := [...]rdf.Term{t.Subject, t.Predicate, t.Object, graph}, &logical.Table{Rows: [][]rdf.Term{nil}}
	nested := t.Object.IsTriple() && len(algebra.TermVars(t.Object)) > 0
	for i, term := range terms {
		if i == 2 && nested {
			terms[i] = rdf.Variable(s.Fresh())
		} else if !logical.Sendable(term) {
			terms[i] = rdf.Variable(s.Fresh())
			keys.Vars, keys.Rows[0] = append(keys.Vars, terms[i].Value()), append(keys.Rows[0], term)
		}
	}
	n := request(target, inGraph(logical.ScanOf(rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}), terms[3]))
	if len(keys.Vars) > 0 {
		n = logical.JoinOf(logical.New(keys), n)
	}
	if nested {
		n = takeApart(n, &algebra.Term{Term: terms[2]}, t.Object)
	}
	return n
}

// takeApart matches the value of an expression against a term of a pattern.
func takeApart(n logical.Node, value algebra.Expr, pattern rdf.Term) logical.Node {
	switch {
	case pattern.IsTriple():
		n = logical.FilterOf(n, logical.NewExpr(algebra.Apply("ISTRIPLE", value)))
		for i, accessor := range [...]string{"SUBJECT", "PREDICATE", "OBJECT"} {
			n = takeApart(n, algebra.Apply(accessor, value), pattern.Triple().Terms()[i])
		}
		return n
	case pattern.IsVariable() && !n.Props().Possible.Has(pattern.Value()):
		return logical.New(&logical.Extend{Input: n, Var: pattern.Value(), Expr: logical.NewExpr(value)})
	}
	return logical.FilterOf(n, logical.NewExpr(algebra.Apply("SAMETERM", value, &algebra.Term{Term: pattern})))
}
