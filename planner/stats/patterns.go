package stats

import (
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// Pattern is what is known of the matches of one triple pattern at one member. The zero Pattern knows nothing.
type Pattern struct {
	// None is proof that there is no match.
	None bool
	// Sampled is set if some of the matches, or all, have been looked at.
	Sampled bool
	// Rows is set if Counted is, and is a lower bound if Capped is.
	Rows            float64
	Counted, Capped bool
	// These describe subject, predicate and object. Distinct is zero where it is unknown.
	Terms    [3]*summary.Terms
	Blanks   [3]Presence
	Distinct [3]float64
	// Summary, unless nil, describes the triples with the pattern's predicate.
	Summary *summary.Triples
}

// Presence says whether a position holds blank nodes.
type Presence uint8

// Unseen means that none has been seen, though there may be some.
const (
	Unseen Presence = iota
	Absent
	Present
)

// PresenceOf returns Present or Absent.
func PresenceOf(seen bool) Presence {
	if seen {
		return Present
	}
	return Absent
}

// Shape is a triple pattern in a graph, with zero terms for its variables and for whatever else a probe cannot ask
// about. Its graph is zero for the default graph, an IRI, or AnyGraph.
type Shape rdf.Quad

// AnyGraph stands for every named graph.
var AnyGraph = rdf.Variable("g")

// ShapeOf returns the shape of a pattern in a graph.
func ShapeOf(t rdf.Triple, graph rdf.Term) Shape {
	terms := t.Terms()
	for i, term := range terms {
		if term.IsVariable() || term.IsTriple() || !logical.Sendable(term) {
			terms[i] = rdf.Term{}
		}
	}
	if !graph.IsZero() && (!graph.IsIRI() || !logical.Sendable(graph)) {
		graph = AnyGraph
	}
	return Shape{rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}, graph}
}

// Pattern returns a triple pattern with the shape.
func (s Shape) Pattern() rdf.Triple {
	terms := s.Terms()
	for i, name := range [...]string{"s", "p", "o"} {
		if terms[i].IsZero() {
			terms[i] = rdf.Variable(name)
		}
	}
	return rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}
}

// Op returns the shape's pattern in its graph.
func (s Shape) Op() algebra.Op {
	bgp := &algebra.BGP{Patterns: []rdf.Triple{s.Pattern()}}
	if s.Graph.IsZero() {
		return bgp
	}
	return &algebra.Graph{Name: s.Graph, Input: bgp}
}

// Holdings is what is known of one member: its summary, which covers the default graph, and the probes of this query.
type Holdings struct {
	Summary *summary.Member
	Probed  map[Shape]Pattern
}

// Patterns holds the statistics by which the members of the union are selected. The zero Patterns knows nothing.
type Patterns struct {
	// Dataset is the one that they describe.
	Dataset *algebra.Dataset
	Members map[*plan.Member]Holdings
}

// Covers reports whether there are statistics for a target.
func (p *Patterns) Covers(target logical.Target) bool {
	_, known := p.Members[target.Members[0]]
	return known && target.Dataset == p.Dataset
}

// About returns the statistics of a shape. Substitution makes shapes that nobody has probed for, but all that holds
// of a wider shape holds of them too.
func (h Holdings) About(shape Shape) Pattern {
	if h.Summary != nil && shape.Graph.IsZero() {
		return summarised(h.Summary, shape.Triple)
	}
	graphs := []rdf.Term{shape.Graph}
	if shape.Graph.IsIRI() {
		graphs = append(graphs, AnyGraph)
	}
	s, p, o := shape.Subject, shape.Predicate, shape.Object
	for _, graph := range graphs {
		for _, wider := range [...]rdf.Triple{shape.Triple, {Predicate: p, Object: o}, {Subject: s, Predicate: p}, {Predicate: p}} {
			if found, ok := h.Probed[Shape{wider, graph}]; ok {
				found.Counted = found.Counted && Shape{wider, graph} == shape
				return found
			}
		}
	}
	return Pattern{}
}

func summarised(member *summary.Member, shape rdf.Triple) Pattern {
	triples, err := member.Of(shape.Predicate.Value())
	if err != nil {
		return Pattern{}
	}
	if triples == nil || triples.Count == 0 {
		return Pattern{None: true, Sampled: true, Counted: true}
	}
	found := Pattern{
		Rows: float64(triples.Count), Sampled: true, Counted: true, Summary: triples,
		Terms:    [3]*summary.Terms{&triples.Subjects, nil, &triples.Objects},
		Blanks:   [3]Presence{PresenceOf(triples.Subjects.Blanks), Absent, PresenceOf(triples.Objects.Blanks)},
		Distinct: [3]float64{float64(triples.Subjects.Distinct), 0, float64(triples.Objects.Distinct)},
	}
	for i, term := range shape.Terms() {
		if i == 1 || term.IsZero() {
			continue
		}
		if !found.Terms[i].MayContain(summary.KeyOf(term)) {
			return Pattern{None: true, Sampled: true, Counted: true}
		}
		found.Rows /= float64(max(found.Terms[i].Distinct, 1))
	}
	if instances, ok := triples.Classes[shape.Object.Value()]; ok && shape.Subject.IsZero() {
		found.Rows = float64(instances)
	}
	return found
}

// cardinality is the size of a triple pattern, summed over the members of a target.
type cardinality struct {
	rows          float64
	known, capped bool
	// distinct counts the terms in each position, or is zero.
	distinct [3]float64
}

func (p *Patterns) cardinality(target logical.Target, shape Shape) cardinality {
	if !p.Covers(target) {
		return cardinality{}
	}
	sum, uncounted := cardinality{known: true}, [3]bool{}
	for _, member := range target.Members {
		found := p.Members[member].About(shape)
		sum.rows, sum.known, sum.capped = sum.rows+found.Rows, sum.known && found.Counted, sum.capped || found.Capped
		for i, distinct := range found.Distinct {
			if distinct > 0 {
				sum.distinct[i] += min(distinct, found.Rows)
			} else if !found.None {
				uncounted[i] = true
			}
		}
	}
	for i := range uncounted {
		if uncounted[i] {
			sum.distinct[i] = 0
		}
	}
	return sum
}

// Place is a position in a triple pattern.
type Place struct {
	Shape    Shape
	Position int
}

// Places returns the places in which every solution of a request's pattern matches a variable.
func Places(pattern logical.Node, name string) []Place { return placesIn(pattern, name, rdf.Term{}) }

func placesIn(n logical.Node, name string, graph rdf.Term) (found []Place) {
	inputs := logical.Inputs(n)
	switch n := n.(type) {
	case *logical.Scan:
		for _, t := range n.Patterns {
			for i, term := range t.Terms() {
				if term == rdf.Variable(name) {
					found = append(found, Place{ShapeOf(t, graph), i})
				}
			}
		}
	case *logical.InGraph:
		graph = n.Name
	case *logical.Project, *logical.Group:
		if !slices.Contains(n.Props().Certain, name) {
			return nil
		}
	case *logical.LeftJoin, *logical.Minus:
		inputs = inputs[:1]
	case *logical.Join, *logical.Filter, *logical.Distinct, *logical.Extend:
	default:
		return nil
	}
	for _, input := range inputs {
		found = append(found, placesIn(input, name, graph)...)
	}
	return found
}
