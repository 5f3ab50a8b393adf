package planner

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// simplify moves work into requests, from the leaves of an assignment up.
func (p *planner) simplify(op algebra.Op) algebra.Op {
	if p.exhausted(op) {
		return op
	}
	if service, ok := op.(*algebra.Service); ok {
		if s := p.sourceNamed(service.Name); s == nil || !service.Silent && (s.evaluator != nil || s.parts != nil) {
			return op
		}
	}
	switch op := mapPatterns(op, p.simplify).(type) {
	case *algebra.Filter:
		return p.filtered(op.Input, algebra.Conjuncts(op.Condition)...)
	case *algebra.Join:
		return p.simplifyJoin(op.Inputs...)
	case *algebra.Union:
		return p.mergeBranches(op.Inputs)
	case *algebra.LeftJoin:
		return p.sinkIntoRequest(p.conditionIntoRight(op))
	case *algebra.Minus:
		return p.sinkIntoRequest(op)
	case *algebra.Slice:
		return p.absorbed(p.pushTopK(op))
	case *algebra.Group:
		if !countsOnly(op) {
			return op
		}
		if whole, ok := p.absorb(op); ok {
			return whole
		}
		return p.countAtMembers(op)
	case *algebra.Project, *algebra.Distinct:
		return p.absorbed(op)
	default:
		return op
	}
}

// absorb makes op one request, if all its inputs are requests that one source can answer together. A function beyond
// the standard stays behind: outside SERVICE it must not mean whatever some member makes of it.
func (p *planner) absorb(op algebra.Op) (algebra.Op, bool) {
	var sources []*source
	var patterns []algebra.Op
	if p.exhausted(op) {
		return op, false
	}
	ok := !slices.ContainsFunc(algebra.Exprs(op), callsExtension)
	inner := mapPatterns(op, func(part algebra.Op) algebra.Op {
		s, pattern, isRequest := p.request(part)
		ok = ok && isRequest && (!hasBuiltin(pattern) || onlyShapesAnswer(op))
		sources, patterns = append(sources, s), append(patterns, pattern)
		return pattern
	})
	if !ok {
		return op, false
	}
	common, ok := p.commonSource(op, sources, patterns)
	if inner = tidy(inner); !ok || !p.accepts(common, inner) {
		return op, false
	}
	return common.clause(inner), true
}

func (p *planner) absorbed(op algebra.Op) algebra.Op {
	op, _ = p.absorb(op)
	return op
}

// onlyShapesAnswer reports whether op leaves the group of a built-in service as it was written.
func onlyShapesAnswer(op algebra.Op) bool {
	switch op.(type) {
	case *algebra.Project, *algebra.Distinct, *algebra.Slice:
		return true
	}
	return false
}

var standardCasts = []string{"boolean", "double", "float", "decimal", "integer", "dateTime", "string"}

func callsExtension(e algebra.Expr) bool {
	for part := range algebra.Parts(e) {
		if function, ok := part.(*algebra.Function); ok && !slices.Contains(standardCasts, strings.TrimPrefix(function.IRI, rdf.XSDNamespace)) {
			return true
		}
	}
	return false
}

// tidy gives a merged pattern its plainest form, which is the one that members are most likely to accept.
func tidy(op algebra.Op) algebra.Op {
	switch op := op.(type) {
	case *algebra.Join:
		return joinPatterns(op.Inputs...)
	case *algebra.Filter:
		return algebra.FilterOf(op.Input, algebra.Conjuncts(op.Condition)...)
	case *algebra.Union:
		return algebra.UnionOf(branchesOf(op.Inputs)...)
	case *algebra.Project:
		if inner, ok := op.Input.(*algebra.Project); ok && algebra.Vars(inner.Vars).Covers(op.Vars) {
			return &algebra.Project{Input: inner.Input, Vars: op.Vars}
		}
	}
	return op
}

// joinPatterns joins patterns, with all their triple patterns in one BGP and all their filters on top.
func joinPatterns(patterns ...algebra.Op) algebra.Op {
	operands, conditions := flatten(patterns...)
	triples := &algebra.BGP{}
	parts := []algebra.Op{triples}
	for _, operand := range operands {
		if bgp, ok := operand.(*algebra.BGP); ok {
			triples.Patterns = append(triples.Patterns, bgp.Patterns...)
		} else {
			parts = append(parts, operand)
		}
	}
	return algebra.FilterOf(algebra.JoinOf(parts...), conditions...)
}

func branchesOf(inputs []algebra.Op) (branches []algebra.Op) {
	for _, input := range inputs {
		if union, ok := input.(*algebra.Union); ok {
			branches = append(branches, union.Inputs...)
		} else {
			branches = append(branches, input)
		}
	}
	return branches
}

// mergeBranches sends the branches of a union that are for one member as one request.
func (p *planner) mergeBranches(inputs []algebra.Op) algebra.Op {
	var groups [][]algebra.Op
	position := map[*source]int{}
	for _, branch := range branchesOf(inputs) {
		s, _, ok := p.request(branch)
		if i, seen := position[s]; ok && seen {
			groups[i] = append(groups[i], branch)
			continue
		}
		position[s], groups = len(groups), append(groups, []algebra.Op{branch})
	}
	var branches []algebra.Op
	for _, group := range groups {
		if len(group) > 1 {
			group = []algebra.Op{p.absorbed(algebra.UnionOf(group...))}
		}
		branches = append(branches, group...)
	}
	return algebra.UnionOf(branchesOf(branches)...)
}

