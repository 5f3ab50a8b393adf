package stats

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fedquery/fedquery/members"
)

// Estimates are kept between runs, so that a command need not ask for them again. Nothing that rules a member out is
// kept. Nor are observed counts: they would give a job that is resumed another plan, whose requests no cache has.

const (
	// storedName has the version of the format.
	storedName     = "statistics-1.json"
	storedLifetime = 7 * 24 * time.Hour
	// maxStored keeps the file quick to read.
	maxStored = 2000
)

type storedEstimate struct {
	Rows     int64            `json:"rows"`
	AtLeast  bool             `json:"atLeast,omitzero"`
	Requests int64            `json:"requests"`
	Distinct map[string]int64 `json:"distinct,omitempty"`
	Learned  time.Time        `json:"learned"`
}

type storedEstimates struct {
	path string
	// earlier returns what the file held when it was first needed.
	earlier func() map[string]storedEstimate

	mu    sync.Mutex
	added map[string]storedEstimate
}

// KeepIn has the cache keep estimates in a folder. It must be called before the cache is used.
func (c *Cache) KeepIn(dir string) {
	c.stored = &storedEstimates{path: filepath.Join(dir, storedName), added: map[string]storedEstimate{}}
	c.stored.earlier = sync.OnceValue(c.stored.read)
}

// read takes a file that is missing or damaged for an empty one.
func (s *storedEstimates) read() (all map[string]storedEstimate) {
	text, err := os.ReadFile(s.path)
	if err != nil || json.Unmarshal(text, &all) != nil || all == nil {
		return map[string]storedEstimate{}
	}
	return all
}

func (s *storedEstimates) recall(key string) (entry, bool) {
	found, ok := s.earlier()[key]
	estimate := members.Estimate{Rows: found.Rows, AtLeast: found.AtLeast, Requests: found.Requests}
	if found.Distinct != nil {
		estimate.Columns = &members.ColumnStatistics{Distinct: found.Distinct}
	}
	return entry{value: estimate}, ok && found.Rows >= 0 && time.Since(found.Learned) < storedLifetime
}

func (s *storedEstimates) add(key string, estimate members.Estimate) {
	added := storedEstimate{Rows: estimate.Rows, AtLeast: estimate.AtLeast, Requests: estimate.Requests, Learned: time.Now()}
	if estimate.Columns != nil {
		added.Distinct = estimate.Columns.Distinct
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.added) < maxStored {
		s.added[key] = added
	}
}

// Save adds the new estimates to the file. If that fails, or another process writes at the same time, they are only
// asked for again.
func (c *Cache) Save() {
	s := c.stored
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.added) == 0 {
		return
	}
	all := s.read()
	maps.Copy(all, s.added)
	newestFirst := slices.SortedFunc(maps.Keys(all), func(a, b string) int { return all[b].Learned.Compare(all[a].Learned) })
	for _, old := range newestFirst[min(len(all), maxStored):] {
		delete(all, old)
	}
	draft, err := os.CreateTemp(filepath.Dir(s.path), ".statistics-")
	if err != nil {
		return
	}
	if cmp.Or(json.MarshalWrite(draft, all), draft.Close()) != nil || os.Rename(draft.Name(), s.path) != nil {
		_ = os.Remove(draft.Name())
	}
}
