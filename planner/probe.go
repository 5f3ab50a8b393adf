package planner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	probeDeadline = time.Second
	// smallRows is the size of a start so cheap that no other estimate could improve much on it.
	smallRows = 200
	// probeGrace is how long the other probes get once one has found such a start.
	probeGrace = 8 * time.Millisecond
)

func estimateKey(s *source, pattern algebra.Op) string {
	return fmt.Sprint(s.member.ID, s.dataset, sparql.PrintPattern(pattern, nil))
}

// askEstimate returns the member's estimate for a pattern, which it asks for unless that has been done.
func (p *planner) askEstimate(ctx context.Context, s *source, pattern algebra.Op) (members.Estimate, bool) {
	if s.each != nil {
		return p.knownEstimate(s, pattern)
	}
	return p.Knowledge.estimates.get(ctx, estimateKey(s, pattern), estimateLifetime, func() (members.Estimate, error) {
		ctx, cancel := context.WithTimeout(ctx, probeDeadline)
		defer cancel()
		// Labels and the like cost much and leave the count as it is.
		counted := mapBuiltins(withoutLabelMarks(pattern), func(service *algebra.Service) algebra.Op {
			if service.Name.Value() == labelService {
				return &algebra.BGP{}
			}
			return service
		})
		return s.evaluator.Estimate(ctx, members.Request{Pattern: counted, Vars: algebra.Possible(counted), Dataset: s.dataset})
	})
}

// probe asks, side by side, for the estimates that can change the order of a join in the assignment.
func (p *planner) probe(assignment algebra.Op) {
	if p.Offline || p.KeepOrder {
		return
	}
	joins := p.undecidedJoins(assignment, nil)
	type answer struct {
		join  int
		small bool
	}
	total := len(slices.Concat(joins...))
	answers := make(chan answer, total)
	for i, requests := range joins {
		for _, request := range requests {
			go func() {
				s, pattern, _ := p.request(request)
				estimate, known := p.askEstimate(p.ctx, s, pattern)
				answers <- answer{i, known && !estimate.AtLeast && estimate.Rows <= smallRows}
			}()
		}
	}
	var grace <-chan time.Time
	started := map[int]bool{}
	for range total {
		select {
		case a := <-answers:
			if a.small && !started[a.join] {
				if started[a.join] = true; len(started) == len(joins) && !p.Patient {
					grace = time.After(probeGrace)
				}
			}
		case <-grace:
			return
		}
	}
}

// undecidedJoins returns, for each join whose order is open, the requests whose sizes decide it. The order is settled
// if there is one remote operand, or if few known values reach all operands: then the join starts from those, and
// turns to full fetches by itself where keys grow too many. anchors are the variables that have such values.
func (p *planner) undecidedJoins(op algebra.Op, anchors algebra.Vars) (joins [][]algebra.Op) {
	if _, _, ok := p.request(op); ok {
		return nil
	}
	if service, ok := op.(*algebra.Service); ok && service.Name.IsVariable() {
		return nil
	}
	parts := append(algebra.Inputs(op), existsPatterns(algebra.Exprs(op)...)...)
	if _, isJoin := op.(*algebra.Join); !isJoin {
		if standsAlone(op) {
			anchors = nil
		}
		for i, part := range parts {
			if i == 1 && !isUnion(op) {
				anchors = algebra.Certain(parts[0])
			}
			joins = append(joins, p.undecidedJoins(part, anchors)...)
		}
		return joins
	}
	operands, _ := flatten(op)
	anchors, open := p.reach(operands, anchors)
	var requests []algebra.Op
	choices := 0
	for _, operand := range open {
		if own := p.leadingRequests(operand); len(own) > 0 && len(p.required(operand)) == 0 {
			requests, choices = append(requests, own...), choices+1
		}
	}
	if choices > 1 {
		joins = append(joins, requests)
	}
	for _, operand := range operands {
		joins = append(joins, p.undecidedJoins(operand, anchors)...)
	}
	return joins
}

func isUnion(op algebra.Op) bool {
	_, ok := op.(*algebra.Union)
	return ok
}

// reach follows keys from the anchors and from small local operands, and returns the operands that it does not get to.
func (p *planner) reach(operands []algebra.Op, anchors algebra.Vars) (reached algebra.Vars, open []algebra.Op) {
	for progress := true; progress; {
		var next []algebra.Op
		next, operands = partition(operands, func(op algebra.Op) bool {
			return p.keyable(op).With(p.required(op)...).Meets(anchors) || !contains[*algebra.Service](op, nil) && p.rows(op) <= smallRows
		})
		anchors, progress = anchors.With(algebra.Possible(algebra.JoinOf(next...))...), len(next) > 0
	}
	return anchors, operands
}

// leadingRequests returns the requests that the size of op depends on, and that may be probed.
func (p *planner) leadingRequests(op algebra.Op) (requests []algebra.Op) {
	if s, pattern, ok := p.request(op); ok {
		if s.member.Traits.BindJoin != members.BindIfCheaper || s.each != nil || p.isTallied(s, pattern) {
			return nil
		}
		return []algebra.Op{op}
	}
	inputs := algebra.Inputs(op)
	switch op := op.(type) {
	case *algebra.LeftJoin, *algebra.Minus:
		inputs = inputs[:1]
	case *algebra.Service:
		if op.Name.IsVariable() {
			return nil
		}
	}
	for _, input := range inputs {
		requests = append(requests, p.leadingRequests(input)...)
	}
	return requests
}
