package stats

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
)

// observations are the rows that a request gave for each key, by the keyName of its key variables. Under "" is the
// size of its whole answer. They are immutable once stored.
type observations map[string]float64

func keyName(keyVars []string) string {
	return strings.Join(slices.Sorted(slices.Values(keyVars)), " ")
}

func (e *Estimator) observed(request *logical.Request) observations {
	if request.Target.IsFanOut() {
		return nil
	}
	found, _ := Peek[observations](e.Cache, "observed "+e.keyOf(request))
	return found
}

// Observer returns the function that records the replies to a request for later plans, or nil.
func (e *Estimator) Observer(request *logical.Request) func(keyVars []string, keys, rows int) {
	if request.Target.IsFanOut() {
		return nil
	}
	key, cache := "observed "+e.keyOf(request), e.Cache
	var mu sync.Mutex
	totals := map[string][2]int{}
	return func(keyVars []string, keys, rows int) {
		mu.Lock()
		defer mu.Unlock()
		name := keyName(keyVars)
		total := [2]int{totals[name][0] + max(keys, 1), totals[name][1] + rows}
		totals[name] = total
		known, _ := Peek[observations](cache, key)
		updated := observations{}
		maps.Copy(updated, known)
		updated[name] = float64(total[1]) / float64(total[0])
		cache.Put(key, estimateLifetime, updated)
	}
}

// NoteLatencies tells the members of a plan how quickly they have answered the requests of a query so far.
func NoteLatencies(root logical.Node, j *journal.Journal) {
	if j == nil || !logical.Has(root, logical.HasRemote) {
		return
	}
	quickest := map[string]time.Duration{}
	requests, _ := j.Requests()
	for _, request := range requests {
		took := request.Ended.Sub(request.Started)
		if known, ok := quickest[request.Member]; request.Failure == "" && (!ok || took < known) {
			quickest[request.Member] = took
		}
	}
	note := func(members ...*plan.Member) {
		for _, member := range members {
			if took, ok := quickest[member.Name]; ok {
				member.NoteLatency(took)
				delete(quickest, member.Name)
			}
		}
	}
	for n := range logical.All(root) {
		switch n := n.(type) {
		case *logical.Request:
			note(n.Target.Members...)
		case *logical.Call:
			note(n.Member)
		}
	}
}
