package rml

import (
	"errors"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// Relation is a logical source in a database. It has either a Table or a Query.
type Relation struct {
	// Table is a name as SQL writes it, perhaps with a schema and with quotes.
	Table string
	Query string
	// R2RML is set for an rr:logicalTable, whose references are SQL identifiers. RML's are plain names.
	R2RML bool
}

// MediaType implements sources.Format.
func (Relation) MediaType() string { return "application/sql" }

// Compile implements sources.Format. Only the database can tell whether a column exists.
func (Relation) Compile(name string) (sources.Path, error) { return name, nil }

// Read implements sources.Format.
func (Relation) Read(sources.Document, []sources.Scan) error {
	return errors.New("the mapping reads a database, which needs a member with fq:SQLProtocol")
}

// Relational counts the triples maps that read a database, and the others.
func (m *Mapping) Relational() (relational, others int) {
	for _, triples := range m.maps {
		if _, ok := triples.source.document.format.(Relation); ok {
			relational++
		}
	}
	return relational, len(m.maps) - relational
}

func formulationOf(logical resource.Node) string {
	return localName(logical.Optional(named("referenceFormulation")...).Term.Value())
}

func isRelational(logical resource.Node) bool {
	return logical.Has(named("tableName", "sqlQuery", "query")...) || strings.HasPrefix(formulationOf(logical), "SQL")
}

// logicalTable is [parser.logicalSource] for a database. The member says where that is, so rml:source is not read.
func (p *parser) logicalTable(node resource.Node, r2rml bool) *logicalSource {
	if !checkRML(node, "tableName", "sqlQuery", "query", "sqlVersion", "source", "referenceFormulation", "iterator",
		"null") {
		return nil
	}
	table, query := node.Optional(named("tableName")...), node.Optional(named("sqlQuery", "query")...)
	switch iterator := node.Optional(named("iterator")...); {
	case table.Exists() || query.Exists():
	case formulationOf(node) == "SQL2008Query":
		query = iterator
	default:
		table = iterator
	}
	relation := Relation{
		Table: strings.TrimSpace(table.Text()),
		Query: strings.TrimRight(strings.TrimSpace(query.Text()), "; \t\r\n"),
		R2RML: r2rml,
	}
	if (relation.Table == "") == (relation.Query == "") {
		node.Problemf("a logical table needs exactly one of rr:tableName and rr:sqlQuery")
		return nil
	}
	all := sourceSettings(node, node.Optional(named("source")...))
	source := &logicalSource{nulls: nullsOf(all), position: node.Position}
	source.document = &document{Source: Source{Position: node.Position}, format: relation}
	all.warnUnread(relation, resource.Node{})
	for _, known := range p.sources {
		if other, ok := known.document.format.(Relation); ok && other == relation &&
			slices.Equal(known.nulls, source.nulls) {
			return known
		}
	}
	p.sources = append(p.sources, source)
	return source
}
