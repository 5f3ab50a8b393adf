package sparql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	language "github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// style is the way in which a column of keys is sent.
type style byte

const (
	// asTerm is a column of a VALUES block.
	asTerm style = iota
	// asText is a column of strings that a FILTER compares with STR() of the variable. No index helps with that.
	asText
	// asTagged is asTerm for language-tagged strings, kept apart from keys that need a row number.
	asTagged
	// asFilter is a single key that a FILTER compares with the variable, with no VALUES block at all.
	asFilter
)

// batch is the keys of a request that fit in one query, because they have the same style in each column.
type batch struct {
	request members.Request
	styles  []style
	keys    [][]rdf.Term
	// spell returns the forms in which a term is sent.
	spell func(rdf.Term) []rdf.Term
}

// batchesOf drops the keys that cannot match and groups the rest. Nearly always there is one group.
func batchesOf(request members.Request) ([]*batch, error) {
	if len(request.KeyVars) == 0 {
		return []*batch{{request: request}}, nil
	}
	resources := resourceVars(request.Pattern)
	hasValues := slices.ContainsFunc(request.Keys, func(key []rdf.Term) bool { return slices.ContainsFunc(key, isValue) })
	var batches []*batch
	styles := make([]style, len(request.KeyVars))
keys:
	for _, key := range request.Keys {
		for i, term := range key {
			if hasBlank(term) || !term.IsIRI() && resources.Has(request.KeyVars[i]) {
				continue keys
			}
		}
		for i, term := range key {
			switch printable := language.Printable(term); {
			case !printable && (term.IsTriple() || !utf8.ValidString(term.Value())):
				return nil, fmt.Errorf("the value %.200s of ?%s cannot be written in a query", term, request.KeyVars[i])
			// Virtuoso finds no language-tagged string that stands in a VALUES block of several columns.
			case !printable, term.Language() != "" && len(key) > 1:
				styles[i] = asText
			case term.Language() != "" && hasValues:
				styles[i] = asTagged
			default:
				styles[i] = asTerm
			}
		}
		at := slices.IndexFunc(batches, func(b *batch) bool { return slices.Equal(b.styles, styles) })
		if at < 0 {
			at, batches = len(batches), append(batches, &batch{request: request, styles: slices.Clone(styles)})
		}
		batches[at].keys = append(batches[at].keys, key)
	}
	return batches, nil
}

func hasBlank(term rdf.Term) bool {
	if term.IsTriple() {
		parts := term.Triple().Terms()
		return slices.ContainsFunc(parts[:], hasBlank)
	}
	return term.IsBlank()
}

// isValue reports whether a store may match a term by its value, and spell it another way.
func isValue(term rdf.Term) bool {
	return term.IsTriple() || term.IsLiteral() && term.Language() == "" && term.Datatype() != rdf.XSDString
}

// numbered reports whether solutions find their key by a row number, because their terms may not show it.
func (b *batch) numbered() bool {
	return slices.Contains(b.styles, asText) ||
		slices.ContainsFunc(b.keys, func(key []rdf.Term) bool { return slices.ContainsFunc(key, isValue) })
}

func (b *batch) halves() [2]*batch {
	middle := len(b.keys) / 2
	return [2]*batch{
		{b.request, slices.Clone(b.styles), b.keys[:middle], b.spell},
		{b.request, slices.Clone(b.styles), b.keys[middle:], b.spell},
	}
}

// spellOutValues turns the typed literals of a single key to asText, and reports whether there were any.
// Virtuoso refuses a query with a literal such as "n/a"^^xsd:integer.
func (b *batch) spellOutValues() (changed bool) {
	if len(b.keys) != 1 {
		return false
	}
	for i, term := range b.keys[0] {
		if isValue(term) && !term.IsTriple() && b.styles[i] != asText {
			b.styles[i], changed = asText, true
		}
	}
	return changed
}

// query returns the batch's query and the columns to read: the request's, then the row number if there is one.
func (b *batch) query() (*algebra.Query, []string) {
	pattern, columns := b.request.Pattern, algebra.Vars(b.request.Vars)
	if slices.Contains(b.styles, asFilter) {
		pattern = filterByKey(pattern, b.request.KeyVars, b.keys[0])
	} else if len(b.styles) > 0 {
		names := namesBeside(pattern, columns...)
		table := &algebra.Values{Vars: slices.Clone(b.request.KeyVars), Rows: b.keys}
		keys := keyTable{keyVars: b.request.KeyVars}
		for i, name := range b.request.KeyVars {
			if b.styles[i] == asText {
				table.Vars[i] = names.fresh("text" + strconv.Itoa(i))
				sameText := algebra.Apply("=", algebra.Apply("STR", algebra.Var(name)), algebra.Var(table.Vars[i]))
				keys.conditions = append(keys.conditions, sameText)
			}
		}
		if b.numbered() {
			number := names.fresh("key")
			table.Vars, table.Rows, columns = append(table.Vars, number), b.numberedRows(), columns.With(number)
		}
		keys.table = withSpellings(table, func(i int) bool { return i < len(b.styles) && b.styles[i] != asText }, b.spell)
		pattern = keys.join(pattern)
	}
	return &algebra.Query{Pattern: selecting(pattern, columns), Dataset: b.request.Dataset}, columns
}

