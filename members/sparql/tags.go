package sparql

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/internal/langtag"
	"github.com/fedquery/fedquery/rdf"
	language "github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Some stores, such as Fuseki 4 and QLever, match language tags letter by letter. This file lets a tagged string in a
// pattern match in every spelling that the data is likely to have. A tag with one spelling, such as "en", costs nothing.

// tagSpellings returns a term once for each way in which the store may spell its language tag.
func (m *Member) tagSpellings(ctx context.Context, t rdf.Term) []rdf.Term {
	if t.Language() == "" || t.Direction() != "" || !language.Printable(t) {
		return []rdf.Term{t}
	}
	tags := langtag.Spellings(ctx, t.Language())
	// Virtuoso keeps all tags in lower case, and mishandles the subqueries that several spellings need.
	if len(tags) == 1 || m.dialect() == virtuoso {
		return []rdf.Term{t}
	}
	terms := make([]rdf.Term, len(tags))
	for i, tag := range tags {
		terms[i] = language.WithTag(t, tag)
	}
	return terms
}

// bindsRegionalTag reports whether VALUES or BIND gives a variable a string with a tag such as en-GB. That is left to
// the engine, which then sends the string as a key, in each spelling.
func bindsRegionalTag(pattern algebra.Op) bool {
	isRegional := func(t rdf.Term) bool { return t.Language() != "" && langtag.Conventional(t.Language()) != t.Language() }
	for op := range algebra.All(pattern) {
		switch op := op.(type) {
		case *algebra.Values:
			if slices.ContainsFunc(op.Rows, func(row []rdf.Term) bool { return slices.ContainsFunc(row, isRegional) }) {
				return true
			}
		case *algebra.Extend:
			if term, ok := op.Expr.(*algebra.Term); ok && isRegional(term.Term) {
				return true
			}
		}
	}
	return false
}

// tagSpeller rewrites a pattern for the spellings that spell gives.
type tagSpeller struct {
	spell func(rdf.Term) []rdf.Term
	// fresh returns a new variable.
	fresh func(stem string) string
}

func (s tagSpeller) varies(t rdf.Term) bool { return t.Language() != "" && len(s.spell(t)) > 1 }

func (s tagSpeller) pattern(op algebra.Op) algebra.Op {
	switch op := op.(type) {
	case *algebra.Service:
		if IsBuiltinService(op.Name.Value()) {
			return op // Its triple patterns are parameters.
		}
	case *algebra.BGP:
		return s.triples(op)
	case *algebra.PathPattern:
		return s.path(op)
	case *algebra.Join:
		return s.join(op)
	}
	return algebra.Rebuild(op, s.pattern, func(e algebra.Expr) algebra.Expr { return algebra.MapExpr(e, s.expr) })
}

// table returns a new variable, and a table that gives it each spelling of a term.
func (s tagSpeller) table(t rdf.Term) (rdf.Term, *algebra.Values) {
	table := &algebra.Values{Vars: []string{s.fresh("tagged")}}
	for _, spelling := range s.spell(t) {
		table.Rows = append(table.Rows, []rdf.Term{spelling})
	}
	return rdf.Variable(table.Vars[0]), table
}

// triples gives each triple pattern with such a string a subquery. Its DISTINCT is for the stores that ignore case,
// and so find the same triple under every spelling.
func (s tagSpeller) triples(bgp *algebra.BGP) algebra.Op {
	var subqueries []algebra.Op
	var conditions []algebra.Expr
	rest := &algebra.BGP{}
	for _, t := range bgp.Patterns {
		if !s.varies(t.Object) || isComputed(t.Predicate) {
			rest.Patterns = append(rest.Patterns, t)
			continue
		}
		vars := algebra.TripleVars(t)
		object, table := s.table(t.Object)
		t.Object = object
		matches := algebra.JoinOf(table, &algebra.BGP{Patterns: []rdf.Triple{t}})
		if len(vars) == 0 {
			conditions = append(conditions, &algebra.Exists{Pattern: matches})
		} else {
			subqueries = append(subqueries, &algebra.Distinct{Input: &algebra.Project{Input: matches, Vars: vars}})
		}
	}
	return algebra.FilterOf(algebra.JoinOf(append(subqueries, rest)...), conditions...)
}

