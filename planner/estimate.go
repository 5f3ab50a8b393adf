package planner

import (
	"math"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	filterShare = 0.3
	// beyondCount is by how much a pattern is taken to exceed the number at which counting stopped.
	beyondCount = 10
	// callRows is the size of a pattern over one call of a web API.
	callRows = 2
	// maxRows keeps products of many estimates finite.
	maxRows = 1e15
)

// knownEstimate returns what the member has said about a pattern, without asking.
func (p *planner) knownEstimate(s *source, pattern algebra.Op) (members.Estimate, bool) {
	if s.each == nil {
		return p.Knowledge.estimates.peek(estimateKey(s, pattern))
	}
	if bgp, ok := pattern.(*algebra.BGP); ok && len(bgp.Patterns) == 1 {
		sum := p.tallyOf(s, bgp.Patterns[0])
		// A member that takes single keys gives small pages.
		pages := sum.rows / (100 * float64(s.member.Traits.MaxKeys))
		return members.Estimate{Rows: int64(sum.rows), AtLeast: sum.capped, Requests: int64(pages)}, sum.known
	}
	return members.Estimate{}, false
}

// isTallied reports whether source selection has already counted the triple patterns of a request.
func (p *planner) isTallied(s *source, pattern algebra.Op) bool {
	triples := triplesOf(pattern)
	return len(triples) > 0 && !slices.ContainsFunc(triples, func(t rdf.Triple) bool { return !p.tallyOf(s, t).known })
}

// counter returns the number of matches of a triple pattern, if it is known.
type counter func(rdf.Triple) (float64, bool)

func uncounted(rdf.Triple) (float64, bool) { return 0, false }

func (p *planner) countLocally(t rdf.Triple) (float64, bool) {
	if p.Data == nil {
		return 0, false
	}
	return float64(p.Data.Default.Count(t)), true
}

func (p *planner) countAt(s *source) counter {
	return func(t rdf.Triple) (float64, bool) {
		sum := p.tallyOf(s, t)
		if sum.capped {
			sum.rows *= beyondCount
		}
		return sum.rows, sum.known
	}
}

// rows estimates the number of solutions of an assignment.
func (p *planner) rows(op algebra.Op) float64 { return p.rowsOver(op, p.countLocally) }

// rowsOver goes by the form of a triple pattern where count knows nothing.
func (p *planner) rowsOver(op algebra.Op, count counter) float64 {
	if s, pattern, ok := p.request(op); ok {
		estimate, known := p.knownEstimate(s, pattern)
		switch {
		case !known:
			return p.rowsOver(pattern, p.countAt(s))
		case estimate.AtLeast:
			return float64(estimate.Rows) * beyondCount
		}
		return float64(estimate.Rows)
	}
	switch op := op.(type) {
	case *algebra.BGP:
		sizes := make([]float64, len(op.Patterns))
		for i, t := range op.Patterns {
			sizes[i] = tripleRows(t, count)
		}
		return joinedRows(sizes...)
	case *algebra.PathPattern:
		return beyondCount * tripleRows(rdf.Triple{Subject: op.Subject, Predicate: rdf.IRI(""), Object: op.Object}, uncounted)
	case *algebra.Values:
		return float64(len(op.Rows))
	case *algebra.Service:
		if len(op.Params) > 0 {
			return callRows
		}
		count = uncounted
	case *algebra.Graph:
		count = uncounted
	}
	var sizes []float64
	for _, input := range algebra.Inputs(op) {
		sizes = append(sizes, p.rowsOver(input, count))
	}
	return rowsFrom(op, sizes)
}

func rowsFrom(op algebra.Op, inputs []float64) (rows float64) {
	switch op := op.(type) {
	case *algebra.Join:
		return joinedRows(inputs...)
	case *algebra.Union:
		for _, size := range inputs {
			rows += size
		}
		return rows
	case *algebra.Filter:
		if _, selective := allowedValues(op.Condition); selective {
			return math.Pow(inputs[0], 0.25)
		}
		return inputs[0] * filterShare
	case *algebra.Slice:
		if op.Limit != algebra.NoLimit {
			return min(inputs[0], float64(op.Limit))
		}
	case *algebra.Group:
		if len(op.Keys) == 0 {
			return 1
		}
		return math.Pow(inputs[0], 0.7)
	}
	return inputs[0]
}

func tripleRows(t rdf.Triple, count counter) float64 {
	given := func(term rdf.Term) rdf.Term {
		if len(algebra.TermVars(term)) > 0 {
			return rdf.Term{}
		}
		return term
	}
	t = rdf.Triple{Subject: given(t.Subject), Predicate: given(t.Predicate), Object: given(t.Object)}
	switch rows, known := count(t); {
	case known:
		return rows
	case !t.Subject.IsZero() && !t.Predicate.IsZero():
		return 3
	case !t.Subject.IsZero():
		return 30
	case t.Object.IsLiteral():
		return 100
	case !t.Object.IsZero() && t.Predicate != rdf.IRI(rdf.RDFType):
		return 1e3
	case !t.Object.IsZero():
		return 1e5
	case !t.Predicate.IsZero():
		return 1e6
	}
	return 1e8
}

// The share that the larger side has in the size of a join, as an exponent. A subject has few values for a
// predicate, while an object may have many subjects.
const subjectSpread, otherSpread = 0.1, 0.3

func joinRows(a, b, spread float64) float64 {
	return math.Pow(min(a, b), 1-spread) * math.Pow(max(a, b), spread)
}

// joinedRows estimates the join of connected patterns.
func joinedRows(sizes ...float64) float64 {
	if len(sizes) == 0 {
		return 1
	}
	least, most := sizes[0], sizes[0]
	for _, size := range sizes {
		least, most = min(least, size), max(most, size)
	}
	return joinRows(least, most, subjectSpread)
}

// rowsWith estimates the join of a plan with an assignment.
func (p *planner) rowsWith(in plan.Node, op algebra.Op) float64 {
	shape := in.Shape()
	return p.operandOf(op).joined(shape.Rows, setOf(shape.Vars))
}
