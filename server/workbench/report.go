package workbench

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
)

const (
	// reportDelay is the time between two reports of progress.
	reportDelay = 250 * time.Millisecond
	// planTimeout bounds the request for a member's schema that showing a plan may need.
	planTimeout = 2 * time.Second
)

// report is the progress of a run. Times count from its start, and are 0 for what has not happened.
type report struct {
	// ID is what cancel takes. Only the run's own client knows it.
	ID       string        `json:"id"`
	Elapsed  time.Duration `json:"elapsed"`
	Planning time.Duration `json:"planning"`
	FirstRow time.Duration `json:"firstRow"`
	// Requests are those that have changed since the last report.
	Requests []request `json:"requests"`

	// The rest is absent until there is a plan.
	Plan *fedquery.Plan `json:"plan,omitempty"`
	// Steps has the number by which requests name each step of the plan, a step before its inputs.
	Steps    []int                  `json:"steps,omitempty"`
	Members  []fedquery.MemberStats `json:"members,omitempty"`
	Warnings []string               `json:"warnings,omitempty"`
}

// request is a [journal.Watched] for the page.
type request struct {
	ID         int           `json:"id"`
	Member     string        `json:"member"`
	Summary    string        `json:"summary"`
	Queued     time.Duration `json:"queued"`
	Started    time.Duration `json:"started,omitempty"`
	Ended      time.Duration `json:"ended,omitempty"`
	Status     int           `json:"status,omitempty"`
	Bytes      int64         `json:"bytes"`
	Failure    string        `json:"failure,omitempty"`
	Shared     bool          `json:"shared,omitempty"`
	Step       int           `json:"step,omitempty"`
	Keys       int           `json:"keys,omitempty"`
	Names      []string      `json:"names,omitempty"`
	Sample     [][]string    `json:"sample,omitempty"`
	Parameters []string      `json:"parameters,omitempty"`
}

// reporter makes the reports of one run.
type reporter struct {
	id    string
	began time.Time
	watch journal.Watch
	// planning is set before result.
	planning time.Duration
	result   atomic.Pointer[fedquery.Result]
}

func (p *reporter) planned(result *fedquery.Result) {
	p.planning = time.Since(p.began)
	p.result.Store(result)
}

// start sends reports until stop, which waits for the last of them.
func (p *reporter) start(ctx context.Context, out *lines) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var sender errgroup.Group
	sender.Go(panics.Guard(func() error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(reportDelay):
				out.send(event{Report: p.next(ctx)})
			}
		}
	}))
	return sync.OnceFunc(func() {
		cancel()
		if err := sender.Wait(); err != nil {
			panic(err) // The host deals with a handler's panic.
		}
	})
}

func (p *reporter) next(ctx context.Context) *report {
	r := &report{ID: p.id, Requests: []request{}}
	if result := p.result.Load(); result != nil {
		ctx, cancel := context.WithTimeout(journal.WithWatch(ctx, &p.watch), planTimeout)
		defer cancel()
		r.Plan = result.Plan(ctx)
		stats := result.Stats()
		r.Steps, r.Members, r.Warnings, r.Planning = p.watch.ShownSteps(), stats.Members, result.Warnings(), p.planning
		if stats.FirstRow > 0 {
			// The engine's clock starts after the wait for the server's turn.
			r.FirstRow = p.planning + stats.FirstRow - stats.Planning
		}
	}
	for _, q := range p.watch.Changes() {
		r.Requests = append(r.Requests, request{
			ID: q.ID, Member: q.Member, Summary: q.Summary, Status: q.Status, Bytes: q.Bytes, Failure: q.Failure,
			Queued: p.since(q.Queued), Started: p.since(q.Started), Ended: p.since(q.Ended),
			Shared: q.Shared, Step: q.Step, Keys: q.Keys, Names: q.Names, Sample: q.Sample, Parameters: q.Parameters,
		})
	}
	r.Elapsed = time.Since(p.began)
	return r
}

func (p *reporter) since(t time.Time) time.Duration {
	if t.IsZero() {
		return 0
	}
	return max(t.Sub(p.began), 1)
}
