package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// sampleRows is how many matches a probe looks at.
const sampleRows = 10_000

// probeShapes returns what a member has for each shape. A probe that fails means "may match".
func (s *Selection) probeShapes(ctx context.Context, member *plan.Member, shapes []stats.Shape) map[stats.Shape]stats.Pattern {
	if vocabulary, ok := members.As[members.Vocabulary](member.Source); ok {
		return askVocabulary(ctx, vocabulary, shapes)
	}
	evaluator, ok := member.Source.(members.Evaluator)
	if !ok || member.Traits.BindJoin != members.BindIfCheaper {
		return nil
	}
	found := map[stats.Shape]stats.Pattern{}
	var missing []stats.Shape
	for _, shape := range shapes {
		if remembered, known := stats.Peek[stats.Pattern](s.Cache, s.shapeKey("matches", member, shape)); known {
			found[shape] = remembered
		} else {
			missing = append(missing, shape)
		}
	}
	// A member that has let a probe run into the deadline would cost every query as much.
	stalledKey := "stalled " + member.Name
	if _, stalled := stats.Peek[bool](s.Cache, stalledKey); stalled || len(missing) == 0 {
		return found
	}
	for i, counted := range countShapes(ctx, evaluator, missing, s.Dataset) {
		found[missing[i]] = counted
		if counted.Counted {
			s.Cache.Put(s.shapeKey("matches", member, missing[i]), selectionLifetime, counted)
		} else if ctx.Err() != nil && s.Context.Err() == nil {
			s.Cache.Put(stalledKey, stats.FailureLifetime, true)
		}
	}
	return found
}

func (s *Selection) shapeKey(topic string, member *plan.Member, shape stats.Shape) string {
	key := topic + " " + strconv.Itoa(member.ID) + " " + shape.Pattern().String() + " " + shape.Graph.String()
	if s.Dataset != nil {
		key += fmt.Sprintf("%q", *s.Dataset)
	}
	return key
}

// askVocabulary also asks for the predicate alone of a shape that cannot match, to tell a slip in it from the rest.
func askVocabulary(ctx context.Context, vocabulary members.Vocabulary, shapes []stats.Shape) map[stats.Shape]stats.Pattern {
	found, shapes := map[stats.Shape]stats.Pattern{}, slices.Clip(shapes)
	for i := 0; i < len(shapes); i++ {
		shape := shapes[i]
		may, err := vocabulary.MayMatch(ctx, shape.Pattern())
		found[shape] = stats.Pattern{None: err == nil && !may}
		if wider := predicateShape(shape.Predicate); found[shape].None && wider != shape && !shape.Predicate.IsZero() {
			shapes = append(shapes, wider)
		}
	}
	return found
}

// countShapes counts all shapes in one request if the member can, and otherwise looks at the start of each.
func countShapes(ctx context.Context, member members.Evaluator, shapes []stats.Shape, dataset *algebra.Dataset) []stats.Pattern {
	found := make([]stats.Pattern, len(shapes))
	if counts := countingPattern(shapes); member.Accepts(counts) {
		sink := &countSink{found: make([]stats.Pattern, len(shapes))}
		if member.Evaluate(ctx, members.Request{Pattern: counts, Vars: countColumns, Dataset: dataset}, sink) == nil {
			found = sink.found
		}
		return found
	}
	var samples errgroup.Group
	for i, shape := range shapes {
		samples.Go(panics.Guard(func() error {
			found[i] = sample(ctx, member, shape, dataset)
			return nil
		}))
	}
	_ = samples.Wait() // A sample that ended in a panic has found nothing.
	return found
}

var countColumns = []string{"shape", "count", "blankSubjects", "blankObjects"}

func integer(n int) algebra.Expr {
	return &algebra.Term{Term: rdf.Literal(strconv.Itoa(n), rdf.XSDInteger)}
}

// countingPattern has a solution for each shape, with the columns above.
func countingPattern(shapes []stats.Shape) algebra.Op {
	branches := make([]algebra.Op, len(shapes))
	for i, shape := range shapes {
		t := shape.Pattern()
		group := &algebra.Group{
			Input:      &algebra.Slice{Input: shape.Op(), Limit: sampleRows},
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

type countSink struct{ found []stats.Pattern }

func (*countSink) EndResponse() error { return nil }

func (c *countSink) Row(terms []rdf.Term) error {
	shape, shapeErr := strconv.Atoi(terms[0].Value())
	count, countErr := strconv.Atoi(terms[1].Value())
	if shapeErr != nil || countErr != nil || shape < 0 || shape >= len(c.found) || c.found[shape].Counted {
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

// sampled turns some matches, or all, and the number of blank nodes in each position into statistics.
func sampled(count int, blanks [3]int, all bool) stats.Pattern {
	found := stats.Pattern{None: all && count == 0, Sampled: true, Rows: float64(count), Counted: true, Capped: !all}
	for i, n := range blanks {
		if n > 0 || n == 0 && all {
			found.Blanks[i] = stats.PresenceOf(n > 0)
		}
		if all && n == count {
			found.Terms[i] = &summary.Terms{Blanks: true}
		}
	}
	return found
}

// sample reads a pattern's first response. An estimate of zero is not proof enough to leave a member out.
func sample(ctx context.Context, member members.Evaluator, shape stats.Shape, dataset *algebra.Dataset) stats.Pattern {
	t := shape.Pattern()
	request := members.Request{Pattern: shape.Op(), Vars: algebra.TripleVars(t), Dataset: dataset}
	estimate, estimateErr := member.Estimate(ctx, request)
	sink := &sampleSink{expected: estimate.Rows}
	err := member.Evaluate(ctx, request, sink)
	if err != nil && !errors.Is(err, errSampled) {
		return stats.Pattern{}
	}
	var blanks [3]int
	for i, term := range t.Terms() {
		for column, name := range request.Vars {
			if term == rdf.Variable(name) {
				blanks[i] = sink.blanks[column]
			}
		}
	}
	found := sampled(sink.rows, blanks, err == nil)
	if err != nil && estimateErr == nil {
		found.Rows, found.Capped = float64(estimate.Rows), estimate.AtLeast
	}
	return found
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
	s.rows++
	if s.rows == sampleRows {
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
