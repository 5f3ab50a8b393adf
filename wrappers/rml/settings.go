package rml

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

const (
	fqDateFormat    = vocab.FQ + "dateFormat"
	csvwDecimalChar = vocab.CSVW + "decimalChar"
	csvwGroupChar   = vocab.CSVW + "groupChar"
	csvwDialect     = vocab.CSVW + "dialect"
)

// settings are the nodes that may say how to read data, the most particular first.
// They remember which properties were asked for, so that no other is ignored in silence.
type settings struct {
	nodes []resource.Node
	read  []string
}

// sourceSettings are those of a logical source, its source, and their CSVW dialects.
func sourceSettings(logical, origin resource.Node) *settings {
	dialects := []resource.Node{logical.Optional(csvwDialect), origin.Optional(csvwDialect)}
	for _, dialect := range dialects {
		checkRML(dialect, "null", "encoding", "compression")
		if dialect.Exists() && !dialect.Term.IsBlank() && len(dialect.Predicates()) == 0 {
			dialect.Warnf("the dialect %s is not described here, and is ignored", dialect.Name())
		}
	}
	return &settings{nodes: []resource.Node{logical, dialects[0], origin, dialects[1]}}
}

func (s *settings) has(predicate string) bool {
	return slices.ContainsFunc(s.nodes, func(node resource.Node) bool { return node.Has(predicate) })
}

// first returns the value that holds, or the zero Node. Several predicates are spellings of one.
func (s *settings) first(predicates ...string) (first resource.Node) {
	s.read = append(s.read, predicates...)
	for _, node := range s.nodes {
		if value := node.Optional(predicates...); !first.Exists() {
			first = value
		}
	}
	return first
}

func (s *settings) all(predicates ...string) (values []resource.Node) {
	s.read = append(s.read, predicates...)
	for _, node := range s.nodes {
		values = append(values, node.All(predicates...)...)
	}
	return values
}

// warnUnread names what a logical source declares to no effect.
func (s *settings) warnUnread(format sources.Format, iterator resource.Node) {
	for i, node := range s.nodes {
		read := slices.Clone(s.read)
		if isDialect := i%2 == 1; !isDialect {
			read = append(read, csvwDialect)
		}
		if isSource := i == 2; isSource {
			read = append(read, vocab.CSVW+"url")
		}
		warnOfSettings(node, read)
	}
	// Mapping generators give tables the iterator "$".
	if text := strings.TrimSpace(iterator.Text()); isTable(format) && text != "" && text != "$" {
		iterator.Warnf("rml:iterator is ignored for a table, whose every row is an iteration")
	}
}

func isTable(format sources.Format) bool {
	switch format.(type) {
	case sources.CSV, sources.XLSX, sources.Parquet:
		return true
	}
	return false
}

// warnOfSettings names a node's CSVW properties and fq: settings of mappings that are not read.
func warnOfSettings(node resource.Node, read []string) {
	own := []string{vocab.FQSheet, vocab.FQDelimiter, vocab.FQHeaderRow, fqDateFormat}
	for _, predicate := range node.Predicates() {
		isSetting := strings.HasPrefix(predicate, vocab.CSVW) || slices.Contains(own, predicate)
		if !isSetting || slices.Contains(read, predicate) {
			continue
		}
		hint := ""
		if nearest := diag.Nearest(predicate, read); diag.Resembles(lastName(predicate), lastName(nearest)) {
			hint = "; the nearest that has is " + node.Short(nearest)
		}
		node.All(predicate)[0].Warnf("%s has no effect here and is ignored%s", node.Short(predicate), hint)
	}
}

func lastName(iri string) string { return iri[strings.LastIndexAny(iri, "/#")+1:] }

func nullsOf(all *settings) (nulls []string) {
	for _, null := range all.all(append(named("null"), vocab.CSVW+"null")...) {
		nulls = append(nulls, null.Text())
	}
	slices.Sort(nulls)
	return nulls
}
