package stats

import (
	"maps"
	"math"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	// FilterShare is the share of its rows that a filter is taken to keep.
	FilterShare = 0.3
	// beyondCount is by how much a pattern is taken to exceed the number at which counting stopped.
	beyondCount = 10
	// callRows is the size of a pattern over one call of a web API.
	callRows = 2
	// MaxRows keeps products of many estimates finite.
	MaxRows = 1e15
)

// Estimator estimates the nodes of one plan. It is not safe for concurrent use.
type Estimator struct {
	Cache    *Cache
	Patterns *Patterns
	// Data is the dataset that scans match, if it is at hand.
	Data *graph.Dataset

	sizes map[placed]Size
	keys  map[*logical.Request]string
}

// Size is the estimate for a node.
type Size struct {
	Rows float64
	// Distinct is the number of values of those variables for which something is known. It may exceed Rows.
	Distinct map[string]float64
	// Guessed is set if the size of a request or triple pattern rests on its form alone.
	Guessed bool
}

// site says whose triples a scan matches. The zero site has no statistics.
type site struct {
	local   *graph.Dataset
	request *logical.Request
	graph   rdf.Term
}

type placed struct {
	logical.Node
	site
}

// Size estimates a node.
func (e *Estimator) Size(n logical.Node) Size { return e.sizeAt(n, site{local: e.Data}) }

func (e *Estimator) sizeAt(n logical.Node, at site) Size {
	if _, ok := n.(*logical.Request); ok {
		at = site{}
	}
	size, known := e.sizes[placed{n, at}]
	if !known {
		size = e.derive(n, at)
		size.Rows = min(size.Rows, float64(n.Props().MaxRows), MaxRows)
		e.remember(n, at, size)
	}
	return size
}

func (e *Estimator) remember(n logical.Node, at site, size Size) {
	if e.sizes == nil {
		e.sizes = map[placed]Size{}
	}
	e.sizes[placed{n, at}] = size
}

func (e *Estimator) derive(n logical.Node, at site) Size {
	switch n := n.(type) {
	case *logical.Request:
		return e.ofRequest(n)
	case *logical.Call:
		if len(n.Params) > 0 {
			return Size{Rows: callRows}
		}
		return e.sizeAt(n.Input, site{local: KeptBy(n)})
	case *logical.Deferred:
		return ofUnplanned(n.Pattern)
	case *logical.Forward:
		return ofUnplanned(n.Service)
	case *logical.Scan:
		operands := make([]*Operand, len(n.Patterns))
		for i, t := range n.Patterns {
			operands[i] = &Operand{Size: e.ofTriple(t, at), Vars: algebra.TripleVars(t)}
		}
		return joinAll(operands)
	case *logical.Path:
		return ofPath(n.Pattern)
	case *logical.Closure:
		return ofPath(n.Pattern)
	case *logical.InGraph:
		return e.sizeAt(n.Input, site{request: at.request, graph: n.Name})
	case *logical.Table:
		return Size{Rows: float64(len(n.Rows))}
	case *logical.Join:
		operands := make([]*Operand, len(n.Inputs))
		for i, input := range n.Inputs {
			operands[i] = &Operand{Size: e.sizeAt(input, at), Vars: input.Props().Possible}
		}
		return joinAll(operands)
	case *logical.Union:
		return e.ofUnion(n, at)
	}
	size := e.sizeAt(logical.Inputs(n)[0], at)
	switch n := n.(type) {
	case *logical.Filter:
		size.Rows = filtered(size, n.Conditions)
	case *logical.Group:
		// Two guesses in a row would make a pattern with no constant look like a good start.
		if !size.Guessed || len(n.Keys) == 0 {
			size.Rows = Groups(size, n.Keys)
		}
	}
	return size
}

// KeptBy returns the dataset that the member of a call has kept from an earlier query, or nil.
func KeptBy(call *logical.Call) *graph.Dataset {
	if keeper, ok := call.Member.Source.(interface{ LastDataset() *graph.Dataset }); ok {
		return keeper.LastDataset()
	}
	return nil
}

