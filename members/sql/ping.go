package sql

import "context"

// Ping checks that the mapping fits the database, and that the database still answers. It reads no row, since even
// the first triple of a view with no key needs all of that view to be sorted.
func (m *Member) Ping(ctx context.Context) error {
	if err := m.Learn(ctx); err != nil {
		return err
	}
	_, err := m.database.fetch(ctx, statement{text: "SELECT 1"})
	return err
}
