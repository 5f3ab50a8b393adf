package planner

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// operand is one input of a join, with what ordering needs to know of it.
type operand struct {
	op                                         algebra.Op
	vars, certain, keyable, required, subjects algebra.Vars
	rows                                       float64
	// member is the operand's first member, unless it is local. requests is what a full fetch takes.
	member   *plan.Member
	requests float64
	// branches are those of a union, of which some may share no variable with the rows that it is joined to.
	branches []*operand
}

func (p *planner) operandOf(op algebra.Op) *operand {
	o := &operand{
		op: op, vars: algebra.Possible(op), certain: algebra.Certain(op),
		keyable: p.keyable(op), required: p.required(op), rows: p.rows(op),
	}
	if union, ok := op.(*algebra.Union); ok && !o.certain.Covers(o.vars) {
		for _, branch := range union.Inputs {
			o.branches = append(o.branches, p.operandOf(branch))
		}
	}
	for part := range algebra.All(op) {
		switch part := part.(type) {
		case *algebra.BGP:
			for _, t := range part.Patterns {
				o.subjects = o.subjects.With(algebra.TermVars(t.Subject)...)
			}
		case *algebra.Service:
			if s := p.sourceNamed(part.Name); o.member == nil && s != nil && (s.evaluator != nil || len(part.Params) > 0) {
				o.member = s.member
			}
			if s, pattern, ok := p.request(part); ok {
				o.requests += p.fetchRequests(s, pattern)
			}
		}
	}
	return o
}

// fetchRequests guesses, for want of an estimate, that a member which takes few keys also gives small pages.
func (p *planner) fetchRequests(s *source, pattern algebra.Op) float64 {
	if estimate, known := p.knownEstimate(s, pattern); known {
		return float64(max(estimate.Requests, 1))
	}
	return math.Ceil(p.rows(s.clause(pattern)) / (100 * float64(s.member.Traits.MaxKeys)))
}

func meets(vars algebra.Vars, bound map[string]bool) bool {
	return slices.ContainsFunc(vars, func(name string) bool { return bound[name] })
}

// joined estimates the rows after joining the operand to the given number of rows with the given variables.
func (o *operand) joined(rows float64, bound map[string]bool) float64 {
	switch {
	case o.branches != nil:
		var sum float64
		for _, branch := range o.branches {
			sum += branch.joined(rows, bound)
		}
		return sum
	case !meets(o.vars, bound):
		return min(rows*o.rows, maxRows)
	case !slices.ContainsFunc(o.vars, func(name string) bool { return !bound[name] }):
		return min(rows, joinRows(rows, o.rows, otherSpread)) / 2
	case meets(o.subjects, bound):
		return joinRows(rows, o.rows, subjectSpread)
	}
	return joinRows(rows, o.rows, otherSpread)
}

// localRowCost is the cost of a row that the engine handles, in round trips.
const localRowCost = 1e-5

// cost is what joining the operand adds to a plan. A fetch that runs beside earlier requests saves its round trip.
func (o *operand) cost(state *ordering, result float64) float64 {
	keyed, own := meets(o.keyable, state.bound), result*localRowCost
	switch {
	case o.member == nil && keyed:
		return own
	case o.member == nil:
		return own + o.rows*localRowCost
	case len(o.required) > 0:
		return own + plan.BindCost(o.member, state.rows, result)
	}
	fetch := plan.FetchCost(o.member, o.rows, o.requests)
	if state.remote {
		fetch--
	}
	if o.member.Traits.BindJoin == members.BindAlways {
		fetch = maxRows
	}
	if keyed {
		return own + min(fetch, plan.BindCost(o.member, state.rows, result))
	}
	return own + fetch
}

// ordering is a join order in the making.
type ordering struct {
	placed, rest   []*operand
	bound, certain map[string]bool
	rows, cost     float64
	remote         bool
}

func (s *ordering) place(o *operand) {
	rows := o.joined(s.rows, s.bound)
	s.cost += o.cost(s, rows)
	s.rows, s.remote = max(rows, 0.1), s.remote || o.member != nil
	s.placed, s.rest = append(s.placed, o), without(s.rest, slices.Index(s.rest, o))
	maps.Copy(s.bound, setOf(o.vars))
	maps.Copy(s.certain, setOf(o.certain))
}

