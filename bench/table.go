package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
)

// conditions are what a table's measurements share.
type conditions struct {
	workload, mode string
	latency        time.Duration
}

func (c conditions) String() string {
	return fmt.Sprintf("%s, %s, %d ms", c.workload, c.mode, c.latency.Milliseconds())
}

// A table holds a workload's measurements in one mode at one latency.
type table struct {
	conditions
	engines []engine
	lines   []line
}

// A line is a query, with a cell for each engine.
type line struct {
	query string
	rows  int
	cells []cell
}

func (t *table) printHeader(w io.Writer) {
	fmt.Fprintf(w, "### %s\n\n", t.conditions)
	fmt.Fprintf(w, "| Query | Rows | Engine | Time (ms) | ÷ %s | First row (ms) | Requests | KiB | Peak MiB | Runs |\n", t.engines[0].name)
	fmt.Fprintln(w, "|---|--:|---|--:|--:|--:|--:|--:|--:|--:|")
}

func (t *table) printLine(w io.Writer, l line) {
	heading := fmt.Sprintf("%s | %d", l.query, l.rows)
	for i, c := range l.cells {
		fmt.Fprintf(w, "| %s | %s | %s |\n", heading, t.engines[i].name, c.columns(l.cells[0]))
		heading = " | "
	}
}

func (t *table) printFooter(w io.Writer) {
	fmt.Fprintln(w)
	for i := 1; i < len(t.engines); i++ {
		fmt.Fprintln(w, t.summary(i))
	}
	for _, l := range t.lines {
		for i, c := range l.cells {
			if c.failed() {
				fmt.Fprintf(w, "- %s, %s: %s\n", l.query, t.engines[i].name, oneLine(c.err))
			}
		}
	}
	fmt.Fprintln(w)
}

func oneLine(err error) string {
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(err.Error()), " "))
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
				faults = append(faults, fmt.Errorf("%s: %s, %s: %w", t.conditions, l.query, t.engines[i].name, c.err))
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
