package bolt

import (
	"context"

	"github.com/fedquery/fedquery/internal/outline"
)

// Outline returns the labels and predicates of the view, or nil if the user may not list the database's names.
func (m *Member) Outline(ctx context.Context) (*outline.Outline, error) {
	schema, err := m.schema(ctx)
	if schema == nil {
		return nil, err
	}
	return m.mapping.Outline(schema), nil
}
