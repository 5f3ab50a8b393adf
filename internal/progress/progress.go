package progress

import (
	"context"
	"fmt"
	"sync/atomic"
)

// Downloads counts files and bytes. It is safe for concurrent use, and its zero value is ready.
type Downloads struct {
	Wanted, Done, Bytes atomic.Int64
}

type contextKey struct{}

// With returns a context whose downloads count in d.
func With(ctx context.Context, d *Downloads) context.Context {
	return context.WithValue(ctx, contextKey{}, d)
}

// From returns the context's Downloads, or some that nobody looks at.
func From(ctx context.Context) *Downloads {
	if d, ok := ctx.Value(contextKey{}).(*Downloads); ok {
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
