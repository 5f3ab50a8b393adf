package sources

import (
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/summary"
)

const (
	// selectionDeadline is longer than that of an estimate, since a member of which nothing is known is asked everything.
	selectionDeadline = 10 * time.Second
	// These statistics leave members out, so a member that gains triples of a new kind goes unnoticed for this long.
	selectionLifetime = time.Minute
	// maxShapes bounds the patterns that members are probed for. Any member may match the others.
	maxShapes = 256
)

// gatherStatistics finds out what the members of the union hold for the query's patterns, from summaries or by probes.
func (s *Selection) gatherStatistics(union logical.Target) {
	quads := ownQuads(s.Query)
	inDefault, inNamed := logical.Partition(shapesOf(quads), func(shape stats.Shape) bool { return shape.Graph.IsZero() })
	// If one member has all the named graphs, there is nothing to choose.
	var holders []*plan.Member
	if len(inNamed) > 0 {
		holders = s.withGraphs(union.Members)
	}
	if len(inDefault) == 0 && len(holders) < 2 {
		return
	}
	s.Patterns = stats.Patterns{Dataset: union.Dataset, Members: make(map[*plan.Member]stats.Holdings, len(union.Members))}
	var open []*plan.Member
	loaded := false
	for _, member := range union.Members {
		known := s.summaryOf(member)
		s.Patterns.Members[member] = stats.Holdings{Summary: known}
		if known != nil && !loaded {
			s.Fail(loadPredicates(known, inDefault))
			loaded = true
		}
		if known == nil || known.Validator != "" || len(holders) > 1 {
			open = append(open, member)
		}
	}
	found := make([]stats.Holdings, len(open))
	s.forEach(open, func(ctx context.Context, i int, member *plan.Member) {
		var shapes []stats.Shape
		if known := s.Patterns.Members[member].Summary; known != nil && s.isCurrent(ctx, member, known.Validator) {
			found[i].Summary = known
		} else {
			shapes = inDefault
		}
		if len(holders) > 1 && slices.Contains(holders, member) {
			shapes = slices.Concat(shapes, inNamed)
		}
		found[i].Probed = s.probeShapes(ctx, member, shapes)
	})
	for i, member := range open {
		s.Patterns.Members[member] = found[i]
	}
	s.probeAuthorities(open, quads)
}

// loadPredicates reads, on every core, what a summary has on the predicates of some shapes. Its members share that.
func loadPredicates(member *summary.Member, shapes []stats.Shape) error {
	var loading errgroup.Group
	loading.SetLimit(runtime.GOMAXPROCS(0))
	for _, shape := range shapes {
		loading.Go(panics.Guard(func() error {
			_, err := member.Of(shape.Predicate.Value())
			return err
		}))
	}
	return loading.Wait()
}

func shapesOf(quads []rdf.Quad) (shapes []stats.Shape) {
	seen := map[stats.Shape]bool{}
	for _, quad := range quads {
		shape := stats.ShapeOf(quad.Triple, quad.Graph)
		if !seen[shape] && !logical.CannotMatch(shape.Pattern()) && len(shapes) < maxShapes {
			seen[shape], shapes = true, append(shapes, shape)
		}
	}
	return shapes
}

// summaryOf returns nil under FROM, since a summary describes the member's own default graph.
func (s *Selection) summaryOf(member *plan.Member) *summary.Member {
	if s.Summaries == nil || s.Dataset != nil {
		return nil
	}
	return s.Summaries(member)
}

// isCurrent asks a member whether its data is still in the state that a summary describes.
func (s *Selection) isCurrent(ctx context.Context, member *plan.Member, validator string) bool {
	if validator == "" {
		return true
	}
	versioned, ok := members.As[members.Versioned](member.Source)
	if !ok {
		return false
	}
	version, known := stats.Get(s.Context, s.Cache, "version "+member.Name, selectionLifetime, func() (string, error) {
		return versioned.Version(ctx)
	})
	return known && version == validator
}
