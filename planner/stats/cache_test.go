package stats

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fedquery/fedquery/planner/plan"
)

func TestAFailedProbeIsUnknownForAWhile(t *testing.T) {
	for name, fail := range map[string]func() (int, error){
		"error": func() (int, error) { return 0, errors.New("refused") },
		"panic": func() (int, error) { panic("broken") },
	} {
		synctest.Test(t, func(t *testing.T) {
			cache, seven := &Cache{}, func() (int, error) { return 7, nil }
			for _, probe := range []func() (int, error){fail, seven} {
				if value, known := Get(t.Context(), cache, "key", time.Hour, probe); known {
					t.Errorf("%s: got %d", name, value)
				}
			}
			time.Sleep(FailureLifetime)
			if value, _ := Get(t.Context(), cache, "key", time.Hour, seven); value != 7 {
				t.Errorf("%s: got %d once the failure was old", name, value)
			}
		})
	}
}

func TestAQueryOutlivesTheCancelledProbeThatItShares(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := &Cache{}
		first, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go Get(first, cache, "key", time.Hour, func() (int, error) {
			<-first.Done()
			return 0, first.Err()
		})
		synctest.Wait()
		if value, known := Get(t.Context(), cache, "key", time.Hour, func() (int, error) { return 7, nil }); value != 7 || !known {
			t.Errorf("got %d, %t", value, known)
		}
	})
}

func TestLatencyFallsAtOnceAndRisesBySteps(t *testing.T) {
	member := &plan.Member{}
	for _, step := range []struct {
		measured   time.Duration
		roundTrips float64
	}{{350 * time.Millisecond, 16}, {time.Millisecond, 1}, {350 * time.Millisecond, 4}} {
		member.NoteLatency(step.measured)
		if got := member.RoundTrip(); got != step.roundTrips {
			t.Errorf("after %v: got %v, want %v", step.measured, got, step.roundTrips)
		}
	}
}
