package main

import (
	"errors"
	"fmt"
	"io"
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
	for _, e := range t.engines {
		fmt.Fprintln(w, t.summary(e.name))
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

// summary counts an engine's right answers and compares it with the first, over the queries for which both have a time.
func (t *table) summary(name string) string {
	cells, first := t.column(name), t.engines[0].name
	text := fmt.Sprintf("- %s answered %d of %d", name, cells.answered(), len(cells))
	if rs := cells.over(t.column(first)); len(rs) > 0 && name != first {
		text += fmt.Sprintf("; ÷ %s over %d queries: geometric mean %s, median %s, from %s to %s",
			first, len(rs), rs.mean(), rs.median(), rs.least(), rs.most())
	}
	return text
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
	return !c.hasTime() && !errors.Is(c.err, errUnsupported)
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
	bound, quotient, firstRow, memory := "> ", "", "", ""
	if c.err == nil {
		bound = ""
		firstRow = milliseconds(median(c.samples, func(s sample) time.Duration { return s.firstRow }))
		memory = fmt.Sprint(c.samples[0].peakMemory >> 20)
	}
	if r, ok := c.over(base); ok {
		quotient = r.String() + column{c}.spread(column{base}, ratios.mean)
	}
	return strings.Join([]string{
		bound + milliseconds(c.time()), quotient, firstRow,
		bound + fmt.Sprint(c.requests()),
		bound + fmt.Sprint(median(c.samples, func(s sample) int64 { return s.bytes })>>10),
		memory, fmt.Sprint(len(c.samples)),
	}, " | ")
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f", d.Seconds()*1000) }