func (s tagSpeller) path(path *algebra.PathPattern) algebra.Op {
	if !s.varies(path.Subject) && !s.varies(path.Object) {
		return path
	}
	rewritten := *path
	var parts []algebra.Op
	for _, end := range []*rdf.Term{&rewritten.Subject, &rewritten.Object} {
		if s.varies(*end) {
			variable, table := s.table(*end)
			*end, parts = variable, append(parts, distinctRows(table))
		}
	}
	return &algebra.Project{Input: algebra.JoinOf(append(parts, &rewritten)...), Vars: algebra.Possible(path)}
}

// join spells out the columns of a VALUES block that a triple pattern beside it has to match.
func (s tagSpeller) join(join *algebra.Join) algebra.Op {
	var matched algebra.Vars
	for _, input := range join.Inputs {
		if bgp, ok := input.(*algebra.BGP); ok {
			matched = matched.With(algebra.Possible(bgp)...)
		}
	}
	inputs := make([]algebra.Op, len(join.Inputs))
	for i, input := range join.Inputs {
		table, ok := input.(*algebra.Values)
		if !ok || !slices.ContainsFunc(table.Rows, func(row []rdf.Term) bool { return slices.ContainsFunc(row, s.varies) }) {
			inputs[i] = s.pattern(input)
			continue
		}
		// A number keeps apart the rows that were equal from the start.
		numbered := &algebra.Values{Vars: append(slices.Clip(table.Vars), s.fresh("row"))}
		for number, row := range table.Rows {
			numbered.Rows = append(numbered.Rows, append(slices.Clip(row), integerTerm(number)))
		}
		spelled := withSpellings(numbered, func(column int) bool { return matched.Has(numbered.Vars[column]) }, s.spell)
		inputs[i] = &algebra.Project{Input: spelled, Vars: table.Vars}
	}
	return algebra.JoinOf(inputs...)
}

// expr makes a comparison with a tagged string, or of a tag with a constant, ignore the case of the tag.
func (s tagSpeller) expr(e algebra.Expr) algebra.Expr {
	if exists, ok := e.(*algebra.Exists); ok {
		return &algebra.Exists{Pattern: s.pattern(exists.Pattern)}
	}
	call, ok := e.(*algebra.Call)
	if !ok || !slices.Contains([]string{"=", "!=", "SAMETERM", "IN", "NOT IN"}, call.Name) {
		return e
	}
	tested, others := call.Args[0], call.Args[1:]
	if _, isTerm := tested.(*algebra.Term); isTerm && variableOf(tested) == "" && len(others) == 1 {
		tested, others = others[0], call.Args[:1]
	}
	tag, isCall := tested.(*algebra.Call)
	isTag := isCall && tag.Name == "LANG"
	var alternatives, rest []algebra.Expr
	for _, other := range others {
		var t rdf.Term
		if term, ok := other.(*algebra.Term); ok {
			t = term.Term
		}
		switch {
		case s.varies(t):
			alternatives = append(alternatives, algebra.And(algebra.Apply("ISLITERAL", tested),
				equal(algebra.Apply("STR", tested), t.Value()),
				equal(algebra.Apply("LCASE", algebra.Apply("LANG", tested)), t.Language())))
		case isTag && isString(t) && s.isVaryingTag(t.Value()):
			alternatives = append(alternatives, equal(algebra.Apply("LCASE", tested), t.Value()))
		default:
			rest = append(rest, other)
		}
	}
	if len(alternatives) == 0 {
		return e
	}
	if len(rest) > 0 {
		alternatives = append(alternatives, algebra.Apply("IN", append([]algebra.Expr{tested}, rest...)...))
	}
	matches := alternatives[0]
	if len(alternatives) > 1 {
		matches = algebra.Apply("||", alternatives...)
	}
	if call.Name == "!=" || call.Name == "NOT IN" {
		return algebra.Apply("!", matches)
	}
	return matches
}

// isVaryingTag reports whether text is a tag as the engine's LANG gives it, which the store's may spell otherwise.
func (s tagSpeller) isVaryingTag(text string) bool {
	tagged := rdf.LangString("", text)
	return tagged.Language() == text && s.varies(tagged)
}
