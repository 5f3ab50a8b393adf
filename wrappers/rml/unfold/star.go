package unfold

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// Star is a pattern whose triple patterns all have one subject. Its solutions for a subject follow from that subject's
// triples alone, so a back end needs no join to find them.
type Star struct {
	Subject rdf.Term
	Arms    []Arm
	// Steps find the solutions. Each extends those of the steps before it, and the first is an arm.
	Steps []Step
}

// Arm is a triple pattern of a star. Its Graph is zero for the default graph.
type Arm struct {
	rdf.Quad
	Optional bool
}

// Step matches an arm, binds Var to the value of Expr, or takes Optional steps if they give a solution.
type Step struct {
	// Arm is an index into the star's arms, or negative.
	Arm      int
	Var      string
	Expr     algebra.Expr
	Optional []Step
	// Filters are tested after the step.
	Filters []algebra.Expr
}

// StarOf returns a pattern as a star, if it is one.
func StarOf(pattern algebra.Op) (*Star, bool) {
	star := &Star{}
	steps, ok := star.steps(pattern, false)
	if !ok || len(steps) == 0 || steps[0].Arm < 0 {
		return nil, false
	}
	star.Steps = star.selectiveFirst(steps)
	return star, true
}

func (s *Star) steps(op algebra.Op, optional bool) (steps []Step, ok bool) {
	switch op := op.(type) {
	case *algebra.BGP:
		return s.arms(op, rdf.Term{}, optional)
	case *algebra.Graph:
		if bgp, ok := op.Input.(*algebra.BGP); ok {
			return s.arms(bgp, op.Name, optional)
		}
	case *algebra.Join:
		var bound algebra.Vars
		for _, input := range op.Inputs {
			more, ok := s.steps(input, optional)
			if !ok || !joinsLikeSubstitution(input, bound) {
				return nil, false
			}
			steps, bound = append(steps, more...), bound.With(algebra.Possible(input)...)
		}
		return steps, len(steps) > 0
	case *algebra.LeftJoin:
		left, leftOK := s.steps(op.Left, optional)
		right, rightOK := s.steps(op.Right, true)
		if leftOK && rightOK && joinsLikeSubstitution(op.Right, algebra.Possible(op.Left)) {
			right, ok = filtered(right, op.Condition)
			return append(left, Step{Arm: -1, Optional: right}), ok
		}
	case *algebra.Filter:
		if steps, ok := s.steps(op.Input, optional); ok {
			return filtered(steps, op.Condition)
		}
	case *algebra.Extend:
		steps, ok := s.steps(op.Input, optional)
		return append(steps, Step{Arm: -1, Var: op.Var, Expr: op.Expr}), ok && IsRowwise(op.Expr)
	}
	return nil, false
}

func (s *Star) arms(bgp *algebra.BGP, graph rdf.Term, optional bool) (steps []Step, ok bool) {
	for _, pattern := range bgp.Patterns {
		if len(s.Arms) == 0 {
			s.Subject = pattern.Subject
		}

		if pattern.Subject != s.Subject || hasInnerVariable(pattern) {
			return nil, false
		}
		steps = append(steps, Step{Arm: len(s.Arms)})
		s.Arms = append(s.Arms, Arm{rdf.Quad{Triple: pattern, Graph: graph}, optional})
	}
	return steps, len(steps) > 0
}

func hasInnerVariable(pattern rdf.Triple) bool {
	terms := pattern.Terms()
	return slices.ContainsFunc(terms[:], func(t rdf.Term) bool { return t.IsTriple() && len(algebra.TermVars(t)) > 0 })
}

func filtered(steps []Step, condition algebra.Expr) (_ []Step, ok bool) {
	if condition == nil {
		return steps, true
	}
	last := &steps[len(steps)-1]
	last.Filters = append(last.Filters, expr.Conjuncts(condition)...)
	return steps, IsRowwise(condition)
}

// IsRowwise reports whether the value of an expression follows from a solution alone.
func IsRowwise(e algebra.Expr) bool {
	for part := range algebra.Parts(e) {
		if _, exists := part.(*algebra.Exists); exists {
			return false
		}
	}
	return !expr.Volatile(e)
}

// Vars returns the variables of the arm.
func (a Arm) Vars() algebra.Vars {
	return algebra.TripleVars(a.Triple).With(algebra.TermVars(a.Graph)...)
}

// selectiveFirst moves each filter up to the first of the leading arms that binds its variables, and starts with the
// arms that have a filter or a constant object. Most rows are then dropped before their other terms are made.
func (s *Star) selectiveFirst(steps []Step) []Step {
	count := slices.IndexFunc(append(slices.Clip(steps), Step{Arm: -1}), func(step Step) bool { return step.Arm < 0 })
	leading := steps[:count]
	var certain algebra.Vars
	var moved []algebra.Expr
	for i := range steps {
		if i < count {
			certain = certain.With(s.Arms[steps[i].Arm].Vars()...)
		}
		steps[i].Filters = slices.DeleteFunc(steps[i].Filters, func(filter algebra.Expr) bool {
			movable := certain.Covers(algebra.ExprVars(filter))
			if movable {
				moved = append(moved, filter)
			}
			return movable
		})
	}
	// What is left reads a variable that is not bound yet, so it must keep its place.
	if slices.ContainsFunc(leading, func(step Step) bool { return len(step.Filters) > 0 }) {
		leading[count-1].Filters = append(leading[count-1].Filters, moved...)
		return steps
	}
	rank := func(step Step) int {
		arm := s.Arms[step.Arm]
		isOwn := func(filter algebra.Expr) bool { return arm.Vars().Covers(algebra.ExprVars(filter)) }
		if arm.Object.IsLiteral() || slices.ContainsFunc(moved, isOwn) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(leading, func(a, b Step) int { return rank(a) - rank(b) })
	var bound algebra.Vars
	for i := range leading {
		bound = bound.With(s.Arms[leading[i].Arm].Vars()...)
		moved = slices.DeleteFunc(moved, func(filter algebra.Expr) bool {
			ready := bound.Covers(algebra.ExprVars(filter))
			if ready {
				leading[i].Filters = append(leading[i].Filters, filter)
			}
			return ready
		})
	}
	return steps
}
