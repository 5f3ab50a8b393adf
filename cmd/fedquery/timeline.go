package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/fedquery/fedquery"
)

// timeline draws each member's first requests as bars over the time of the whole query.
func timeline(stats fedquery.Stats) string {
	const shown = 20
	if len(stats.Requests) == 0 {
		return ""
	}
	text := fmt.Sprintf("\nRequests from 0 to %v (░ queued, █ under way)\n", rounded(stats.Total))
	for _, member := range stats.Members {
		var lines []string
		for _, r := range stats.Requests {
			if r.Member == member.Member && len(lines) < shown {
				lines = append(lines, fmt.Sprintf("  |%s|\t%v\t%s\t%s", bar(r, stats.Total), rounded(r.Ended-r.Started),
					clipped(cmp.Or(r.Failure, count(r.Bytes, "byte"))), clipped(r.Summary)))
			}
		}
		if member.Requests == 0 {
			continue
		}
		text += oneLine(member.Member) + "\n" + aligned(lines)
		if rest := member.Requests - int64(len(lines)); rest > 0 {
			text += fmt.Sprintf("  and %d more; --format json lists up to 10,000\n", rest)
		}
	}
	return text
}

func bar(r fedquery.RequestStats, total time.Duration) string {
	const width = 40
	cell := func(at time.Duration) int { return min(max(int(at*width/max(total, 1)), 0), width-1) }
	queued := cell(r.Queued)
	started := max(cell(r.Started), queued)
	ended := max(cell(r.Ended), started) + 1
	return strings.Repeat(" ", queued) + strings.Repeat("░", started-queued) + strings.Repeat("█", ended-started) + strings.Repeat(" ", width-ended)
}

func clipped(text string) string {
	const width = 60
	runes := []rune(oneLine(strings.Join(strings.Fields(text), " ")))
	if len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return string(runes)
}
