package members

import (
	"context"

	"github.com/fedquery/fedquery/internal/journal"
)

// Warn adds a warning to the result of the query that ctx belongs to. Equal warnings are listed once.
func Warn(ctx context.Context, message string) { journal.From(ctx).Warn("%s", message) }

// WarnPartial is Warn for a member that has left solutions out, or may have. It makes the query's answer partial.
func WarnPartial(ctx context.Context, message string) { journal.From(ctx).WarnPartial("%s", message) }
