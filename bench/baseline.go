package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/testbed"
)

const (
	// comparedEngines are those that -against runs by default.
	comparedEngines = "fedquery,fedquery-summary,baseline,baseline-summary"
	// tolerance is the most that a query's time may be, divided by the baseline's.
	tolerance = 1.1
)

// withBaseline returns the engines, and fedquery as it was at a commit.
func withBaseline(commit string) []engine {
	plain, summary := variant{commit: commit}, variant{commit: commit, summary: true}
	return slices.Concat(engines, []engine{
		{name: "baseline-summary", informed: true, prepare: summary.command},
		{name: "baseline", prepare: plain.command},
		{name: "baseline-summary", informed: true, warm: true, prepare: summary.serve},
		{name: "baseline", warm: true, prepare: plain.serve},
	})
}

// buildCommit compiles the fedquery of a commit in the project's history, once.
func buildCommit(ctx context.Context, s *setting, commit string) (program string, err error) {
	if s.programs[commit] != "" {
		return s.programs[commit], nil
	}
	progress("building %s", commit)
	s.programs[commit], err = testbed.BuildCommit(ctx, commit, filepath.Join(s.dir, "baseline"))
	return s.programs[commit], err
}

// printComparison says for each query whether fedquery is as fast as the baseline, and makes no more requests.
func printComparison(w io.Writer, tables []*table) {
	var lines strings.Builder
	compared, worse := 0, 0
	for _, t := range tables {
		for _, suffix := range []string{"", "-summary"} {
			cells, base := t.column("fedquery"+suffix), t.column("baseline"+suffix)
			for i := range min(len(cells), len(base)) {
				figures, verdict := cells[i].beside(base[i])
				fmt.Fprintf(&lines, "| %s | fedquery%s | %s %s %s |\n", t.conditions, suffix, t.lines[i].query, figures, verdict)
				compared++
				if strings.HasPrefix(verdict, "no") {
					worse++
				}
			}
		}
	}
	if compared > 0 {
		fmt.Fprint(w, "### Beside the baseline\n\n",
			"| Run | Engine | Query | Time (ms) | Baseline's | Ratio | Requests | Baseline's | Holds |\n",
			"|---|---|---|--:|--:|--:|--:|--:|---|\n", &lines)
		fmt.Fprintf(w, "\n%d of %d do not hold: the limit is %.2f times the time, and no more requests.\n\n",
			worse, compared, tolerance)
	}
}

// beside gives the comparison's columns from Time on.
func (c cell) beside(base cell) (figures, verdict string) {
	const blank = "| | | | | |"
	switch {
	case c.err != nil:
		return blank, "no: unanswered"
	case base.err != nil:
		return blank, "unknown: the baseline has no answer"
	}
	r, _ := c.over(base)
	figures = fmt.Sprintf("| %s | %s | %s | %d | %d |",
		milliseconds(c.time()), milliseconds(base.time()), r, c.requests(), base.requests())
	var faults []string
	if r.value > tolerance {
		faults = append(faults, "slower")
	}
	if c.requests() > base.requests() {
		faults = append(faults, "more requests")
	}
	if len(faults) > 0 {
		return figures, "no: " + strings.Join(faults, ", ")
	}
	return figures, "yes"
}
