package planner

import (
	"context"
	"slices"
	"sync"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// mayErr reports whether a source might give a wrong answer to a pattern that it accepts.
func (p *planner) mayErr(s *source, pattern algebra.Op) bool {
	if p.Trusting {
		return false
	}
	var asking sync.WaitGroup
	for _, member := range s.members() {
		if !p.Offline && members.Offer(member.evaluator, pattern) == members.Undecided {
			asking.Go(func() { p.learn(member) })
		}
	}
	asking.Wait()
	return slices.ContainsFunc(s.members(), func(member *source) bool {
		support := members.Offer(member.evaluator, pattern)
		return support != members.Exact && (support != members.Undecided || !p.Offline)
	})
}

// learn asks a member once for each query.
func (p *planner) learn(s *source) {
	once, _ := p.verdicts.LoadOrStore(s.member, sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(p.ctx, selectionDeadline)
		defer cancel()
		negotiator, _ := members.As[members.Negotiator](s.evaluator)
		_ = negotiator.Learn(ctx) // its offers stay undecided
	}))
	once.(func())()
}
