package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
)

// A table holds a workload's measurements at one latency.
type table struct {
	title   string
	engines []engine
	lines   []line
}

// A line is a query, with a cell for each engine.
type line struct {
	query string
	rows  int
	cells []cell
}

func (t *table) print(w io.Writer) {
	fmt.Fprintf(w, "## %s\n\n", t.title)
	fmt.Fprintf(w, "| Query | Rows | Engine | Time (ms) | ÷ %s | First row (ms) | Requests | KiB | Peak MiB | Runs |\n", t.engines[0].name)
	fmt.Fprintln(w, "|---|--:|---|--:|--:|--:|--:|--:|--:|--:|")
	var notes []string
	for _, l := range t.lines {
		heading := fmt.Sprintf("%s | %d", l.query, l.rows)
		for i, c := range l.cells {
			fmt.Fprintf(w, "| %s | %s | %s |\n", heading, t.engines[i].name, c.columns(l.cells[0]))
			heading = " | "
			if c.failed() {
				notes = append(notes, fmt.Sprintf("- %s, %s: %s", l.query, t.engines[i].name, strings.Join(strings.Fields(c.err.Error()), " ")))
			}
		}
	}
	fmt.Fprintln(w)
	for i := 1; i < len(t.engines); i++ {
		fmt.Fprintln(w, t.summary(i))
	}
	fmt.Fprintln(w, strings.Join(append(notes, ""), "\n"))
}

// summary compares an engine with the first, over the queries for which both have a time.
func (t *table) summary(engine int) string {
	heading := fmt.Sprintf("- %s ÷ %s: ", t.engines[engine].name, t.engines[0].name)
	count, logSum, least, most, bound := 0, 0.0, math.Inf(1), 0.0, ""
	for _, l := range t.lines {
		r, ok := l.cells[engine].ratio(l.cells[0])
		if !ok {
			continue
		}
		count, logSum, least, most = count+1, logSum+math.Log(r), min(least, r), max(most, r)
		if l.cells[engine].err != nil {
			bound = "at least "
		}
	}
	if count == 0 {
		return heading + "no query to compare"
	}
	return heading + fmt.Sprintf("geometric mean %s%.2f over %d queries, from %.2f to %s%.2f",
		bound, math.Exp(logSum/float64(count)), count, least, bound, most)
}

// faults lists what went wrong with the project's own engines.
func (t *table) faults() []error {
	var faults []error
	for _, l := range t.lines {
		for i, c := range l.cells {
			if c.err != nil && !t.engines[i].peer && !errors.Is(c.err, errUnsupported) {
				faults = append(faults, fmt.Errorf("%s: %s, %s: %w", t.title, l.query, t.engines[i].name, c.err))
			}
		}
	}
	return faults
}

// failed reports an error or a wrong answer, which has no time.
func (c cell) failed() bool {
	return c.err != nil && !errors.Is(c.err, errUnsupported) && !errors.Is(c.err, errTimeLimit)
}

func (c cell) time() time.Duration {
	return median(c.samples, func(s sample) time.Duration { return s.total })
}

// ratio divides the cell's time by another's. After a time limit it is a lower bound.
func (c cell) ratio(base cell) (float64, bool) {
	if base.err != nil || (c.err != nil && !errors.Is(c.err, errTimeLimit)) {
		return 0, false
	}
	return float64(c.time()) / float64(base.time()), true
}

// columns gives the table's columns from Time on.
func (c cell) columns(base cell) string {
	const rest = " | | | | | |"
	switch {
	case errors.Is(c.err, errUnsupported):
		return "cannot ask" + rest
	case errors.Is(c.err, errWrong):
		return "wrong" + rest
	case c.failed():
		return "failed" + rest
	}
	bound, ratio, firstRow, memory := "> ", "", "", ""
	if c.err == nil {
		bound = ""
		firstRow = milliseconds(median(c.samples, func(s sample) time.Duration { return s.firstRow }))
		memory = fmt.Sprint(c.samples[0].peakMemory >> 20)
	}
	if r, ok := c.ratio(base); ok {
		ratio = fmt.Sprintf("%s%.2f", bound, r)
	}
	return strings.Join([]string{
		bound + milliseconds(c.time()), ratio, firstRow,
		bound + fmt.Sprint(median(c.samples, func(s sample) int64 { return s.requests })),
		bound + fmt.Sprint(median(c.samples, func(s sample) int64 { return s.bytes })>>10),
		memory, fmt.Sprint(len(c.samples)),
	}, " | ")
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f", d.Seconds()*1000) }
