package graphql

import (
	"context"

	wrapper "github.com/fedquery/fedquery/wrappers/graphql"
)

// Ping learns the schema, and asks for what every server has, since a known schema says nothing of the server's health.
func (m *Member) Ping(ctx context.Context) error {
	if _, err := m.knownView(ctx); err != nil {
		return err
	}
	_, err := m.server.post(ctx, wrapper.Query{Text: "{ __typename }"}, "__typename")
	return err
}
