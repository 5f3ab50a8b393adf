package summary

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/panics"
)

// OpenAhead is [Open] in the background, for a caller that has descriptions to read meanwhile. Until await is called,
// which it must be once, it goes on to read blocks. The largest come first: most queries name one of those, and they
// take the longest.
func OpenAhead(path string) (await func() (*File, error)) {
	var file *File
	var awaited atomic.Bool
	opened := make(chan error, 1)
	panics.Go(func() (err error) {
		if file, err = Open(path); err == nil && file.stored != nil {
			file.stored.readAhead(&file.reading, &awaited)
		}
		return err
	}, func(err error) { opened <- err })
	return func() (*File, error) {
		awaited.Store(true)
		err := <-opened
		return file, err
	}
}

func (b *blocks) readAhead(reading *sync.WaitGroup, stop *atomic.Bool) {
	reading.Add(1)
	panics.Go(func() error {
		bySize := func(x, y blockEntry) int { return cmp.Compare(y.Size, x.Size) }
		for _, entry := range slices.SortedFunc(slices.Values(b.entries), bySize) {
			if !stop.Load() && entry.Predicate != AllPredicates {
				_, _ = b.byPredicate[entry.Predicate]() // A query that needs the block gets its error, or its panic.
			}
		}
		return nil
	}, func(error) { reading.Done() })
}
