package cache

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

const (
	// MaxBody is the size of the largest reply that is kept, after decompression.
	MaxBody = 32 << 20
	// maxRecording is how much memory the replies on their way into one Cache may take together.
	maxRecording = 128 << 20
	// revalidationTime is how long past its lifetime an entry with a validator is worth keeping.
	revalidationTime = 24 * time.Hour
)

// Store holds entries under keys of 64 hexadecimal digits. It may lose any of them, and is safe for concurrent use.
type Store interface {
	// Get returns nil for an entry that is absent, damaged or out of reach.
	Get(ctx context.Context, key string) *Entry
	// Put replaces an entry. It is of no use after the given time.
	Put(ctx context.Context, key string, entry *Entry, useful time.Duration) error
}

// Cache is the stores of one engine.
type Cache struct {
	// Stores are asked in order, and all are written to.
	Stores []Store
	// Unstated is the lifetime of a reply whose headers give none.
	Unstated time.Duration

	recording atomic.Int64
}

// Get returns the first entry that is usable, and copies it to the stores before its own. If there is none it returns
// one that is not, or nil.
func (c *Cache) Get(ctx context.Context, key string, rule Rule, usable func(*Entry) bool) (entry *Entry, ok bool) {
	for i, store := range c.Stores {
		found := store.Get(ctx, key)
		if found == nil {
			continue
		}
		if rule.Remaining(found) > 0 && usable(found) {
			_ = put(ctx, c.Stores[:i], key, found, rule) // It will be found here again.
			return found, true
		}
		if entry == nil || found.Received.After(entry.Received) {
			entry = found
		}
	}
	return entry, false
}

// Put writes an entry to every store.
func (c *Cache) Put(ctx context.Context, key string, entry *Entry, rule Rule) error {
	return put(ctx, c.Stores, key, entry, rule)
}

func put(ctx context.Context, stores []Store, key string, entry *Entry, rule Rule) (err error) {
	useful := max(rule.Remaining(entry), time.Second)
	if entry.Conditions() != nil {
		useful += revalidationTime
	}
	for _, store := range stores {
		err = errors.Join(err, store.Put(ctx, key, entry, useful))
	}
	return err
}

// Recording collects a reply as it is read. It gives up on one that is too large, or when too many are under way.
type Recording struct {
	cache   *Cache
	content []byte
}

// Record starts a recording. Release must follow.
func (c *Cache) Record() *Recording { return &Recording{cache: c} }

// Add appends the next bytes.
func (r *Recording) Add(data []byte) {
	if r.cache == nil {
		return
	}
	r.content = append(r.content, data...)
	if r.cache.recording.Add(int64(len(data))) > maxRecording || len(r.content) > MaxBody {
		r.Release()
	}
}

// Content returns all that was added, unless the recording has given up.
func (r *Recording) Content() (content []byte, ok bool) { return r.content, r.cache != nil }

// Release ends the recording. It may be called more than once.
func (r *Recording) Release() {
	if r.cache != nil {
		r.cache.recording.Add(-int64(len(r.content)))
	}
	*r = Recording{}
}
