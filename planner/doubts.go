package planner

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/doubt"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// mayErr reports whether a source might give a wrong answer to a pattern that it accepts.
func (p *planner) mayErr(s *source, pattern algebra.Op) bool {
	doubter, ok := s.evaluator.(doubt.Doubter)
	if !ok || p.Offline || p.Trusting || !doubter.Doubts(pattern) {
		return false
	}
	var errs atomic.Bool
	var asking sync.WaitGroup
	for _, member := range s.members() {
		asking.Go(func() {
			if !p.conforms(member) {
				errs.Store(true)
			}
		})
	}
	asking.Wait()
	return errs.Load()
}

// conforms asks a member once for each query, so that what it accepts does not change under the planner's hands.
func (p *planner) conforms(s *source) bool {
	verdict, _ := p.verdicts.LoadOrStore(s.member, sync.OnceValue(func() bool {
		ctx, cancel := context.WithTimeout(p.ctx, selectionDeadline)
		defer cancel()
		return s.evaluator.(doubt.Doubter).Conforms(ctx)
	}))
	return verdict.(func() bool)()
}
