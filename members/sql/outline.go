package sql

import (
	"cmp"
	"context"

	"github.com/fedquery/fedquery/internal/outline"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// Outline returns the kinds of triple in the view, with the types of columns and the sizes of tables.
func (m *Member) Outline(ctx context.Context) (*outline.Outline, error) {
	s, err := m.learnt(ctx)
	if err != nil {
		return nil, err
	}
	return rml.Outline(s.rules, s), nil
}

// Rows implements rml.Statistics.
func (s *schema) Rows(source *rml.LogicalSource) int64 {
	if relation := source.Format.(rml.Relation); relation.Query == "" {
		return s.sources[relation].rows
	}
	return 0
}

// Datatype implements rml.Statistics.
func (s *schema) Datatype(source *rml.LogicalSource, reference string) string {
	index, err := s.Column(source, reference)
	if err != nil {
		return ""
	}
	column := s.sources[source.Format.(rml.Relation)].columns[index]
	return cmp.Or(column.Datatype, column.Type.Datatype())
}
