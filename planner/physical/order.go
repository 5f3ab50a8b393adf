package physical

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// The order of a join is left-deep, and greedy from each of the most promising starts.
const (
	maxStarts = 8
	// A join of more than maxCompared operands is first put in a rough order, and has one start. Each step then
	// compares only the next few, so that the time grows in step with their number.
	maxCompared = 32
	lookahead   = 4
)

// operand is one input of a join, with what ordering needs to know of it.
type operand struct {
	*stats.Operand
	node  logical.Node
	props *logical.Props
	// member is the operand's first member, unless it is local. requests is what a full fetch takes.
	member   *plan.Member
	requests float64
	// equated holds, for each condition such as ?a = ?b of which one side reads this operand, the other side's variables.
	equated []algebra.Vars
	// priced holds the operand's requests if all their members know their own costs.
	priced []*logical.Request
}

// pricer is the ability of a member whose number of requests depends on which constants and keys it can use.
type pricer interface {
	// Requests guesses how many it takes to answer a pattern for so many keys. It makes none.
	Requests(pattern algebra.Op, keyVars []string, keys float64) float64
}

func pricedRequests(n logical.Node) (requests []*logical.Request) {
	for part := range logical.All(n) {
		if request, ok := part.(*logical.Request); ok {
			if _, ok := members.As[pricer](request.Target.Members[0].Source); !ok {
				return nil
			}
			requests = append(requests, request)
		}
	}
	return requests
}

// priceOf counts each request of an operand as a round trip, since such members page and have quotas.
func (s *partialOrder) priceOf(o *operand) (cost float64) {
	for _, request := range o.priced {
		member := request.Target.Members[0]
		source, _ := members.As[pricer](member.Source)
		keyVars, _ := logical.Partition(request.Props().Keyable, func(name string) bool { return s.Bound[name] })
		cost += source.Requests(logical.Algebra(request.Pattern), keyVars, s.Rows) * member.RoundTrip()
	}
	return cost
}

func (b *Builder) operandsOf(nodes []logical.Node, conditions []*logical.Expr) []*operand {
	equated := map[string][][2]algebra.Vars{}
	for _, condition := range conditions {
		if left, right, ok := condition.Equated(); ok {
			equated[left[0]] = append(equated[left[0]], [2]algebra.Vars{left, right})
			equated[right[0]] = append(equated[right[0]], [2]algebra.Vars{right, left})
		}
	}
	operands := make([]*operand, len(nodes))
	for i, n := range nodes {
		b.Step(n.Props().Size)
		o := &operand{Operand: b.Stats.Operand(n), node: n, props: n.Props(), priced: pricedRequests(n)}
		for _, name := range o.Vars {
			for _, sides := range equated[name] {
				if o.Vars.Covers(sides[0]) {
					o.equated = append(o.equated, sides[1])
				}
			}
		}
		for part := range logical.All(n) {
			switch part := part.(type) {
			case *logical.Request:
				o.requests += b.Stats.FetchRequests(part)
				if o.member == nil {
					o.member = b.Sources.MemberFor(part, o.props.Keyable)
				}
			case *logical.Call:
				if o.member == nil && len(part.Params) > 0 {
					o.member = part.Member
				}
			}
		}
		operands[i] = o
	}
	return operands
}

// partialOrder is a join order in the making.
type partialOrder struct {
	*stats.Prefix
	placed, rest []*operand
	certain      map[string]bool
	cost         float64
	remote       bool
}

func (s *partialOrder) rowsWith(o *operand) float64 {
	if !s.Meets(o.Vars) && slices.ContainsFunc(o.equated, s.Covers) {
		return s.RowsWhereEqual(o.Operand)
	}
	return s.RowsWith(o.Operand)
}

// localRowCost is the cost of a row that the engine handles, in round trips.
const localRowCost = 1e-5

// costOf is what joining an operand adds to a plan. A fetch that runs beside earlier requests saves a round trip.
func (s *partialOrder) costOf(o *operand, result float64) float64 {
	keyed, own := s.Meets(o.props.Keyable), result*localRowCost
	switch {
	case o.member == nil && keyed:
		return own
	case o.member == nil:
		return own + o.Rows*localRowCost
	case o.priced != nil:
		return own + s.priceOf(o)
	case len(o.props.Required) > 0:
		return own + plan.BindCost(o.member, s.Rows, result)
	}
	fetch := plan.FetchCost(o.member, o.Rows, o.requests)
	if s.remote {
		fetch--
	}
	if o.member.Traits.BindJoin == members.BindAlways {
		fetch = stats.MaxRows
	}
	if keyed {
		return own + min(fetch, plan.BindCost(o.member, s.Rows, result))
	}
	return own + fetch
}

