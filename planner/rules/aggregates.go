package rules

import (
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// isAlgebraic reports whether an aggregate is one of those whose value can be put together from that of parts.
func isAlgebraic(a logical.Aggregate) bool {
	return slices.Contains([]string{"COUNT", "SUM", "AVG", "MIN", "MAX"}, a.Name) &&
		!slices.ContainsFunc(a.Args, func(arg *logical.Expr) bool { return !arg.IsPlain() || arg.Extension })
}

// groupIntoRequest has one member aggregate its own solutions, if it is exact.
func groupIntoRequest(o *Optimizer, group *logical.Group) logical.Node {
	if slices.ContainsFunc(group.Aggregates, func(a logical.Aggregate) bool { return !isAlgebraic(a) }) {
		return nil
	}
	request := o.asRequest(group.Input)
	if request == nil {
		return nil
	}
	return o.absorb(logical.WithInput(group, 0, request))
}

// partialAggregates has each request of a union aggregate its own share, and combines the results. It also serves one
// member that is inexact. A union that needs DISTINCT is out of its reach: two members may have the same solution.
func partialAggregates(o *Optimizer, group *logical.Group) logical.Node {
	return o.aggregateAt(group, site{node: group.Input, replace: func(n logical.Node) logical.Node { return n }})
}

// aggregateBeneathJoin has a member aggregate before the join, by the variables that the rest of the query reads.
// The join then repeats each partial result as often as it would have repeated the solutions in it.
func aggregateBeneathJoin(o *Optimizer, group *logical.Group) logical.Node {
	if !logical.Has(group, logical.HasRemote) || logical.Has(group, logical.HasVolatile) {
		return nil
	}
	sites := sitesBeneath(site{node: group.Input, replace: func(n logical.Node) logical.Node { return n }})
	// A request that binds a key of the groups is seldom the one with many rows for each.
	slices.SortStableFunc(sites, func(a, b site) int { return a.carried(group) - b.carried(group) })
	for _, at := range sites {
		if len(at.node.Props().Certain.Only(at.around)) == 0 {
			continue
		}
		if rewritten := o.aggregateAt(group, at); rewritten != nil {
			return rewritten
		}
	}
	return nil
}

// site is a place beneath a group at which to aggregate.
type site struct {
	node logical.Node
	// around holds the variables that the operators between the site and the group mention.
	around algebra.Vars
	// optional is set on the right side of an OPTIONAL.
	optional bool
	// replace returns the group's input with another node at the site.
	replace func(logical.Node) logical.Node
}

func (s site) carried(group *logical.Group) int {
	return len(s.node.Props().Possible.Only(s.around.With(group.Keys...)))
}

// maxOperands bounds the joins beneath which aggregateBeneathJoin looks.
const maxOperands = 16

func sitesBeneath(at site) (sites []site) {
	inputs := logical.Inputs(at.node)
	switch at.node.(type) {
	case *logical.Join, *logical.LeftJoin:
	case *logical.Minus, *logical.Filter, *logical.Extend:
		inputs = inputs[:1]
	default:
		return nil
	}
	if len(inputs) > maxOperands {
		return nil
	}
	_, isOptional := at.node.(*logical.LeftJoin)
	for i, input := range slices.Backward(inputs) {
		below := site{
			node: input, optional: at.optional || isOptional && i == 1,
			around:  at.around.With(logical.WithInput(at.node, i, logical.Unit()).Props().Mentioned...),
			replace: func(n logical.Node) logical.Node { return at.replace(logical.WithInput(at.node, i, n)) },
		}
		sites = append(append(sites, below), sitesBeneath(below)...)
	}
	return sites
}

// owns reports whether an aggregate's argument has the same value at the site as at the group.
func (s site) owns(arg *logical.Expr) bool {
	props := s.node.Props()
	if s.optional {
		// Where the OPTIONAL has no match, the argument must be an error, as its partial result then is.
		return arg.IsVariable() && props.Possible.Covers(arg.Vars) && !arg.Vars.Meets(s.around)
	}
	return props.Possible.Covers(arg.Vars) && !arg.Vars.Without(props.Certain).Meets(s.around)
}

// aggregateAt returns nil unless every branch at the site is a request whose members take the partial aggregates.
func (o *Optimizer) aggregateAt(group *logical.Group, at site) logical.Node {
	var requests []*logical.Request
	for _, branch := range logical.Branches(at.node) {
		request := o.asRequest(branch)
		if request == nil {
			return nil
		}
		requests = append(requests, request)
	}
	read, staysInEngine := at.around.With(group.Keys...), false
	split := &split{Optimizer: o, optional: at.optional, hasKeys: len(read) > 0}
	for _, a := range group.Aggregates {
		switch {
		case isAlgebraic(a) && (!a.Distinct || a.Name == "MIN" || a.Name == "MAX") && (len(a.Args) == 0 || at.owns(a.Args[0])):
			split.add(a)
		case a.IgnoresRepeats() && len(a.Args) > 0:
			split.final, staysInEngine = append(split.final, a), true
			read = read.With(logical.VarsOf(slices.Concat(a.Args, logical.SortExprs(a.Order))...)...)
		default:
			return nil
		}
	}
	// An aggregate that stays in the engine would take the row of a member without solutions for one.
	split.hasKeys = split.hasKeys || staysInEngine
	keys := at.node.Props().Possible.Only(read)
	if len(split.partial) == 0 || len(keys) == len(at.node.Props().Possible) {
		return nil
	}
	branches := make([]logical.Node, len(requests))
	for i, request := range requests {
		branches[i] = split.at(request, keys)
		if branches[i] == nil {
			return nil
		}
	}
	return split.finish(at.replace(logical.UnionOf(branches...)), group)
}

// split is a group's aggregates, divided into those that members evaluate and those that combine their results.
type split struct {
	*Optimizer
	optional bool
	// hasKeys is set if the partial results are joined or grouped, or other aggregates see their rows.
	hasKeys        bool
	partial, final []logical.Aggregate
	averages       []average
}

// average names the variables of an AVG and of its two parts.
type average struct{ result, sum, count string }

func integer(text string) algebra.Expr { return &algebra.Term{Term: rdf.Literal(text, rdf.XSDInteger)} }

func (s *split) add(a logical.Aggregate) {
	if a.Name == "AVG" {
		// One error makes the sum an error, so the values that count are as many as the rows.
		parts := average{a.Var, s.Fresh(), s.Fresh()}
		s.averages = append(s.averages, parts)
		s.add(logical.Aggregate{Var: parts.sum, Name: "SUM", Args: a.Args})
		s.add(logical.Aggregate{Var: parts.count, Name: "COUNT"})
		return
	}
	name, value := a.Name, s.partialOf(a.Name, a.Args)
	if a.Name == "COUNT" {
		name = "SUM"
		// A row that the OPTIONAL leaves as it is counts once, and has no value to count.
		if s.optional && len(a.Args) == 0 {
			value = algebra.Apply("COALESCE", value, integer("1"))
		} else if s.optional {
			value = algebra.Apply("COALESCE", value, integer("0"))
		}
	}
	s.final = append(s.final, logical.Aggregate{Var: a.Var, Name: name, Args: []*logical.Expr{logical.NewExpr(value)}})
}

// partialOf returns the variable of a partial aggregate, which it adds unless it is there.
func (s *split) partialOf(name string, args []*logical.Expr) algebra.Expr {
	same := func(a, b *logical.Expr) bool { return a.IsVariable() && b.IsVariable() && a.Vars[0] == b.Vars[0] }
	i := slices.IndexFunc(s.partial, func(a logical.Aggregate) bool { return a.Name == name && slices.EqualFunc(a.Args, args, same) })
	if i < 0 {
		i, s.partial = len(s.partial), append(s.partial, logical.Aggregate{Var: s.Fresh(), Name: name, Args: args})
	}
	return algebra.Var(s.partial[i].Var)
}

// at returns the partial aggregates of one request, or nil.
func (s *split) at(request *logical.Request, keys algebra.Vars) logical.Node {
	keys = keys.Only(request.Props().Possible)
	// With no keys, a member that has no solutions still gives a row. It must not make a group, nor spoil a MIN.
	var nonEmpty []*logical.Expr
	isExtreme := func(a logical.Aggregate) bool { return a.Name == "MIN" || a.Name == "MAX" }
	if len(keys) == 0 && (s.hasKeys || slices.ContainsFunc(s.partial, isExtreme)) {
		nonEmpty = append(nonEmpty, logical.NewExpr(algebra.Apply(">", s.partialOf("COUNT", nil), integer("0"))))
	}
	pattern := logical.New(&logical.Group{Input: request.Pattern, Keys: keys, Aggregates: slices.Clip(s.partial)})
	reduced := s.reduce(request, pattern)
	if reduced == nil {
		return nil
	}
	return logical.FilterOf(reduced, nonEmpty...)
}

// finish returns the node that gives the solutions of group from the partial results in input.
func (s *split) finish(input logical.Node, group *logical.Group) logical.Node {
	var n logical.Node = logical.New(&logical.Group{Input: input, Keys: group.Keys, Aggregates: s.final})
	if len(s.averages) == 0 {
		return n
	}
	for _, a := range s.averages {
		sum, count := algebra.Var(a.sum), algebra.Var(a.count)
		mean := algebra.Apply("IF", algebra.Apply("=", count, integer("0")), integer("0"), algebra.Apply("/", sum, count))
		n = logical.New(&logical.Extend{Input: n, Var: a.result, Expr: logical.NewExpr(mean)})
	}
	return logical.ProjectOf(n, group.Props().Possible)
}
