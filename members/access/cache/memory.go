package cache

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"
)

type memory struct{ entries *otter.Cache[string, *Entry] }

// InMemory returns a store that holds about so many bytes, and drops the entries that are used least.
func InMemory(size int64) Store {
	return memory{otter.Must(&otter.Options[string, *Entry]{
		MaximumWeight: uint64(size),
		Weigher:       weigh,
		Executor:      func(work func()) { work() }, // so that nothing runs in the background
	})}
}

func weigh(_ string, entry *Entry) uint32 {
	const perEntry, perHeader, perPage = 512, 96, 160
	size := perEntry + cap(entry.Body) + len(entry.Redirected) + perPage*len(entry.Later)
	for name, values := range entry.Header {
		for _, value := range values {
			size += perHeader + len(name) + len(value)
		}
	}
	return uint32(size)
}

func (m memory) Get(_ context.Context, key string) *Entry {
	entry, _ := m.entries.GetIfPresent(key)
	return entry
}

func (m memory) Put(_ context.Context, key string, entry *Entry, _ time.Duration) error {
	m.entries.Set(key, entry)
	return nil
}
