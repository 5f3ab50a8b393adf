package graphql

import (
	"context"

	"github.com/fedquery/fedquery/internal/outline"
)

// Outline returns the kinds of triple that the schema allows.
func (m *Member) Outline(ctx context.Context) (*outline.Outline, error) {
	view, err := m.knownView(ctx)
	if err != nil {
		return nil, err
	}
	return view.Outline(), nil
}
