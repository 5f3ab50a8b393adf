package planner

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

const (
	// selectionDeadline is longer than that of an estimate, since a member of which nothing is known is asked everything.
	selectionDeadline = 10 * time.Second
	// sampleRows is how many matches a probe looks at.
	sampleRows = 10_000
)

// probeShapes returns what a member has for each shape. It leaves out the shapes for which it could not find out.
func (p *planner) probeShapes(s *source, shapes []rdf.Triple) map[rdf.Triple]evidence {
	ctx, cancel := context.WithTimeout(p.ctx, selectionDeadline)
	defer cancel()
	found := map[rdf.Triple]evidence{}
	if vocabulary, ok := members.As[members.Vocabulary](s.member.Source); ok {
		for _, shape := range shapes {
			may, err := vocabulary.MayMatch(ctx, patternOf(shape))
			found[shape] = evidence{none: err == nil && !may}
		}
		return found
	}
	if s.evaluator == nil || s.member.Traits.BindJoin != members.BindIfCheaper {
		return found
	}
	key := func(shape rdf.Triple) string { return strconv.Itoa(s.member.ID) + " " + shape.String() }
	var missing []rdf.Triple
	for _, shape := range shapes {
		if e, known := p.Knowledge.evidence.peek(key(shape)); known {
			found[shape] = e
		} else {
			missing = append(missing, shape)
		}
	}
	for i, e := range p.askAbout(ctx, s, missing) {
		if found[missing[i]] = e; e.counted {
			p.Knowledge.evidence.put(key(missing[i]), evidenceLifetime, e)
		}
	}
	return found
}

// askAbout counts all shapes in one request if the member can, and otherwise looks at the start of each.
func (p *planner) askAbout(ctx context.Context, s *source, shapes []rdf.Triple) []evidence {
	found := make([]evidence, len(shapes))
	if len(shapes) == 0 {
		return nil
	}
	if counts := countingPattern(shapes); s.evaluator.Accepts(counts) {
		sink := &countSink{found: make([]evidence, len(shapes))}
		if err := s.evaluator.Evaluate(ctx, members.Request{Pattern: counts, Vars: countColumns}, sink); err == nil {
			found = sink.found
		}
		return found
	}
	done := make(chan struct{})
	for i, shape := range shapes {
		go func() {
			found[i] = p.sample(ctx, s, patternOf(shape))
			done <- struct{}{}
		}()
	}
	for range shapes {
		<-done
	}
	return found
}

var countColumns = []string{"shape", "count", "blankSubjects", "blankObjects"}

func integer(n int) algebra.Expr {
	return &algebra.Term{Term: rdf.Literal(strconv.Itoa(n), rdf.XSDInteger)}
}

// countingPattern has a solution for each shape, with the columns above.
func countingPattern(shapes []rdf.Triple) algebra.Op {
	branches := make([]algebra.Op, len(shapes))
	for i, shape := range shapes {
		t := patternOf(shape)
		group := &algebra.Group{
			Input:      &algebra.Slice{Input: bgpOf(t), Limit: sampleRows},
			Aggregates: []algebra.Aggregate{{Var: countColumns[1], Name: "COUNT"}},
		}
		for j, term := range [...]rdf.Term{t.Subject, t.Object} {
			if term.IsVariable() {
				one := algebra.Apply("IF", algebra.Apply("ISBLANK", &algebra.Term{Term: term}), integer(1), integer(0))
				group.Aggregates = append(group.Aggregates, algebra.Aggregate{Var: countColumns[2+j], Name: "SUM", Args: []algebra.Expr{one}})
			}
		}
		numbered := &algebra.Extend{Input: group, Var: countColumns[0], Expr: integer(i)}
		branches[i] = &algebra.Project{Input: numbered, Vars: algebra.Possible(numbered)}
	}
	return algebra.UnionOf(branches...)
}

type countSink struct{ found []evidence }

func (*countSink) EndResponse() error { return nil }

func (c *countSink) Row(terms []rdf.Term) error {
	shape, shapeErr := strconv.Atoi(terms[0].Value())
	count, countErr := strconv.Atoi(terms[1].Value())
	if shapeErr != nil || countErr != nil || shape < 0 || shape >= len(c.found) || c.found[shape].counted {
		return fmt.Errorf("the counts %v make no sense", terms)
	}
	// A sum that is missing shows no blank node, and proves nothing.
	blanks := [3]int{-1, 0, -1}
	for i, term := range terms[2:] {
		if n, err := strconv.Atoi(term.Value()); err == nil {
			blanks[2*i] = n
		}
	}
	c.found[shape] = sampled(count, blanks, count < sampleRows)
	return nil
}

// sampled turns some matches, or all, and the number of blank nodes in each position into evidence.
func sampled(count int, blanks [3]int, all bool) evidence {
	e := evidence{none: all && count == 0, rows: float64(count), counted: true, capped: !all}
	for i, n := range blanks {
		if n > 0 || n == 0 && all {
			e.blanks[i] = presenceOf(n > 0)
		}
		if all && n == count {
			e.terms[i] = &summary.Terms{Blanks: true}
		}
	}
	return e
}

// sample reads a pattern's first response. An estimate of zero is not proof enough to leave a member out.
func (p *planner) sample(ctx context.Context, s *source, t rdf.Triple) evidence {
	request := members.Request{Pattern: bgpOf(t), Vars: algebra.TripleVars(t)}
	estimate, estimateErr := s.evaluator.Estimate(ctx, request)
	sink := &sampleSink{expected: estimate.Rows}
	err := s.evaluator.Evaluate(ctx, request, sink)
	if err != nil && !errors.Is(err, errSampled) {
		return evidence{}
	}
	var blanks [3]int
	for i, term := range t.Terms() {
		for column, name := range request.Vars {
			if term == rdf.Variable(name) {
				blanks[i] = sink.blanks[column]
			}
		}
	}
	e := sampled(sink.rows, blanks, err == nil)
	if err != nil && estimateErr == nil {
		e.rows, e.capped = float64(estimate.Rows), estimate.AtLeast
	}
	return e
}

var errSampled = errors.New("the sample is large enough")

type sampleSink struct {
	expected int64
	rows     int
	blanks   [3]int
}

func (s *sampleSink) Row(terms []rdf.Term) error {
	for i, term := range terms {
		if term.IsBlank() {
			s.blanks[i]++
		}
	}
	if s.rows++; s.rows == sampleRows {
		return errSampled
	}
	return nil
}

// EndResponse lets the member go on only if it has probably given everything, so that the end can be seen.
func (s *sampleSink) EndResponse() error {
	if s.rows > 0 && int64(s.rows) != s.expected {
		return errSampled
	}
	return nil
}