// withSpellings returns a table with the terms of the chosen columns in every spelling.
func withSpellings(table *algebra.Values, chosen func(column int) bool, spell func(rdf.Term) []rdf.Term) algebra.Op {
	rows := slices.Clone(table.Rows)
	for column := range table.Vars {
		if !chosen(column) {
			continue
		}
		for _, row := range rows {
			if !row[column].IsLiteral() {
				continue
			}
			// The first spelling is the term's own.
			for _, spelling := range spell(row[column])[1:] {
				twin := slices.Clone(row)
				twin[column], rows = spelling, append(rows, twin)
			}
		}
	}
	if len(rows) == len(table.Rows) {
		return table
	}
	return distinctRows(&algebra.Values{Vars: table.Vars, Rows: rows})
}

// distinctRows makes one row of several spellings again, in a store to which they are the same term.
func distinctRows(table *algebra.Values) algebra.Op {
	return &algebra.Distinct{Input: &algebra.Project{Input: table, Vars: table.Vars}}
}

// keyAsFilter turns a single key to asFilter, and reports whether that was possible and new.
func (b *batch) keyAsFilter() bool {
	if len(b.keys) != 1 || b.numbered() || b.styles[0] == asFilter {
		return false
	}
	b.styles = slices.Repeat([]style{asFilter}, len(b.styles))
	return true
}

func (b *batch) numberedRows() [][]rdf.Term {
	rows := make([][]rdf.Term, 0, len(b.keys)+1)
	for number, key := range b.keys {
		row := append(slices.Clip(key), integerTerm(number))
		for i, term := range key {
			if b.styles[i] == asText {
				row[i] = rdf.String(term.Value())
			}
		}
		rows = append(rows, row)
	}
	// Virtuoso substitutes a table of one row into the pattern. It then reports the key in place of the term that
	// matched, and 5.0 would pass for 5. A second row, which matches nothing, prevents that.
	if len(rows) == 1 && slices.ContainsFunc(rows[0][:len(b.styles)], isValue) {
		filler := slices.Repeat([]rdf.Term{rdf.IRI("urn:fedquery:nothing")}, len(b.styles))
		rows = append(rows, append(filler, integerTerm(1)))
	}
	return rows
}

// correlate returns a function that passes the rows of the batch's query to out, each with its key as it was given.
// It drops rows that the store matched more loosely than a join does.
func (b *batch) correlate(out members.Sink) func([]rdf.Term) error {
	if len(b.styles) == 0 {
		return out.Row
	}
	width := len(b.request.Vars)
	places := keyPlaces(b.request)
	hasKey := matchesKey(b.keys, places)
	//nolint:unparam // The other way to keep a row can fail.
	keep := func(row []rdf.Term) (bool, error) { return hasKey(row), nil }
	if b.numbered() {
		keep = b.byNumber(places)
	}
	return func(row []rdf.Term) error {
		for i, place := range places {
			if row[place].IsZero() {
				return fmt.Errorf("a solution in the reply leaves ?%s unbound, which the query binds", b.request.KeyVars[i])
			}
		}
		if ok, err := keep(row); !ok {
			return err
		}
		return out.Row(row[:width])
	}
}

// keyPlaces returns the column of each key variable.
func keyPlaces(request members.Request) []int {
	places := make([]int, len(request.KeyVars))
	for i, name := range request.KeyVars {
		places[i] = slices.Index(request.Vars, name)
	}
	return places
}

// matchesKey returns a test for whether a row has the very terms of one of the keys.
func matchesKey(keys [][]rdf.Term, places []int) func(row []rdf.Term) bool {
	byFirst := make(map[rdf.Term][][]rdf.Term, len(keys))
	for _, key := range keys {
		byFirst[key[0]] = append(byFirst[key[0]], key)
	}
	return func(row []rdf.Term) bool {
		return slices.ContainsFunc(byFirst[row[places[0]]], func(key []rdf.Term) bool {
			return slices.EqualFunc(key, places, func(term rdf.Term, place int) bool { return row[place] == term })
		})
	}
}

func (b *batch) byNumber(places []int) func([]rdf.Term) (bool, error) {
	return func(row []rdf.Term) (bool, error) {
		number, err := strconv.Atoi(row[len(row)-1].Value())
		if err != nil || number < 0 || number > len(b.keys) {
			return false, fmt.Errorf("a solution in the reply has %.40s for the number of its key", row[len(row)-1])
		}
		if number == len(b.keys) {
			return false, nil // the filler
		}
		for i, given := range b.keys[number] {
			if found := row[places[i]]; found != given && (!isValue(given) || family(found) != family(given)) {
				return false, nil
			}
			row[places[i]] = given
		}
		return true, nil
	}
}

// family names the types among which a store's respelling is trusted: xsd:int stands for xsd:integer, but
// xsd:decimal does not.
func family(term rdf.Term) string {
	if term.IsTriple() {
		return "triple"
	}
	if name, ok := strings.CutPrefix(term.Datatype(), rdf.XSDNamespace); ok && xsd.KindOf(name) == xsd.Integer {
		return rdf.XSDInteger
	}
	return term.Datatype()
}
