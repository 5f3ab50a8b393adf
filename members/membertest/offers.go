package membertest

import (
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// An operatorFunc puts a random operator over an input, whose triple patterns it is also given.
type operatorFunc func(g *generator, input algebra.Op, patterns []rdf.Triple) algebra.Op

// offerChecks hold a Negotiator to what it says of each pattern. They pass no planner, which might not use an offer.
func offerChecks() []check {
	return []check{
		offers("offered-filters", filterOver), offers("offered-distinct", distinctOver),
		offers("offered-slices", sliceOver), offers("offered-top-k", topKOver),
		offers("offered-groups", groupOver),
	}
}

func offers(name string, operator operatorFunc) check {
	return check{name, forEvaluators(func(t *testing.T, s *suite, evaluator members.Evaluator) {
		if _, ok := members.As[members.Negotiator](evaluator); !ok {
			t.Skip("the member is no Negotiator")
		}
		g, checked := newGenerator(s, name), 0
		for attempt := 0; attempt < 20*s.Rounds && checked < 3*s.Rounds; attempt++ {
			input, patterns := s.exactInput(t, g, evaluator)
			if input == nil {
				continue
			}
			pattern := operator(g, input, patterns)
			support := negotiate(t, evaluator, pattern)
			if support != members.Exact && support != members.Inexact {
				continue
			}
			checked++
			request := s.requestFor(g, pattern)
			got, err := collect(t.Context(), evaluator, request)
			if err == nil {
				err = s.verify(t, request, got, support)
			}
			if err != nil && !errors.Is(err, members.ErrTooManyKeys) {
				t.Fatalf("%s\nis offered as exact: %v, and with the keys %v for %v and the columns %v: %v",
					describe(pattern), support == members.Exact, request.Keys, request.KeyVars, request.Vars, err)
			}
		}
		if checked == 0 {
			t.Skip("the member declines every such offer")
		}
	})}
}

func negotiate(t *testing.T, evaluator members.Evaluator, pattern algebra.Op) members.Support {
	t.Helper()
	negotiator, _ := members.As[members.Negotiator](evaluator)
	if negotiator.Offer(pattern) == members.Undecided {
		if err := negotiator.Learn(t.Context()); err != nil {
			t.Fatalf("Learn: %v", err)
		}
	}
	return negotiator.Offer(pattern)
}

// exactInput derives a basic graph pattern, at times under a filter. It returns nil unless the member is exact in it.
func (s *suite) exactInput(t *testing.T, g *generator, evaluator members.Evaluator) (algebra.Op, []rdf.Triple) {
	var patterns []rdf.Triple
	s.affordable(t, g, func() query {
		walk := g.walk()
		g.anchored = g.anchored && s.graph.Count(rdf.Triple{Predicate: walk[0].Predicate}) > maxSolutions/10
		patterns = g.pattern(walk...)
		if g.oneIn(8) {
			patterns[0].Predicate = g.fresh(patterns[0].Predicate)
		}
		return query{where: text(patterns)}
	})
	input := bgp(patterns...)
	if len(algebra.Possible(input)) == 0 || negotiate(t, evaluator, input) != members.Exact {
		return nil, nil
	}
	if filtered := filterOver(g, input, patterns); g.oneIn(3) && negotiate(t, evaluator, filtered) == members.Exact {
		return filtered, patterns
	}
	return input, patterns
}

func filterOver(g *generator, input algebra.Op, patterns []rdf.Triple) algebra.Op {
	condition := g.condition(patterns)
	if g.oneIn(4) {
		condition += oneOf(g, " && ", " || ") + g.condition(patterns)
	}
	parsed, err := sparql.Parse("ASK { FILTER("+condition+") }", sparql.Options{})
	if err != nil {
		panic(fmt.Sprintf("the derived condition %s is no SPARQL: %v", condition, err))
	}
	for op := range algebra.All(parsed.Pattern) {
		if filter, ok := op.(*algebra.Filter); ok {
			input = &algebra.Filter{Input: input, Condition: filter.Condition}
		}
	}
	return input
}

// someVars returns at most count variables of the patterns.
func (g *generator) someVars(patterns []rdf.Triple, count int) (vars algebra.Vars) {
	for range count {
		vars = vars.With(g.someVar(patterns).Value())
	}
	return vars
}

func distinctOver(g *generator, input algebra.Op, patterns []rdf.Triple) algebra.Op {
	return &algebra.Distinct{Input: &algebra.Project{Input: input, Vars: g.someVars(patterns, 1+g.IntN(2))}}
}

func sliceOver(g *generator, input algebra.Op, patterns []rdf.Triple) algebra.Op {
	if g.oneIn(3) {
		input = distinctOver(g, input, patterns)
	}
	return &algebra.Slice{Input: input, Offset: oneOf[int64](g, 0, 0, 0, 2), Limit: 1 + g.Int64N(5)}
}

func topKOver(g *generator, input algebra.Op, patterns []rdf.Triple) algebra.Op {
	order, vars := &algebra.OrderBy{Input: input}, g.someVars(patterns, 1+g.IntN(2))
	for _, name := range vars {
		order.Keys = append(order.Keys, algebra.OrderKey{Expr: algebra.Var(name), Descending: g.oneIn(2)})
	}
	slice := &algebra.Slice{Input: order, Limit: 1 + g.Int64N(4)}
	if g.oneIn(2) {
		slice.Input = &algebra.Project{Input: order, Vars: vars.With(g.someVars(patterns, 1)...)}
	}
	return slice
}

func groupOver(g *generator, input algebra.Op, patterns []rdf.Triple) algebra.Op {
	group := &algebra.Group{Input: input, Keys: g.someVars(patterns, g.IntN(3))}
	for i := range 1 + g.IntN(2) {
		aggregate := algebra.Aggregate{
			Var:  "aggregate" + strconv.Itoa(i),
			Name: oneOf(g, "COUNT", "COUNT", "SUM", "SUM", "MIN", "MAX", "AVG"),
		}
		if aggregate.Name != "COUNT" || g.oneIn(2) {
			aggregate.Args, aggregate.Distinct = []algebra.Expr{&algebra.Term{Term: g.someValue(patterns)}}, g.oneIn(6)
		}
		group.Aggregates = append(group.Aggregates, aggregate)
	}
	return group
}

// someValue is someVar with a liking for variables that stand for literals.
func (g *generator) someValue(patterns []rdf.Triple) rdf.Term {
	variable := g.someVar(patterns)
	for attempt := 0; attempt < 4 && !g.witness[variable].IsLiteral(); attempt++ {
		variable = g.someVar(patterns)
	}
	return variable
}

// requestFor asks for all columns, and half of the time gives keys. A slice gets none, since no reply could be
// repaired.
func (s *suite) requestFor(g *generator, pattern algebra.Op) members.Request {
	request := members.Request{Pattern: pattern, Vars: algebra.Possible(pattern)}
	certain := algebra.Certain(pattern)
	if _, isSlice := pattern.(*algebra.Slice); !isSlice && len(certain) > 0 && g.oneIn(2) {
		request.KeyVars = []string{oneOf(g, certain...)}
		request.Keys = g.distinctKeys(s, request.KeyVars)
	}
	return request
}

// distinctKeys returns as many keys as the member takes at once.
func (g *generator) distinctKeys(s *suite, vars []string) (keys [][]rdf.Term) {
	for _, key := range g.keyRows(s, vars) {
		if len(keys) < max(s.Member.Traits().MaxKeys, 1) && !hasRow(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func describe(pattern algebra.Op) string {
	return sparql.Print(selecting(pattern, algebra.Possible(pattern)))
}

func selecting(pattern algebra.Op, vars []string) *algebra.Query {
	return &algebra.Query{Form: algebra.Select, Pattern: &algebra.Project{Input: pattern, Vars: vars}}
}
