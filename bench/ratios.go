package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// A column holds an engine's cell for each query.
type column []cell

// column is nil for an engine that did not run.
func (t *table) column(name string) (cells column) {
	if i := slices.IndexFunc(t.engines, func(e engine) bool { return e.name == name }); i >= 0 {
		for _, l := range t.lines {
			cells = append(cells, l.cells[i])
		}
	}
	return cells
}

// fastestPeer takes the best peer's cell for each query. It is nil if no peer ran.
func (t *table) fastestPeer() (cells column) {
	if !slices.ContainsFunc(t.engines, func(e engine) bool { return e.peer }) {
		return nil
	}
	for _, l := range t.lines {
		best := cell{err: errUnsupported}
		for i, c := range l.cells {
			if t.engines[i].peer && c.hasTime() && (!best.hasTime() || c.time() < best.time()) {
				best = c
			}
		}
		cells = append(cells, best)
	}
	return cells
}

// answered counts the right answers.
func (cells column) answered() (count int) {
	for _, c := range cells {
		if c.err == nil {
			count++
		}
	}
	return count
}

// hasTime reports a right answer, or a run that reached the time limit.
func (c cell) hasTime() bool { return c.err == nil || errors.Is(c.err, errTimeLimit) }

func (c cell) time() time.Duration {
	return median(c.samples, func(s sample) time.Duration { return s.total })
}

func (c cell) requests() int64 {
	return median(c.samples, func(s sample) int64 { return s.requests })
}

// A ratio is a quotient of times. After a time limit, it is a lower bound.
type ratio struct {
	value   float64
	atLeast bool
}

func (r ratio) String() string {
	if r.atLeast {
		return fmt.Sprintf("> %.2f", r.value)
	}
	return fmt.Sprintf("%.2f", r.value)
}

// over divides the cell's time by that of a right answer.
func (c cell) over(base cell) (ratio, bool) {
	if base.err != nil || !c.hasTime() {
		return ratio{}, false
	}
	return ratio{float64(c.time()) / float64(base.time()), c.err != nil}, true
}

// ratios are in rising order.
type ratios []ratio

// over divides two columns, for the queries that allow it.
func (cells column) over(base column) (rs ratios) {
	for i := range min(len(cells), len(base)) {
		if r, ok := cells[i].over(base[i]); ok {
			rs = append(rs, r)
		}
	}
	slices.SortFunc(rs, func(a, b ratio) int { return cmp.Compare(a.value, b.value) })
	return rs
}

func (rs ratios) anyBound() bool {
	return slices.ContainsFunc(rs, func(r ratio) bool { return r.atLeast })
}

func (rs ratios) mean() ratio {
	logSum := 0.0
	for _, r := range rs {
		logSum += math.Log(r.value)
	}
	return ratio{math.Exp(logSum / float64(len(rs))), rs.anyBound()}
}

func (rs ratios) median() ratio {
	return ratio{(rs[(len(rs)-1)/2].value + rs[len(rs)/2].value) / 2, rs[:len(rs)/2+1].anyBound()}
}

func (rs ratios) least() ratio { return rs[0] }

func (rs ratios) most() ratio { return ratio{rs[len(rs)-1].value, rs.anyBound()} }

// inRound returns the cells with only one of their runs. A cell with fewer runs starts over.
func (cells column) inRound(round int) column {
	single := slices.Clone(cells)
	for i, c := range single {
		if c.err == nil && len(c.samples) > 0 {
			single[i].samples = c.samples[round%len(c.samples):][:1]
		}
	}
	return single
}

// spread gives the least and the greatest value that a statistic has when each round of runs is taken by itself.
func (cells column) spread(base column, statistic func(ratios) ratio) string {
	var figures []float64
	for _, c := range slices.Concat(cells, base) {
		for round := len(figures); round < len(c.samples); round++ {
			if rs := cells.inRound(round).over(base.inRound(round)); len(rs) > 0 {
				figures = append(figures, statistic(rs).value)
			}
		}
	}
	if len(figures) < 2 {
		return ""
	}
	return fmt.Sprintf(" (%.2f–%.2f)", slices.Min(figures), slices.Max(figures))
}

// requestsOver divides the requests of two columns, for the queries that both have answered.
func (cells column) requestsOver(base column) (rs ratios) {
	for i := range min(len(cells), len(base)) {
		if cells[i].err == nil && base[i].err == nil {
			rs = append(rs, ratio{value: float64(cells[i].requests()) / float64(base[i].requests())})
		}
	}
	slices.SortFunc(rs, func(a, b ratio) int { return cmp.Compare(a.value, b.value) })
	return rs
}
