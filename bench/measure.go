package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/answer"
)

// warmUp is how long the project's own engines run each query before any is timed, so that no engine meets cold members.
const warmUp = time.Second

// A cell is what one engine did with one query at one latency.
type cell struct {
	samples []sample
	// err is why the runs ended early; the last sample is then the run that failed.
	err error
}

var errWrong = errors.New("wrong answer")

// A session runs one workload.
type session struct {
	options
	network network
	runners []runner
}

// measure runs a workload and gives a table for each latency.
func measure(ctx context.Context, bed *testbed.Bed, w workload, o options) ([]*table, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	description, queries, err := w.load()
	if err != nil {
		return nil, err
	}
	queries = slices.DeleteFunc(queries, func(q query) bool { return !o.queries.MatchString(q.name) })
	if len(queries) == 0 {
		return nil, fmt.Errorf("no query of %s matches %q", w.name, o.queries)
	}
	s := &session{options: o}
	if err := s.prepare(ctx, bed, description); err != nil {
		return nil, err
	}
	wants := make([]*answer.Expectation, len(queries))
	for i, q := range queries {
		if wants[i], err = bed.Expect(q.text); err != nil {
			return nil, fmt.Errorf("%s: %w", q.name, err)
		}
		s.warm(ctx, q)
	}
	var tables []*table
	for _, latency := range o.latencies {
		s.network.latency.Store(int64(latency))
		t := &table{title: fmt.Sprintf("%s, members %v away", w.name, latency), engines: o.engines}
		for i, q := range queries {
			fmt.Fprintf(os.Stderr, "%s: %s\n", t.title, q.name)
			t.lines = append(t.lines, line{q.name, wants[i].Rows(), s.compare(ctx, q, wants[i])})
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
		tables = append(tables, t)
	}
	return tables, nil
}

func (s *session) prepare(ctx context.Context, bed *testbed.Bed, description string) error {
	members, err := bed.Members(description)
	if err != nil {
		return err
	}
	federation := setting{bed: bed, limit: s.limit}
	if federation.hosts, err = s.network.front(ctx, members); err != nil {
		return err
	}
	if federation.description, err = bed.WriteDescription(description, federation.hosts); err != nil {
		return err
	}
	for _, e := range s.engines {
		run, err := e.prepare(ctx, federation)
		if err != nil {
			return fmt.Errorf("preparing %s: %w", e.name, err)
		}
		s.runners = append(s.runners, run)
	}
	return nil
}

func (s *session) warm(ctx context.Context, q query) {
	for i, run := range s.runners {
		for start := time.Now(); !s.engines[i].peer && time.Since(start) < warmUp; {
			if _, err := run(ctx, q, false); err != nil {
				break // The timed run reports it.
			}
		}
	}
}

// compare lets the engines take turns, so that a change in the machine's load falls on all of them.
func (s *session) compare(ctx context.Context, q query, want *answer.Expectation) []cell {
	cells := make([]cell, len(s.runners))
	spent := make([]time.Duration, len(s.runners))
	for round := range max(s.runs, 1) {
		for i, run := range s.runners {
			if cells[i].err != nil || (round > 0 && spent[i] > s.patience) {
				continue
			}
			s.network.requests.Store(0)
			s.network.bytes.Store(0)
			got, err := run(ctx, q, round == 0)
			got.requests, got.bytes = s.network.requests.Load(), s.network.bytes.Load()
			if err == nil {
				err = judge(got.results, want)
			}
			got.results = nil
			cells[i] = cell{append(cells[i].samples, got), err}
			spent[i] += got.total
		}
	}
	return cells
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
