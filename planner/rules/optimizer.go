package rules

import (
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
)

// Members is what rules may ask about the federation. Neither method makes a request.
type Members interface {
	// Offer returns Declined, Inexact or Exact.
	Offer(target logical.Target, pattern logical.Node) members.Support
	// Colocated reports whether the solutions of two requests can be compatible only if they come from one member.
	Colocated(left, right *logical.Request) bool
}

// Optimizer applies the rules to one plan. It is not safe for concurrent use.
type Optimizer struct {
	*logical.Planning
	Members Members
	// KeepOrder forbids changing the order in which the query's clauses are joined.
	KeepOrder bool
	// Off names a rule that is not applied.
	Off string

	fired map[string]bool
}

type rule struct {
	name  string
	apply func(*Optimizer, logical.Node) logical.Node
}

// named returns a rule for the nodes of one type.
func named[T logical.Node](name string, apply func(*Optimizer, T) logical.Node) rule {
	return rule{name, func(o *Optimizer, n logical.Node) logical.Node {
		if typed, ok := n.(T); ok {
			return apply(o, typed)
		}
		return nil
	}}
}

// Optimize returns a plan with all rules applied.
func (o *Optimizer) Optimize(n logical.Node) logical.Node {
	for _, phase := range phases {
		n = o.rewrite(n, phase, map[logical.Node]logical.Node{})
	}
	return n
}

// Merge applies the first phase alone.
func (o *Optimizer) Merge(n logical.Node) logical.Node {
	return o.rewrite(n, phases[0], map[logical.Node]logical.Node{})
}

// rewrite remembers its results in done, so that it passes over the parts of a rule's result that are not new.
func (o *Optimizer) rewrite(n logical.Node, phase []rule, done map[logical.Node]logical.Node) logical.Node {
	if result, ok := done[n]; ok {
		return result
	}
	if !o.Step(len(n.Props().Mentioned)) {
		return n
	}
	result := logical.Map(n, func(part logical.Node) logical.Node { return o.rewrite(part, phase, done) })
	for _, r := range phase {
		if !o.Enabled(r.name) {
			continue
		}
		if rewritten := r.apply(o, result); rewritten != nil {
			o.Fire(r.name)
			result = o.rewrite(rewritten, phase, done)
			break
		}
	}
	done[n], done[result] = result, result
	return result
}

// Enabled reports whether a rule may be applied.
func (o *Optimizer) Enabled(name string) bool { return name != o.Off }

// Fire notes that a rule has been applied.
func (o *Optimizer) Fire(name string) {
	if o.fired == nil {
		o.fired = map[string]bool{}
	}
	o.fired[name] = true
}

// Fired returns the names of the rules that have been applied, in the order of [Names].
func (o *Optimizer) Fired() []string {
	fired, _ := logical.Partition(Names(), func(name string) bool { return o.fired[name] })
	return fired
}
