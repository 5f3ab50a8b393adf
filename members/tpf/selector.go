package tpf

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/internal/langtag"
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
	// spelledKeys are the keys as they are sent: once for each spelling of a language tag.
	keys, spelledKeys [][]rdf.Term
	// tag, if set, is how the language tag of the object is spelled.
	tag string
}

// selectorsOf returns the fragments that answer a request, with up to tableSize keys in each table. What cannot match
// gets none.
func selectorsOf(ctx context.Context, request members.Request, tableSize int) (selectors []*selector) {
	pattern := request.Pattern.(*algebra.BGP).Patterns[0].Terms()
	keys := request.Keys
	if len(request.KeyVars) == 0 {
		keys = [][]rdf.Term{nil}
	}
	withKey := func(key []rdf.Term) *selector {
		single := &selector{pattern: pattern, asked: pattern}
		for i, term := range pattern {
			if column := slices.Index(request.KeyVars, term.Value()); term.IsVariable() && column >= 0 {
				single.asked[i] = key[column]
			}
		}
		return single
	}
	var inTables [][]rdf.Term
	for _, key := range keys {
		single := withKey(key)
		switch {
		case !canMatch(single.asked):
		case tableSize > 0 && !slices.ContainsFunc(key, unfitForTable):
			inTables = append(inTables, key)
		default:
			selectors = append(selectors, single)
		}
	}
	var tables []*selector
	for keys := range slices.Chunk(inTables, max(tableSize, 1)) {
		table := withKey(keys[0])
		if len(keys) > 1 {
			table.asked, table.keyVars, table.keys, table.spelledKeys = pattern, request.KeyVars, keys, spelled(ctx, keys)
		}
		tables = append(tables, table)
	}
	// Tables come first, so that a refusal of their size comes before any row.
	return append(tables, selectors...)
}

// spellings returns the selector once for each way in which the server may spell the language tag of its object.
func (s *selector) spellings(ctx context.Context) []*selector {
	if s.asked[2].Language() == "" || explicit(s.asked[2], "", false) == "" {
		return []*selector{s}
	}
	var all []*selector
	for _, tag := range langtag.Spellings(ctx, s.asked[2].Language()) {
		one := *s
		one.tag, all = tag, append(all, &one)
	}
	return all
}

// spelled returns keys with a further row for each other spelling of a language tag. Only an object can have one.
func spelled(ctx context.Context, keys [][]rdf.Term) [][]rdf.Term {
	rows := slices.Clone(keys)
	for _, key := range keys {
		column := slices.IndexFunc(key, func(t rdf.Term) bool { return t.Language() != "" })
		if column < 0 {
			continue
		}
		for _, tag := range langtag.Spellings(ctx, key[column].Language())[1:] {
			twin := slices.Clone(key)
			twin[column], rows = sparql.WithTag(key[column], tag), append(rows, twin)
		}
	}
	return rows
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
			row[i] = rdf.Term{}
			if s.position(name) >= 0 {
				row[i] = found[s.position(name)]
			}
		}
		return out.Row(row)
	}
}
