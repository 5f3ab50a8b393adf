package stats

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
)

const (
	// FailureLifetime is how long a probe that failed is not tried again.
	FailureLifetime = 30 * time.Second
	maxRemembered   = 50_000
)

// Cache holds what probes and earlier queries have shown, for all queries of an engine.
// The zero Cache is ready to use.
type Cache struct {
	start   sync.Once
	entries *otter.Cache[string, entry]
	probes  singleflight.Group
	// stored is nil unless estimates are kept between runs.
	stored *storedEstimates
}

// entry is the outcome of a probe. Its value is nil if that failed.
type entry struct {
	value   any
	expires time.Time
}

func (c *Cache) store() *otter.Cache[string, entry] {
	c.start.Do(func() {
		c.entries = otter.Must(&otter.Options[string, entry]{
			MaximumSize: maxRemembered,
			Executor:    func(work func()) { work() }, // so that nothing runs in the background
		})
	})
	return c.entries
}

func (c *Cache) find(key string) (entry, bool) {
	found, ok := c.store().GetIfPresent(key)
	if !ok && c.stored != nil && strings.HasPrefix(key, estimateTopic) {
		return c.stored.recall(key)
	}
	return found, ok && time.Now().Before(found.expires)
}

// Put remembers a value.
func (c *Cache) Put(key string, lifetime time.Duration, value any) {
	c.store().Set(key, entry{value, time.Now().Add(lifetime)})
	if estimate, ok := value.(members.Estimate); ok && c.stored != nil {
		c.stored.add(key, estimate)
	}
}

// Peek returns a remembered value, without waiting.
func Peek[T any](c *Cache, key string) (value T, known bool) {
	if found, ok := c.find(key); ok {
		value, known = found.value.(T)
	}
	return value, known
}

// Get returns the remembered value, or probes for it. Callers share a probe that is under way. A failure means
// "unknown".
func Get[T any](ctx context.Context, c *Cache, key string, lifetime time.Duration, probe func() (T, error)) (value T, known bool) {
	for ctx.Err() == nil {
		if found, ok := c.find(key); ok {
			value, known = found.value.(T)
			break
		}
		// If the query that runs the probe is cancelled, nothing is stored, and the next round probes again.
		done := c.probes.DoChan(key, func() (any, error) {
			var result T
			err := panics.Call(func() (err error) {
				result, err = probe()
				return err
			})
			if err == nil {
				c.Put(key, lifetime, result)
			} else if ctx.Err() == nil {
				c.Put(key, FailureLifetime, nil)
			}
			return result, err
		})
		select {
		case outcome := <-done:
			if outcome.Err == nil {
				return outcome.Val.(T), true
			}
			if !outcome.Shared {
				return value, false
			}
		case <-ctx.Done():
		}
	}
	return value, known
}