// ofRequest prefers an observed count to the member's estimate, and that to one made from the pattern's parts.
func (e *Estimator) ofRequest(request *logical.Request) Size {
	at := site{request: request}
	if whole := request.Whole; whole != nil {
		e.remember(whole.Pattern, at, e.Size(whole))
		size := e.sizeAt(request.Pattern, at)
		if logical.Has(request, logical.HasSlice) {
			size.Rows *= float64(len(request.Target.Members))
		}
		return size
	}
	var size Size
	if estimate, known := e.memberEstimate(request); known {
		size = sizeOf(estimate)
	} else {
		size = e.sizeAt(request.Pattern, at)
	}
	if rows, ok := e.observed(request)[""]; ok {
		size.Rows, size.Guessed = rows, false
	}
	return size
}

func (e *Estimator) ofUnion(union *logical.Union, at site) (sum Size) {
	for i, input := range union.Inputs {
		size := e.sizeAt(input, at)
		sum.Rows, sum.Guessed = sum.Rows+size.Rows, sum.Guessed || size.Guessed
		if i == 0 {
			sum.Distinct = maps.Clone(size.Distinct)
			continue
		}
		for name := range sum.Distinct {
			if distinct, ok := size.Distinct[name]; ok {
				sum.Distinct[name] += distinct
			} else {
				delete(sum.Distinct, name)
			}
		}
	}
	return sum
}

func filtered(input Size, conditions []*logical.Expr) float64 {
	for _, condition := range conditions {
		if allowed, ok := condition.AllowedValues(); ok {
			if distinct := input.Distinct[allowed.Vars[0]]; distinct > 0 {
				return input.Rows * min(1, float64(len(allowed.Rows))/distinct)
			}
			return math.Pow(input.Rows, 0.25)
		}
	}
	return input.Rows * FilterShare
}

// Groups estimates how many groups some keys make.
func Groups(input Size, keys algebra.Vars) float64 {
	if len(keys) == 0 {
		return 1
	}
	groups := 1.0
	for _, key := range keys {
		distinct, known := input.Distinct[key]
		if !known {
			return math.Pow(input.Rows, 0.7)
		}
		groups *= distinct
	}
	return min(groups, input.Rows)
}

func (e *Estimator) ofTriple(t rdf.Triple, at site) Size {
	if at.local != nil {
		return Size{Rows: float64(at.local.Default.Count(constantsOf(t)))}
	}
	var counted cardinality
	if at.request != nil {
		counted = e.Patterns.cardinality(at.request.Target, ShapeOf(t, at.graph))
	}
	if !counted.known {
		return Size{Rows: guess(t), Guessed: true}
	}
	size := Size{Rows: counted.rows}
	if counted.capped {
		size.Rows *= beyondCount
	}
	for i, term := range t.Terms() {
		if term.IsVariable() && counted.distinct[i] > 0 {
			if size.Distinct == nil {
				size.Distinct = map[string]float64{}
			}
			size.Distinct[term.Value()] = counted.distinct[i]
		}
	}
	return size
}

// ofUnplanned goes by the most selective triple pattern.
func ofUnplanned(pattern algebra.Op) Size {
	size := Size{Rows: unknownRows, Guessed: true}
	for op := range algebra.All(pattern) {
		if bgp, ok := op.(*algebra.BGP); ok {
			for _, t := range bgp.Patterns {
				size.Rows = min(size.Rows, guess(t))
			}
		}
	}
	return size
}

func ofPath(path *algebra.PathPattern) Size {
	step := rdf.Triple{Subject: path.Subject, Predicate: rdf.IRI(""), Object: path.Object}
	return Size{Rows: beyondCount * guess(step), Guessed: true}
}

// constantsOf returns a pattern with zero terms wherever it has variables.
func constantsOf(t rdf.Triple) rdf.Triple {
	terms := t.Terms()
	for i, term := range terms {
		if len(algebra.TermVars(term)) > 0 {
			terms[i] = rdf.Term{}
		}
	}
	return rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}
}

// unknownRows is the size of a pattern of which nothing is known.
const unknownRows = 1e6

// guess goes by the form of a triple pattern.
func guess(t rdf.Triple) float64 {
	switch t = constantsOf(t); {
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
		return unknownRows
	}
	return 1e8
}
