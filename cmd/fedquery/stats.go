package main

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/fedquery/fedquery"
)

func statsText(stats fedquery.Stats) string {
	text := fmt.Sprintf("%s in %v (planning %v", progressOf(stats), rounded(stats.Total), rounded(stats.Planning))
	if stats.FirstRow > 0 {
		text += fmt.Sprintf(", first row after %v", rounded(stats.FirstRow))
	}
	text += ")\n"
	if len(stats.Members) > 0 {
		text += membersText(stats)
	}
	text += reuseText(stats)
	for _, pruning := range stats.Pruned {
		text += pruning.String() + "\n"
	}
	return text
}

func progressOf(stats fedquery.Stats) string {
	var requests int64
	for _, member := range stats.Members {
		requests += member.Requests
	}
	return count(stats.Rows, "row") + " from " + count(requests, "request")
}

func membersText(stats fedquery.Stats) string {
	lines := []string{"member\trequests\tretries\tfailures\trows\tbytes\tbusy\tqueued"}
	for _, m := range stats.Members {
		lines = append(lines, fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\t%v\t%v",
			oneLine(m.Member), m.Requests, m.Retries, m.Failures, m.Rows, m.Bytes, rounded(m.Busy), rounded(m.Queued)))
	}
	return aligned(lines)
}

func reuseText(stats fedquery.Stats) (text string) {
	for _, m := range stats.Members {
		if m.CacheHits+m.Shared > 0 {
			text += fmt.Sprintf("%s: %s, %s\n", oneLine(m.Member), count(m.CacheHits, "cache hit"), count(m.Shared, "shared request"))
		}
	}
	return text
}

// measurements are HeFQUIN's four times in milliseconds: overall, planning, compilation and execution.
// There is no compilation here.
func measurements(stats fedquery.Stats) string {
	total, planning := stats.Total.Milliseconds(), stats.Planning.Milliseconds()
	return fmt.Sprintf("%d, %d, 0, %d", total, planning, total-planning)
}

func elapsedText(stats fedquery.Stats) string {
	return fmt.Sprintf("Time: %.3f sec", stats.Total.Seconds())
}

func rounded(d time.Duration) time.Duration {
	if d < time.Second {
		return d.Round(100 * time.Microsecond)
	}
	return d.Round(10 * time.Millisecond)
}

// aligned lays out lines of tab-separated cells as columns.
func aligned(lines []string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		fmt.Fprintln(columns, line)
	}
	_ = columns.Flush()
	return text.String()
}
