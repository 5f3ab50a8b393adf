package journal

import (
	"context"
	"fmt"
	"sync/atomic"
)

// Downloads counts the files and bytes that members fetch, for a command to show. Unlike a Journal it may span
// several queries. It is safe for concurrent use, and its zero value is ready.
type Downloads struct {
	Wanted, Done, Bytes atomic.Int64
}

type downloadsKey struct{}

// WithDownloads returns a context whose downloads count in d.
func WithDownloads(ctx context.Context, d *Downloads) context.Context {
	return context.WithValue(ctx, downloadsKey{}, d)
}

// DownloadsOf returns the context's Downloads, or some that nobody looks at.
func DownloadsOf(ctx context.Context) *Downloads {
	if d, ok := ctx.Value(downloadsKey{}).(*Downloads); ok {
		return d
	}
	return &Downloads{}
}

// Write counts bytes.
func (d *Downloads) Write(p []byte) (int, error) {
	d.Bytes.Add(int64(len(p)))
	return len(p), nil
}

// String describes the downloads that are under way, and is "" if there are none.
func (d *Downloads) String() string {
	done, wanted := d.Done.Load(), d.Wanted.Load()
	if done >= wanted {
		return ""
	}
	return fmt.Sprintf("downloading file %d of %d, %.1f MB so far", done+1, wanted, float64(d.Bytes.Load())/1e6)
}
