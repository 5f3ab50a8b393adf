package tpf

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// selector picks one fragment: a triple pattern and, for brTPF, a table of keys.
type selector struct {
	// pattern is the request's own. asked has a single key's terms in place of their variables.
	pattern, asked [3]rdf.Term
	keyVars        []string
	keys           [][]rdf.Term
}

// selectorsOf returns the fragments that answer a request. What cannot match gets none.
func selectorsOf(request members.Request, takesBindings bool) (selectors []*selector) {
	pattern := request.Pattern.(*algebra.BGP).Patterns[0].Terms()
	keys := request.Keys
	if len(request.KeyVars) == 0 {
		keys = [][]rdf.Term{nil}
	}
	table := &selector{pattern: pattern, asked: pattern, keyVars: request.KeyVars}
	var inTable *selector
	for _, key := range keys {
		single := &selector{pattern: pattern, asked: pattern}
		for i, term := range pattern {
			if column := slices.Index(request.KeyVars, term.Value()); term.IsVariable() && column >= 0 {
				single.asked[i] = key[column]
			}
		}
		switch {
		case !canMatch(single.asked):
		case takesBindings && !slices.ContainsFunc(key, unfitForTable):
			table.keys, inTable = append(table.keys, key), single
		default:
			selectors = append(selectors, single)
		}
	}
	// The table comes first, so that its refusal comes before any row.
	switch len(table.keys) {
	case 0:
		return selectors
	case 1:
		return slices.Insert(selectors, 0, inTable)
	}
	return slices.Insert(selectors, 0, table)
}

func canMatch(pattern [3]rdf.Term) bool {
	isName := func(t rdf.Term) bool { return t.IsIRI() || t.IsVariable() }
	return isName(pattern[0]) && isName(pattern[1]) && !pattern[2].IsBlank()
}

// unfitForTable reports whether a VALUES block of SPARQL 1.1 cannot hold the term.
func unfitForTable(t rdf.Term) bool {
	return !sparql.Printable(t) || t.IsTriple() || t.Direction() != ""
}

// position returns the first place of a variable in the pattern, or -1.
func (s *selector) position(name string) int { return slices.Index(s.pattern[:], rdf.Variable(name)) }

// solutions returns a function that sends a triple's solution to out, if it has one.
// A server may send more than was asked for, and none compares the places of a repeated variable.
func (s *selector) solutions(vars []string, out members.Sink) func(rdf.Triple) error {
	keyOf := func(value func(column int) rdf.Term) (key [3]rdf.Term) {
		for column := range s.keyVars {
			key[column] = value(column)
		}
		return key
	}
	wanted := make(map[[3]rdf.Term]bool, len(s.keys))
	for _, key := range s.keys {
		wanted[keyOf(func(column int) rdf.Term { return key[column] })] = true
	}
	row := make([]rdf.Term, len(vars))
	return func(triple rdf.Triple) error {
		found := triple.Terms()
		for i, term := range s.asked {
			if term.IsVariable() {
				term = found[s.position(term.Value())]
			}
			if found[i] != term {
				return nil
			}
		}
		if len(s.keys) > 0 && !wanted[keyOf(func(column int) rdf.Term { return found[s.position(s.keyVars[column])] })] {
			return nil
		}
		for i, name := range vars {
			if row[i] = (rdf.Term{}); s.position(name) >= 0 {
				row[i] = found[s.position(name)]
			}
		}
		return out.Row(row)
	}
}
