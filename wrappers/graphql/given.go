package graphql

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

// This file finds the values that a pattern, its keys and its filters have for the inputs of an entry.

// given is an input with the source of its value.
type given struct {
	input
	// term is a constant or a variable of the pattern. isObject says that it is the object whose key is wanted.
	term     rdf.Term
	isObject bool
	// texts, unless nil, are the values that a filter has for the variable.
	texts []string
}

// maxFilterValues bounds the calls that the values of filters make.
const maxFilterValues = 1000

// givenTo returns the values for an entry's inputs, or false if a required one has none.
func (p *Plan) givenTo(e *entry) (all []given, ok bool) {
	calls := 1
	for _, in := range e.inputs {
		g, found := p.valueFor(in, p.root, in.via)
		if !found && in.required {
			return nil, false
		}
		same := slices.IndexFunc(all, func(other given) bool {
			return other.field == in.field && slices.Equal(other.via, in.via) &&
				strings.TrimSuffix(other.comparison, "=") == strings.TrimSuffix(in.comparison, "=")
		})
		switch {
		case !found:
		case in.required || same < 0 && calls*len(g.texts) <= maxFilterValues:
			all, calls = append(all, g), calls*max(len(g.texts), 1)
		case same >= 0 && in.maxValues > 0 && !all[same].required && !all[same].isNamesake() &&
			(p.isKey(g.term) || len(g.texts) > 1):
			all[same] = g // A list takes many values in one call.
		}
	}
	return all, true
}

// valueFor follows links down from a node of the pattern.
func (p *Plan) valueFor(in input, n *node, via []*field) (given, bool) {
	if len(via) == 0 && in.comparison == "" && in.field == in.field.owner.key && p.isKnown(n.term) {
		return given{input: in, term: n.term, isObject: true}, true
	}
	var bounded given
	for _, e := range n.star {
		switch {
		case len(via) > 0 && slices.Contains(via[0].predicates, e.Predicate):
			if g, found := p.valueFor(in, e.child, via[1:]); found {
				return g, true
			}
		case len(via) > 0 || !in.isReadBy(e.Predicate):
		case in.comparison == "" && p.isKnown(e.Object):
			return given{input: in, term: e.Object}, true
		case bounded.texts == nil && e.Object.IsVariable():
			bounded = given{input: in, term: e.Object, texts: p.boundsFor(in, e.Object)}
		}
	}
	return bounded, bounded.texts != nil
}

// isReadBy reports whether a predicate is that of the input's field, in any type that its last link can lead to.
func (in input) isReadBy(predicate rdf.Term) bool {
	if len(in.via) == 0 {
		return slices.Contains(in.field.predicates, predicate)
	}
	return slices.ContainsFunc(in.via[len(in.via)-1].targets, func(t *objectType) bool {
		f := t.field(in.field.name)
		return f != nil && slices.Contains(f.predicates, predicate)
	})
}

// boundsFor returns the values with which an input keeps all that passes the filters on a variable, or nil.
func (p *Plan) boundsFor(in input, variable rdf.Term) []string {
	for _, condition := range p.conditions {
		comparison, terms, ok := expr.BoundOf(condition, variable)
		// >= keeps what > does, but not the other way round.
		if !ok || len(terms) == 0 || comparison != in.comparison && comparison+"=" != in.comparison &&
			(comparison != "=" || in.comparison != "") {
			continue
		}
		var texts []string
		for _, term := range terms {
			text, comparable := p.view.comparedAs(term, in.field)
			if _, sendable := p.view.argumentValue(in, text); comparable && sendable {
				texts = append(texts, text)
			}
		}
		if len(texts) == len(terms) {
			return texts
		}
	}
	return nil
}

// callsFor returns the calls of a route's entry for a key: none if no object can have the key's values.
func (p *Plan) callsFor(route route, key []rdf.Term) []*call {
	calls := []*call{{field: route.entry.field}}
	for _, g := range route.given {
		texts := g.texts
		if texts == nil {
			term := p.valueOf(g.term, key)
			text, possible := term.Value(), term.Datatype() == p.view.datatype(g.field)
			if g.isObject {
				var of *objectType
				// An object with a null key cannot be named, but may be the one that is linked to.
				if of, text, possible = p.view.identify(term); of != nil && !possible && g.via != nil && !g.required {
					continue
				}
			}
			if possible {
				texts = []string{text}
			}
		}
		var longer []*call
		for _, text := range texts {
			value, ok := p.view.argumentValue(g.input, text)
			for i := 0; ok && i < len(calls); i++ {
				arguments := append(slices.Clip(calls[i].arguments), argument{g.input, value, text})
				longer = append(longer, &call{field: route.entry.field, arguments: arguments})
			}
		}
		calls = longer
	}
	return calls
}

// batched merges the calls that differ only in the value of an input that takes a list.
func batched(calls []*call, inputs []given) []*call {
	for _, in := range inputs {
		if in.maxValues == 0 {
			continue
		}
		var merged []*call
		open, seen := map[string]*argument{}, map[string]bool{}
		for _, c := range calls {
			at := slices.IndexFunc(c.arguments, func(a argument) bool { return a.Name == in.Name })
			if seen[c.name()] {
				continue
			}
			if seen[c.name()] = true; at < 0 {
				merged = append(merged, c)
				continue
			}
			rest := (&call{field: c.field, arguments: slices.Delete(slices.Clone(c.arguments), at, at+1)}).name()
			if list := open[rest]; list != nil && len(list.value.([]any)) < in.maxValues {
				list.value = append(list.value.([]any), c.arguments[at].value.([]any)...)
				list.text += "\x00" + c.arguments[at].text
				continue
			}
			own := &call{field: c.field, arguments: slices.Clone(c.arguments)}
			own.arguments[at].value = slices.Clone(own.arguments[at].value.([]any))
			merged, open[rest] = append(merged, own), &own.arguments[at]
		}
		calls = merged
	}
	return calls
}
