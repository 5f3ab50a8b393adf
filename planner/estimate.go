package planner

import (
	"math"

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
	return p.Knowledge.estimates.peek(estimateKey(s, pattern))
}

// rows estimates the number of solutions of an assignment.
func (p *planner) rows(op algebra.Op) float64 { return p.rowsOver(op, p.Data != nil) }

// rowsOver counts triple patterns in the local data if they match that, and otherwise goes by their form.
func (p *planner) rowsOver(op algebra.Op, data bool) float64 {
	if s, pattern, ok := p.request(op); ok {
		estimate, known := p.knownEstimate(s, pattern)
		switch {
		case !known:
			return p.rowsOver(pattern, false)
		case estimate.AtLeast:
			return float64(estimate.Rows) * beyondCount
		}
		return float64(estimate.Rows)
	}
	switch op := op.(type) {
	case *algebra.BGP:
		sizes := make([]float64, len(op.Patterns))
		for i, t := range op.Patterns {
			sizes[i] = p.tripleRows(t, data)
		}
		return joinedRows(sizes...)
	case *algebra.PathPattern:
		return beyondCount * p.tripleRows(rdf.Triple{Subject: op.Subject, Predicate: rdf.IRI(""), Object: op.Object}, false)
	case *algebra.Values:
		return float64(len(op.Rows))
	case *algebra.Service:
		if len(op.Params) > 0 {
			return callRows
		}
		data = false
	case *algebra.Graph:
		data = false
	}
	var sizes []float64
	for _, input := range algebra.Inputs(op) {
		sizes = append(sizes, p.rowsOver(input, data))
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

func (p *planner) tripleRows(t rdf.Triple, data bool) float64 {
	given := func(term rdf.Term) rdf.Term {
		if len(algebra.TermVars(term)) > 0 {
			return rdf.Term{}
		}
		return term
	}
	t = rdf.Triple{Subject: given(t.Subject), Predicate: given(t.Predicate), Object: given(t.Object)}
	switch {
	case data:
		return float64(p.Data.Default.Count(t))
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
