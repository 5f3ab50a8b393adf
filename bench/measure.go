package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/fedquery/fedquery/testbed/answer"
)

// Before any run is timed, each engine repeats each query for a while. That warms the members and the engines that keep
// running. Peers get longer, and longer still for their first query, because their code is loaded and compiled as it runs.
const (
	ownWarmUp       = 100 * time.Millisecond
	peerWarmUp      = 500 * time.Millisecond
	peerFirstWarmUp = 3 * time.Second
)

const fewestRuns = 3

// A cell is what one engine did with one query at one latency.
type cell struct {
	samples []sample
	// err is why the runs ended early; the last sample is then the run that failed.
	err error
}

var errWrong = errors.New("wrong answer")

// A session runs one workload.
type session struct {
	options  options
	workload string
	*setting
}

// An entrant is an engine that is ready to run.
type entrant struct {
	engine
	run runner
}

// measure prints and returns a table for each mode and latency.
func (s *session) measure(ctx context.Context) ([]*table, error) {
	var tables []*table
	var faults []error
	for _, mode := range []string{"cold", "warm"} {
		s.network.latency.Store(0)
		entrants, err := s.prepare(ctx, mode)
		faults = append(faults, err)
		if len(entrants) == 0 {
			continue
		}
		s.warmUp(ctx, entrants)
		for _, latency := range s.options.latencies {
			s.network.latency.Store(int64(latency))
			t, err := s.fill(ctx, conditions{s.workload, mode, latency}, entrants)
			if err != nil {
				return nil, err
			}
			tables = append(tables, t)
		}
	}
	return tables, errors.Join(faults...)
}

// fill measures and prints one table.
func (s *session) fill(ctx context.Context, c conditions, entrants []entrant) (*table, error) {
	t := &table{conditions: c}
	for _, e := range entrants {
		t.engines = append(t.engines, e.engine)
	}
	for _, q := range s.queries {
		t.lines = append(t.lines, line{q.name, q.want.Rows(), make([]cell, len(entrants))})
	}
	progress("%s", c)
	t.printHeader(os.Stdout)
	// Hundreds of probes push the compiled queries out of Virtuoso's cache, and the next engine would pay for that.
	// So those that do not probe have all their turns first.
	apart := func(e entrant) bool { return s.selectsSources && e.informed }
	for i, q := range s.queries {
		for _, e := range entrants {
			if apart(e) {
				_, _ = e.run(ctx, trial{query: q, limit: s.options.limit}) // It fills that cache. A timed run reports its error.
			}
		}
		s.compare(ctx, entrants, apart, q, t.lines[i].cells)
	}
	for i, q := range s.queries {
		s.compare(ctx, entrants, func(e entrant) bool { return !apart(e) }, q, t.lines[i].cells)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.printLine(os.Stdout, t.lines[i])
	}
	t.printFooter(os.Stdout)
	return t, nil
}

// prepare gives the engines that could be made ready. Its error names those of the project's own that could not.
func (s *session) prepare(ctx context.Context, mode string) (entrants []entrant, faults error) {
	for _, e := range s.options.engines {
		if e.mode() != mode || e.peer && s.withoutPeers {
			continue
		}
		switch run, err := e.prepare(ctx, s.setting); {
		case err == nil:
			entrants = append(entrants, entrant{e, run})
		case !errors.Is(err, errUnsupported):
			fmt.Printf("%s, %s, could not be run: %s\n\n", e.name, mode, oneLine(err))
			if !e.peer {
				faults = errors.Join(faults, fmt.Errorf("preparing %s: %w", e.name, err))
			}
		}
	}
	return entrants, faults
}

func (s *session) warmUp(ctx context.Context, entrants []entrant) {
	for _, e := range entrants {
		if e.peer && !e.warm {
			continue
		}
		progress("%s: warming up with %s", s.workload, e.name)
		for i, q := range s.queries {
			period, limit := ownWarmUp, s.options.limit
			if e.peer && i == 0 {
				period, limit = peerFirstWarmUp, peerFirstWarmUp
			} else if e.peer {
				period, limit = peerWarmUp, 2*peerWarmUp
			}
			for start := time.Now(); time.Since(start) < period; {
				if _, err := e.run(ctx, trial{query: q, limit: limit}); err != nil {
					break // The timed run reports it.
				}
			}
			s.network.settle()
		}
	}
}

// compare fills the cells of the chosen engines. They take turns, so that a change in the machine's load falls on all.
func (s *session) compare(ctx context.Context, entrants []entrant, chosen func(entrant) bool, q query, cells []cell) {
	spent := make([]time.Duration, len(entrants))
	for round := range max(s.options.runs, 1) {
		for i, e := range entrants {
			// The project's own ratios need several runs to show their spread, however long those take.
			enough := round >= fewestRuns || e.peer && round > 0
			if !chosen(e) || cells[i].err != nil || enough && spent[i] > s.options.patience {
				continue
			}
			s.network.requests.Store(0)
			s.network.bytes.Store(0)
			got, err := e.run(ctx, trial{q, s.options.limit, round == 0})
			got.requests, got.bytes = s.network.requests.Load(), s.network.bytes.Load()
			s.network.settle()
			if err == nil {
				err = judge(got.results, q.want)
			}
			got.results = nil
			cells[i] = cell{append(cells[i].samples, got), err}
			spent[i] += got.total
		}
	}
}

func judge(results []byte, want *answer.Expectation) error {
	got, err := answer.Parse(results)
	if err == nil {
		err = want.Check(got)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errWrong, err)
	}
	return nil
}

// median gives the middle value of one measure.
func median[T int64 | time.Duration](samples []sample, of func(sample) T) T {
	var values []T
	for _, s := range samples {
		values = append(values, of(s))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