// waits reports whether an operand needs a variable to which another operand may still give a value.
func (s *ordering) waits(o *operand) bool {
	return slices.ContainsFunc(o.required, func(name string) bool {
		return !s.bound[name] || !s.certain[name] && slices.ContainsFunc(s.rest, func(other *operand) bool {
			return other.vars.Has(name) && len(other.required) == 0
		})
	})
}

// ready returns the operands that can come next, the most promising first. If none can, it says why.
func (p *planner) ready(s *ordering) (ready []*operand, obstacle error) {
	scores := map[*operand]float64{}
	for _, o := range s.rest {
		if s.waits(o) {
			obstacle = cmp.Or(obstacle, unboundInput(o.required, s))
			continue
		}
		if err := p.reaches(o.op, slices.DeleteFunc(slices.Clone(o.keyable), func(name string) bool { return !s.bound[name] })); err != nil {
			obstacle = err
			continue
		}
		// The rows that a step leaves are the keys of the next.
		rows := o.joined(s.rows, s.bound)
		ready, scores[o] = append(ready, o), o.cost(s, rows)+rows*plan.RowCost*10
	}
	if !p.KeepOrder {
		slices.SortStableFunc(ready, func(a, b *operand) int { return cmp.Compare(scores[a], scores[b]) })
	}
	return ready, obstacle
}

func unboundInput(required algebra.Vars, s *ordering) error {
	for _, name := range required {
		if !s.bound[name] && slices.ContainsFunc(s.rest, func(o *operand) bool { return o.vars.Has(name) }) {
			return diag.Errorf("SERVICE clauses wait for each other in a cycle through ?%s; bind it outside them", name)
		}
	}
	return neverBound(required.Without(slices.Collect(maps.Keys(s.bound))))
}

func neverBound(vars algebra.Vars) error {
	if len(vars) == 0 {
		return nil
	}
	return diag.Errorf("a SERVICE clause needs a value for ?%s, but nothing binds it in the enclosing group, or on "+
		"the left of an enclosing OPTIONAL, MINUS or EXISTS", vars[0])
}

// reaches returns an error if op is a request that its member cannot answer with keys for the given variables.
// Other failures are left to the request itself, where SILENT can cover them.
func (p *planner) reaches(op algebra.Op, keyVars algebra.Vars) error {
	s, pattern, ok := p.request(op)
	if !ok || p.Offline {
		return nil
	}
	if restricted, ok := members.As[members.Restricted](s.evaluator); ok {
		if err := restricted.Reaches(p.ctx, pattern, keyVars); errors.Is(err, members.ErrUnreachable) {
			return diag.Errorf("member <%s>: %v", s.member.Name, err)
		}
	}
	return nil
}

// maxStarts bounds how many first operands are tried, each with a greedy continuation.
const maxStarts = 8

// order returns the operands in the cheapest order found for joining them to in.
func (p *planner) order(ops []algebra.Op, in plan.Node) []*operand {
	operands := make([]*operand, len(ops))
	for i, op := range ops {
		operands[i] = p.operandOf(op)
	}
	begin := func() *ordering {
		shape := in.Shape()
		return &ordering{rest: operands, bound: setOf(shape.Vars), certain: setOf(shape.Certain), rows: shape.Rows, remote: plan.IsRemote(in)}
	}
	starts, obstacle := p.ready(begin())
	if p.KeepOrder || len(operands) > 100 {
		starts = starts[:min(len(starts), 1)]
	}
	var best *ordering
	for _, start := range starts[:min(len(starts), maxStarts)] {
		s := begin()
		for next := []*operand{start}; len(next) > 0; next, obstacle = p.ready(s) {
			s.place(next[0])
		}
		if len(s.rest) == 0 && (best == nil || s.cost < best.cost) {
			best = s
		}
	}
	if best == nil {
		p.fail(obstacle)
		return operands
	}
	return best.placed
}
