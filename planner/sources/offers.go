package sources

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Offer returns Declined, Inexact or Exact: the weakest answer of the target's members to a pattern. It makes no
// request. A member that is undecided counts as declining, and is noted for [Selection.Learn].
func (s *Selection) Offer(target logical.Target, pattern logical.Node) members.Support {
	if !s.Step(pattern.Props().Size) || logical.Has(pattern, logical.HasUnsendable) || s.NoPushdown && !isAtomic(pattern) {
		return members.Declined
	}
	op, support := logical.Algebra(pattern), members.Exact
	for _, same := range groupByDialect(target.Members) {
		support = min(support, s.offerTo(same, op))
	}
	return support
}

func (s *Selection) takes(target logical.Target, pattern logical.Node) bool {
	return s.Offer(target, pattern) == members.Exact
}

// offerTo asks the first of some members that would all give the same answer.
func (s *Selection) offerTo(same []*plan.Member, op algebra.Op) members.Support {
	evaluator := same[0].Source.(members.Evaluator)
	if s.SkipDialectChecks && evaluator.Accepts(op) {
		return members.Exact
	}
	support := members.Offer(evaluator, op)
	if support != members.Undecided {
		return support
	}
	if s.Offline {
		return members.Exact
	}
	for _, member := range same {
		if _, asked := s.learned.Load(member); !asked {
			if s.undecided == nil {
				s.undecided = map[*plan.Member]bool{}
			}
			s.undecided[member] = true
		}
	}
	return members.Declined
}

// groupByDialect gathers the members of a fan-out, which are alike, by what they have learned about their stores.
func groupByDialect(alike []*plan.Member) (groups [][]*plan.Member) {
	if len(alike) == 1 {
		return [][]*plan.Member{alike}
	}
	positions := map[any]int{}
	for _, member := range alike {
		var key any
		if store, ok := members.As[interface{ Dialect() string }](member.Source); ok {
			key = store.Dialect()
		} else if _, learns := members.As[members.Negotiator](member.Source); learns {
			key = member
		}
		i, seen := positions[key]
		if !seen {
			i, groups = len(groups), append(groups, nil)
			positions[key] = i
		}
		groups[i] = append(groups[i], member)
	}
	return groups
}

// isAtomic reports whether the engine has no way to split a pattern.
func isAtomic(pattern logical.Node) bool {
	switch pattern := pattern.(type) {
	case *logical.Scan:
		return len(pattern.Patterns) == 1
	case *logical.InGraph:
		return isAtomic(pattern.Input)
	case *logical.Forward:
		return true
	}
	return logical.Has(pattern, logical.HasBuiltin)
}

// IsUndecided reports whether some member could not answer an offer yet.
func (s *Selection) IsUndecided() bool { return len(s.undecided) > 0 }

// Learn has the undecided members find out what they need, side by side, and reports whether there were any. The plan
// is then worth making again. Each member is asked once for a query, and a failure leaves its offers declined.
func (s *Selection) Learn() bool {
	undecided := slices.Collect(maps.Keys(s.undecided))
	clear(s.undecided)
	s.forEach(undecided, func(ctx context.Context, _ int, member *plan.Member) {
		negotiator, _ := members.As[members.Negotiator](member.Source)
		learn, _ := s.learned.LoadOrStore(member, sync.OnceValue(func() error { return negotiator.Learn(ctx) }))
		_ = learn.(func() error)()
	})
	return len(undecided) > 0
}

// forEach probes members side by side, within the deadline for source selection.
func (s *Selection) forEach(all []*plan.Member, probe func(ctx context.Context, i int, member *plan.Member)) {
	if len(all) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(s.Context, selectionDeadline)
	defer cancel()
	var probes errgroup.Group
	for i, member := range all {
		probes.Go(panics.Guard(func() error {
			probe(ctx, i, member)
			return nil
		}))
	}
	s.Fail(probes.Wait())
}

// Reaches returns an error if a request's member cannot answer it with keys for the given variables. Other failures
// are left to the request itself, where SILENT can cover them.
func (s *Selection) Reaches(request *logical.Request, keyVars algebra.Vars) error {
	member := request.Target.Members[0]
	restricted, ok := members.As[members.Restricted](member.Source)
	if !ok || s.Offline || fillsParameters(member) { // BindParameters has seen to the last.
		return nil
	}
	if err := restricted.Reaches(s.Context, logical.Algebra(request.Pattern), keyVars); errors.Is(err, members.ErrUnreachable) {
		return diag.Errorf("member <%s>: %v", member.Name, err)
	}
	return nil
}
