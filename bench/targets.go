package main

import (
	"fmt"
	"io"
	"strings"
)

// fastestPeer stands for the best peer on each query.
const fastestPeer = "fastest peer"

// A target bounds a statistic of one engine's times divided by another's.
type target struct {
	applies      func(conditions) bool
	engine, base string
	statistic    string
	// ofRequests compares numbers of requests, and not times.
	ofRequests bool
	// At most one is set. With neither, the figure is only reported.
	atLeast, atMost float64
}

var statistics = map[string]func(ratios) ratio{
	"geometric mean": ratios.mean, "median": ratios.median, "least": ratios.least, "most": ratios.most,
}

func hasServices(c conditions) bool { return c.workload == "world" }

func isOnOtherNetwork(c conditions) bool { return strings.HasPrefix(c.workload, "world-") }

func isLargestShop(c conditions) bool { return c.workload == "shop-200" }

// remote selects the runs of a workload in one mode, with members some way off.
func remote(workload, mode string) func(conditions) bool {
	return func(c conditions) bool { return c.workload == workload && c.mode == mode && c.latency > 0 }
}

var targets = []target{
	{applies: hasServices, engine: fastestPeer, base: "fedquery", statistic: "geometric mean", atLeast: 3},
	{applies: hasServices, engine: fastestPeer, base: "fedquery", statistic: "least", atLeast: 1 / 1.1},
	{applies: remote("world", "cold"), engine: "fedquery", base: "hand", statistic: "geometric mean", atMost: 1.25},
	{applies: remote("world", "warm"), engine: "fedquery", base: "hand", statistic: "geometric mean", atMost: 1.05},
	{applies: remote("world", "cold"), engine: "fedquery", base: "hand", statistic: "most", atMost: 1.6},
	{applies: remote("world", "warm"), engine: "fedquery", base: "hand", statistic: "most", atMost: 1.6},
	{applies: remote("world", "cold"), engine: "comunica", base: "fedquery", statistic: "geometric mean", atLeast: 20},
	{applies: isOnOtherNetwork, engine: "fedquery", base: "hand", statistic: "geometric mean"},
	{applies: isOnOtherNetwork, engine: "fedquery", base: "hand", statistic: "most"},
	{applies: remote("shop-200", "cold"), engine: "fedquery-summary", base: "hand", statistic: "geometric mean", atMost: 1.6},
	{applies: remote("shop-200", "warm"), engine: "fedquery-summary", base: "hand", statistic: "geometric mean", atMost: 1.25},
	{applies: isLargestShop, engine: "fedquery-summary", base: "hand", statistic: "most", ofRequests: true, atMost: 4},
	{applies: isLargestShop, engine: "fedquery", base: "hand", statistic: "median"},
	{applies: isLargestShop, engine: "jena-assigned", base: "fedquery-summary", statistic: "median"},
	{applies: isLargestShop, engine: "comunica", base: "fedquery-summary", statistic: "geometric mean"},
	{applies: isLargestShop, engine: "comunica", base: "fedquery", statistic: "geometric mean"},
}

func printTargets(w io.Writer, tables []*table) {
	var lines []string
	for _, t := range tables {
		for _, goal := range targets {
			if line := goal.judge(t); line != "" {
				lines = append(lines, fmt.Sprintf("| %s | %s |\n", t.conditions, line))
			}
		}
	}
	if len(lines) > 0 {
		fmt.Fprint(w, "### Targets\n\n| Run | Ratio | Queries | Figure | Target | Holds |\n|---|---|--:|--:|---|---|\n",
			strings.Join(lines, ""), "\n")
	}
}

// judge gives the table's columns from the ratio on, or nothing if the run does not bear on the target.
func (goal target) judge(t *table) string {
	cells, base := t.column(goal.engine), t.column(goal.base)
	if goal.engine == fastestPeer {
		cells = t.fastestPeer()
	}
	if !goal.applies(t.conditions) || cells == nil || base == nil {
		return ""
	}
	rs, statistic, spread := cells.over(base), goal.statistic, cells.spread(base, statistics[goal.statistic])
	if goal.ofRequests {
		rs, statistic, spread = cells.requestsOver(base), statistic+" of requests", ""
	}
	if len(rs) == 0 {
		return fmt.Sprintf("%s ÷ %s | 0 of %d | | | not measured", goal.engine, goal.base, len(cells))
	}
	figure := statistics[goal.statistic](rs)
	var bound, verdict string
	switch {
	case goal.atLeast > 0:
		bound, verdict = fmt.Sprintf("≥ %.3g", goal.atLeast), "no"
		if figure.value >= goal.atLeast {
			verdict = "yes"
		} else if figure.atLeast {
			verdict = "unknown"
		}
	case goal.atMost > 0:
		bound, verdict = fmt.Sprintf("≤ %.3g", goal.atMost), "no"
		if figure.value <= goal.atMost {
			verdict = "yes"
		}
	}
	// A figure that leaves out a query which fedquery did not answer would flatter it.
	ours := base
	if strings.HasPrefix(goal.engine, "fedquery") {
		ours = cells
	}
	if missing := len(ours) - ours.answered(); missing > 0 {
		verdict = fmt.Sprintf("no: %d unanswered", missing)
	}
	return fmt.Sprintf("%s ÷ %s, %s | %d of %d | %s%s | %s | %s",
		goal.engine, goal.base, statistic, len(rs), len(cells), figure, spread, bound, verdict)
}
