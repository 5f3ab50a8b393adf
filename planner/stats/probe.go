package stats

import (
	"context"
	"slices"
	"time"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	// smallRows is the size of a start so cheap that no other estimate could improve much on it.
	smallRows = 200
	// probeGrace is how long the other probes get once one has found such a start.
	probeGrace = 3 * time.Millisecond
	// maxProbes bounds the estimates for one plan.
	maxProbes = 64
)

// probe is a request whose size decides the order of a join, with the variables on which it joins.
type probe struct {
	request *logical.Request
	vars    algebra.Vars
}

// Probe asks members, side by side, for the estimates that can change the order of a join. Unless waitForAll is set,
// it returns soon after every join has a small operand to start from. Probes that are then under way end with ctx.
func (e *Estimator) Probe(ctx context.Context, root logical.Node, waitForAll bool) {
	e.ask(ctx, e.openJoins(root, nil), waitForAll)
}

// WillWait reports whether Probe has to ask a member.
func (e *Estimator) WillWait(root logical.Node) bool {
	return slices.ContainsFunc(slices.Concat(e.openJoins(root, nil)...), func(p probe) bool {
		_, known := e.Cache.find(estimateTopic + e.keyOf(p.request))
		return !known
	})
}

// ProbeOperands is Probe for the rest of a join that has already bound some variables, to many values.
func (e *Estimator) ProbeOperands(ctx context.Context, operands []logical.Node, bound algebra.Vars) {
	e.ask(ctx, [][]probe{e.probesFor(operands, operands, bound)}, true)
}

func (e *Estimator) ask(ctx context.Context, joins [][]probe, waitForAll bool) {
	type answer struct {
		join  int
		small bool
	}
	answers, asked := make(chan answer, maxProbes), 0
	for i, probes := range joins {
		for _, p := range probes[:min(len(probes), maxProbes-asked)] {
			ask := e.asker(p.request, p.vars)
			asked++
			go func() {
				estimate, known := ask(ctx)
				answers <- answer{i, known && !estimate.AtLeast && estimate.Rows <= smallRows}
			}()
		}
	}
	defer clear(e.sizes) // They were made without these estimates.
	var grace <-chan time.Time
	started := map[int]bool{}
	for range asked {
		select {
		case a := <-answers:
			if a.small {
				started[a.join] = true
			}
			if grace == nil && len(started) == len(joins) && !waitForAll {
				grace = time.After(probeGrace)
			}
		case <-grace:
			return
		}
	}
}

// openJoins returns the probes for each join whose order is open. The order is settled if there is one remote operand,
// or if few known values reach all operands: then the join starts from those, and turns to full fetches by itself
// where keys grow too many. anchors are the variables that have such values.
func (e *Estimator) openJoins(n logical.Node, anchors algebra.Vars) (joins [][]probe) {
	if !logical.Has(n, logical.HasRemote) {
		return nil
	}
	switch n.(type) {
	case *logical.Closure:
		return nil
	case *logical.Join:
		operands, _ := logical.Flatten(n)
		anchors, open := e.followKeys(operands, anchors)
		if probes := e.probesFor(open, operands, nil); probes != nil {
			joins = append(joins, probes)
		}
		for _, operand := range operands {
			joins = append(joins, e.openJoins(operand, anchors)...)
		}
		return joins
	}
	if logical.StandsAlone(n) {
		anchors = nil
	}
	_, isUnion := n.(*logical.Union)
	parts := logical.Parts(n)
	for i, part := range parts {
		if i == 1 && !isUnion {
			anchors = parts[0].Props().Certain
		}
		joins = append(joins, e.openJoins(part, anchors)...)
	}
	return joins
}

// followKeys goes from the anchors and from operands that are known to be small to those that their values can be
// sent to. It returns the variables that it reaches, and the operands that it does not.
func (e *Estimator) followKeys(operands []logical.Node, anchors algebra.Vars) (reached algebra.Vars, open []logical.Node) {
	users, isReached := map[string][]int{}, make([]bool, len(operands))
	queue := slices.Clone(anchors)
	reach := func(i int) {
		if !isReached[i] {
			isReached[i], queue = true, append(queue, operands[i].Props().Possible...)
		}
	}
	for i, operand := range operands {
		props := operand.Props()
		for _, name := range props.Keyable.With(props.Required...) {
			users[name] = append(users[name], i)
		}
		if props.MaxRows <= smallRows || isLookup(operand) || !logical.Has(operand, logical.HasMember) && e.Size(operand).Rows <= smallRows {
			reach(i)
		}
	}
	for next := 0; next < len(queue); next++ {
		for _, i := range users[queue[next]] {
			reach(i)
		}
		delete(users, queue[next])
	}
	for i, operand := range operands {
		if !isReached[i] {
			open = append(open, operand)
		}
	}
	return algebra.Vars{}.With(queue...), open
}

// isLookup reports whether a node asks only for given properties of given subjects. No estimate would find a better start.
func isLookup(n logical.Node) bool {
	request, ok := n.(*logical.Request)
	if !ok {
		return false
	}
	scan, ok := request.Pattern.(*logical.Scan)
	return ok && !slices.ContainsFunc(scan.Patterns, func(t rdf.Triple) bool { return !t.Subject.IsIRI() || !t.Predicate.IsIRI() })
}

// probesFor returns the probes for some operands of a join, or nil unless they leave a choice.
func (e *Estimator) probesFor(open, all []logical.Node, bound algebra.Vars) (probes []probe) {
	uses := map[string]int{}
	for _, name := range bound {
		uses[name]++
	}
	for _, operand := range all {
		for _, name := range operand.Props().Possible {
			uses[name]++
		}
	}
	choices := 0
	for _, operand := range open {
		requests := e.leadingRequests(operand)
		if len(requests) == 0 || len(operand.Props().Required) > 0 {
			continue
		}
		choices++
		shared, _ := logical.Partition(operand.Props().Possible, func(name string) bool { return uses[name] > 1 })
		for _, request := range requests {
			probes = append(probes, probe{request, shared})
		}
	}
	if choices < 2 {
		return nil
	}
	return probes
}

// leadingRequests returns the requests that the size of a node depends on, and that may be probed.
func (e *Estimator) leadingRequests(n logical.Node) (requests []*logical.Request) {
	inputs := logical.Inputs(n)
	switch n := n.(type) {
	case *logical.Request:
		request := counted(n)
		if n.Target.Members[0].Traits.BindJoin != members.BindIfCheaper || n.Target.IsFanOut() || e.isCounted(request) {
			return nil
		}
		return []*logical.Request{request}
	case *logical.LeftJoin, *logical.Minus:
		inputs = inputs[:1]
	case *logical.Closure:
		return nil
	}
	for _, input := range inputs {
		requests = append(requests, e.leadingRequests(input)...)
	}
	return requests
}

// isCounted reports whether source selection has already counted the triple patterns of a request.
func (e *Estimator) isCounted(request *logical.Request) bool {
	return e.Patterns.Covers(request.Target) && logical.Has(request, logical.HasData) &&
		!e.sizeAt(request.Pattern, site{request: request}).Guessed
}