func (p *planner) simplifyJoin(inputs ...algebra.Op) algebra.Op {
	operands, conditions := flatten(inputs...)
	if hoisted, ok := p.optionalLast(operands); ok {
		return p.filtered(hoisted, conditions...)
	}
	return p.filtered(algebra.JoinOf(p.mergeConnected(operands)...), conditions...)
}

// mergeConnected joins at the member the requests that share a variable. Others stay apart, since their cross product
// is cheaper to form here than to transfer.
func (p *planner) mergeConnected(operands []algebra.Op) (merged []algebra.Op) {
	for _, operand := range operands {
		position := len(merged)
		merged = append(merged, operand)
		_, _, isRequest := p.request(operand)
		for i := position - 1; i >= 0 && isRequest; i-- {
			if algebra.Possible(merged[i]).Meets(algebra.Possible(merged[position])) {
				if both, ok := p.absorb(&algebra.Join{Inputs: []algebra.Op{merged[i], merged[position]}}); ok {
					merged, position = slices.Delete(merged, position, position+1), i
					merged[i] = both
				}
			}
			if p.KeepOrder && position != i {
				break
			}
		}
	}
	return merged
}

// rightVars returns the variables on which the right side of an OPTIONAL or MINUS depends.
func rightVars(op algebra.Op) algebra.Vars {
	return algebra.Mentioned(withInput(op, 0, &algebra.BGP{}))
}

// optionalLast turns (A OPTIONAL B) JOIN C into (A JOIN C) OPTIONAL B, and likewise for MINUS, so that A and C can be
// ordered freely. What B shares with C must be certain in A: if B and C both bind ?x, C may contradict a match of B.
func (p *planner) optionalLast(operands []algebra.Op) (algebra.Op, bool) {
	for i, operand := range operands {
		switch operand.(type) {
		case *algebra.LeftJoin, *algebra.Minus:
			left, others := algebra.Inputs(operand)[0], without(operands, i)
			shared := rightVars(operand).Only(algebra.Mentioned(algebra.JoinOf(others...)))
			if !p.KeepOrder && len(others) > 0 && algebra.Certain(left).Covers(shared) && !isVolatile(operand) {
				return withInput(operand, 0, p.simplifyJoin(slices.Insert(others, i, left)...)), true
			}
		}
	}
	return nil, false
}

func isVolatile(op algebra.Op) bool {
	return contains(op, func(op algebra.Op) bool { return slices.ContainsFunc(algebra.Exprs(op), expr.Volatile) })
}

// conditionIntoRight moves the conditions of an OPTIONAL that read nothing of its left side into its pattern.
func (p *planner) conditionIntoRight(op *algebra.LeftJoin) *algebra.LeftJoin {
	own, others := partition(algebra.Conjuncts(op.Condition), func(condition algebra.Expr) bool {
		return !expr.Volatile(condition) && decides(op.Right, algebra.ExprVars(condition), op.Left)
	})
	return &algebra.LeftJoin{Left: op.Left, Right: p.filtered(op.Right, own...), Condition: algebra.And(others...)}
}

// sinkIntoRequest evaluates an OPTIONAL or MINUS at its member, as part of a request on its left side. That request
// must certainly bind all that the two sides share. It saves a round trip, and keeps joins on blank nodes possible.
func (p *planner) sinkIntoRequest(op algebra.Op) algebra.Op {
	left := algebra.Inputs(op)[0]
	shared := rightVars(op).Only(algebra.Mentioned(left))
	if whole, ok := p.absorb(op); ok && len(shared) > 0 {
		return whole
	}
	if len(shared) == 0 || p.KeepOrder || isVolatile(op) {
		return op
	}
	sunk, ok := p.replaceRequest(left, func(s *source, pattern algebra.Op) (algebra.Op, bool) {
		if !algebra.Certain(pattern).Covers(shared) {
			return nil, false
		}
		return p.absorb(withInput(op, 0, s.clause(pattern)))
	})
	if !ok {
		return op
	}
	return sunk
}

// replaceRequest offers replace the requests that every solution of op builds on, until it takes one.
func (p *planner) replaceRequest(op algebra.Op, replace func(*source, algebra.Op) (algebra.Op, bool)) (algebra.Op, bool) {
	if s, pattern, ok := p.request(op); ok {
		if replaced, ok := replace(s, pattern); ok {
			return replaced, true
		}
		return op, false
	}
	var inputs []algebra.Op
	switch op.(type) {
	case *algebra.Join:
		inputs = algebra.Inputs(op)
	case *algebra.LeftJoin, *algebra.Minus, *algebra.Filter, *algebra.Extend:
		inputs = algebra.Inputs(op)[:1]
	}
	for i, input := range inputs {
		if replaced, ok := p.replaceRequest(input, replace); ok {
			return withInput(op, i, replaced), true
		}
	}
	return op, false
}