func (s *partialOrder) place(o *operand) {
	rows := s.rowsWith(o)
	s.cost += s.costOf(o, rows)
	s.Add(o.Operand, max(rows, 0.1))
	s.placed, s.remote = append(s.placed, o), s.remote || o.member != nil
	// It stands near the front, so those before it move up.
	position := slices.Index(s.rest, o)
	copy(s.rest[1:], s.rest[:position])
	s.rest = s.rest[1:]
	for _, name := range o.props.Certain {
		s.certain[name] = true
	}
}

// waits reports whether an operand needs a variable to which another operand may still give a value.
func (s *partialOrder) waits(o *operand) bool {
	return slices.ContainsFunc(o.props.Required, func(name string) bool {
		return !s.Bound[name] || !s.certain[name] && slices.ContainsFunc(s.rest, func(other *operand) bool {
			return other.Vars.Has(name) && len(other.props.Required) == 0
		})
	})
}

// ready returns up to limit operands that can come next, the most promising first. If none can, it says why.
func (b *Builder) ready(s *partialOrder, limit int) (ready []*operand, obstacle error) {
	type scored struct {
		*operand
		score float64
	}
	var found []scored
	for i := 0; i < len(s.rest) && len(found) < limit; i++ {
		o := s.rest[i]
		if s.waits(o) {
			if obstacle == nil {
				obstacle = unboundInput(o.props.Required, s)
			}
			continue
		}
		if request, ok := o.node.(*logical.Request); ok {
			keyVars, _ := logical.Partition(o.props.Keyable, func(name string) bool { return s.Bound[name] })
			if err := b.Sources.Reaches(request, keyVars); err != nil {
				obstacle = err
				continue
			}
		}
		// The rows that a step leaves are the keys of the next.
		rows := s.rowsWith(o)
		found = append(found, scored{o, s.costOf(o, rows) + rows*plan.RowCost*10})
	}
	slices.SortStableFunc(found, func(x, y scored) int { return cmp.Compare(x.score, y.score) })
	for _, one := range found {
		ready = append(ready, one.operand)
	}
	return ready, obstacle
}

func unboundInput(required algebra.Vars, s *partialOrder) error {
	for _, name := range required {
		if !s.Bound[name] && slices.ContainsFunc(s.rest, func(o *operand) bool { return o.Vars.Has(name) }) {
			return diag.Errorf("SERVICE clauses wait for each other in a cycle through ?%s; bind it outside them", name)
		}
	}
	return neverBound(required.Without(slices.Collect(maps.Keys(s.Bound))))
}

// order returns the operands of a join in the cheapest order found for joining them to in.
func (b *Builder) order(nodes []logical.Node, conditions []*logical.Expr, in plan.Node) []*operand {
	operands, compared, starts := b.operandsOf(nodes, conditions), maxCompared, maxStarts
	if b.Rules.KeepOrder {
		compared, starts = 1, 1
	} else if len(operands) > maxCompared {
		operands, compared, starts = inRoughOrder(operands, in.Shape().Vars), lookahead, 1
	}
	remote := plan.IsRemote(in)
	begin := func() *partialOrder {
		return &partialOrder{Prefix: b.prefixOf(in), rest: slices.Clone(operands), certain: logical.SetOf(in.Shape().Certain), remote: remote}
	}
	first, obstacle := b.ready(begin(), compared)
	var best *partialOrder
	for _, start := range first[:min(len(first), starts)] {
		s := begin()
		for next := []*operand{start}; len(next) > 0 && b.Step(0); next, obstacle = b.ready(s, compared) {
			s.place(next[0])
		}
		if len(s.rest) == 0 && (best == nil || s.cost < best.cost) {
			best = s
		}
	}
	if best == nil {
		b.Fail(obstacle)
		return operands
	}
	return best.placed
}

func inRoughOrder(operands []*operand, bound algebra.Vars) []*operand {
	sizes := make([]*stats.Operand, len(operands))
	for i, o := range operands {
		sizes[i] = o.Operand
	}
	ordered := make([]*operand, len(operands))
	for i, position := range stats.ConnectedOrder(sizes, bound) {
		ordered[i] = operands[position]
	}
	return ordered
}
