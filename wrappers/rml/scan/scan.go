package scan

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// Scanner answers requests over the graph of a mapping. It is safe for concurrent use.
type Scanner struct{ stars *unfold.Stars }

// New returns the scanner for a mapping.
func New(mapping *rml.Mapping) *Scanner {
	return &Scanner{unfold.NewStars(mapping.Rules(), rml.DefaultBase)}
}

// Files gives the files of a source, the same ones in the same order each time. It leaves out, without fetching
// them, those for whose path or address skips returns true.
type Files func(ctx context.Context, source rml.Source, skips func(path string) bool) iter.Seq2[File, error]

// File is one of the documents that make up a source.
type File struct {
	// Path is given to Input.Open, and tells the compression.
	Path string
	// Input must have Warn set, and a Part that no other file has.
	Input rml.Input
	// Done is told how a reading has ended, and returns the error to report. It is not told of the caller's own errors.
	Done func(failure error) error
}

// query is a pattern that a scanner takes.
type query struct {
	*unfold.Star
	// group is also set for a DISTINCT. order comes only with a limit, which is negative if there is none.
	group *algebra.Group
	order []algebra.OrderKey
	limit int64
}

// maxSorted bounds the solutions that each worker keeps for an ORDER BY with a LIMIT.
const maxSorted = 10_000

func (s *Scanner) queryOf(pattern algebra.Op) (q query, ok bool) {
	q.limit, pattern = algebra.NoLimit, unprojected(pattern)
	switch op := pattern.(type) {
	case *algebra.Group:
		q.group, pattern, ok = op, op.Input, !slices.ContainsFunc(op.Aggregates, isHolistic)
	case *algebra.Distinct:
		q.group, pattern, ok = &algebra.Group{Keys: algebra.Possible(op)}, unprojected(op.Input), true
	case *algebra.Slice:
		q.limit, pattern, ok = op.Limit, unprojected(op.Input), op.Offset == 0 && op.Limit > 0
		if sorted, isSorted := pattern.(*algebra.OrderBy); isSorted {
			q.order, pattern = sorted.Keys, sorted.Input
			ok = ok && q.limit <= maxSorted &&
				!slices.ContainsFunc(q.order, func(key algebra.OrderKey) bool { return !unfold.IsRowwise(key.Expr) })
		}
	default:
		ok = true
	}
	if !ok {
		return q, false
	}
	q.Star, ok = unfold.StarOf(pattern)
	inGraph := func(arm unfold.Arm) bool { return !arm.Graph.IsZero() }
	return q, ok && (s.stars.HasGraphs || !slices.ContainsFunc(q.Arms, inGraph))
}

func unprojected(pattern algebra.Op) algebra.Op {
	if project, ok := pattern.(*algebra.Project); ok {
		return project.Input
	}
	return pattern
}

// isHolistic reports whether the engine could not put an aggregate together from those of several workers.
func isHolistic(a algebra.Aggregate) bool {
	return a.Distinct || !slices.Contains([]string{"COUNT", "SUM", "MIN", "MAX"}, a.Name) ||
		slices.ContainsFunc(a.Args, func(arg algebra.Expr) bool { return !unfold.IsRowwise(arg) })
}

// Offer answers as a [members.Negotiator] does. Each worker groups, sorts and cuts its own share, so those operators
// are inexact.
func (s *Scanner) Offer(pattern algebra.Op) members.Support {
	q, ok := s.queryOf(pattern)
	switch {
	case !ok:
		return members.Declined
	case q.group == nil && q.limit < 0:
		return members.Exact
	case unprojected(pattern) != pattern:
		return members.Declined
	}
	return members.Inexact
}

// Branches returns the star of a request whose pattern was not declined, and the rules that can give its solutions.
func (s *Scanner) Branches(request members.Request) (*unfold.Star, []unfold.Branch, error) {
	q, ok := s.queryOf(request.Pattern)
	if !ok {
		return nil, nil, unfold.ErrUnsupported
	}
	return q.Star, s.stars.Branches(q.Star, request), nil
}

// Reduction says for people what becomes of the solutions as they pass, or is "" if all are kept.
func (s *Scanner) Reduction(pattern algebra.Op) string {
	switch q, _ := s.queryOf(pattern); {
	case q.group != nil && len(q.group.Keys) == 0:
		return "aggregate"
	case q.group != nil:
		return "group by ?" + strings.Join(q.group.Keys, " ?")
	case q.order != nil:
		return fmt.Sprintf("keep the first %d in the order", q.limit)
	case q.limit > 0:
		return fmt.Sprintf("stop after %d", q.limit)
	}
	return ""
}

// errEnough ends the scans of a request that has reached its limit.
var errEnough = errors.New("the request has enough solutions")

// Evaluate answers as a [members.Evaluator] does. Enough says that it stopped at the request's limit, so that further
// rows could not change the answer.
func (s *Scanner) Evaluate(ctx context.Context, request members.Request, files Files,
	out members.Sink) (enough bool, err error) {
	q, ok := s.queryOf(request.Pattern)
	if !ok {
		return false, unfold.ErrUnsupported
	}
	if len(request.KeyVars) > 0 && len(request.Keys) == 0 {
		return false, ctx.Err()
	}
	e := newEvaluation(ctx, q, request, files, out)
	for _, branch := range s.stars.Branches(q.Star, request) {
		switch err := e.branch(ctx, branch); {
		case errors.Is(err, errEnough):
			return true, nil
		case err != nil:
			return false, err
		}
	}
	return false, ctx.Err()
}
