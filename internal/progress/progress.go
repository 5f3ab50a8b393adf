package progress

import (
	"context"

	"github.com/fedquery/fedquery/internal/journal"
)

// Downloads is [journal.Downloads].
type Downloads = journal.Downloads

// From is [journal.DownloadsOf].
func From(ctx context.Context) *Downloads { return journal.DownloadsOf(ctx) }
