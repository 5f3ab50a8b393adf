package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func took(err error, milliseconds ...time.Duration) cell {
	c := cell{err: err}
	for _, ms := range milliseconds {
		c.samples = append(c.samples, sample{total: ms * time.Millisecond})
	}
	return c
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestMeanCountsTimeLimitsAsBoundsAndSkipsWrongAnswers(t *testing.T) {
	measured := &table{
		engines: []engine{{name: "ours"}, {name: "peer", peer: true}},
		lines: []line{
			{"median", 1, []cell{took(nil, 90, 10, 9), took(nil, 20)}},
			{"slow", 1, []cell{took(nil, 10), took(errTimeLimit, 80)}},
			{"short", 1, []cell{took(nil, 10), took(errWrong, 1)}},
			{"params", 1, []cell{took(nil, 10), took(errUnsupported, 0)}},
			{"ours wrong", 1, []cell{took(errWrong, 1), took(nil, 500)}},
		},
	}
	var text strings.Builder
	measured.printFooter(&text)
	contains(t, text.String(),
		"peer answered 2 of 5; ÷ ours over 2 queries: geometric mean > 4.00, median > 5.00, from 2.00 to > 8.00",
		"- short, peer: wrong answer")
	if faults := measured.faults(); len(faults) != 1 || !strings.Contains(faults[0].Error(), "ours wrong") {
		t.Errorf("only our own wrong answer is a fault, got %v", faults)
	}
}

func worldTable() *table {
	return &table{
		conditions: conditions{"world", "warm", time.Millisecond},
		engines:    []engine{{name: "fedquery"}, {name: "hand"}, {name: "jena", peer: true}, {name: "comunica", peer: true}},
		lines: []line{
			{"a", 1, []cell{took(nil, 10), took(nil, 10), took(nil, 80), took(errWrong, 1)}},
			{"b<", 1, []cell{took(nil, 10), took(nil, 4), took(errTimeLimit, 4000), took(nil, 20)}},
		},
	}
}

func TestTargets(t *testing.T) {
	report := func(measured *table) string {
		var text strings.Builder
		printTargets(&text, []*table{measured})
		return text.String()
	}
	measured := worldTable()
	contains(t, report(measured),
		"fastest peer ÷ fedquery, geometric mean | 2 of 2 | 4.00 | ≥ 3 | yes",
		"fedquery ÷ hand, geometric mean | 2 of 2 | 1.58 | ≤ 1.05 | no",
		"fedquery ÷ hand, most | 2 of 2 | 2.50 | ≤ 1.6 | no")

	measured.lines[0].cells[2] = took(errTimeLimit, 20)
	contains(t, report(measured), "fastest peer ÷ fedquery, geometric mean | 2 of 2 | > 2.00 | ≥ 3 | unknown")

	measured.lines[1].cells[0] = took(errWrong, 10)
	contains(t, report(measured), "fedquery ÷ hand, most | 1 of 2 | 1.00 | ≤ 1.6 | no: 1 unanswered")
}

func TestPlotMarksOnlyRunsThatHaveATime(t *testing.T) {
	measured := worldTable()
	if got := measured.column("comunica").points(nil); len(got) != 1 || got[0].X != 20 {
		t.Errorf("a wrong answer has no mark, got %v", got)
	}
	if got := measured.column("jena").points(errTimeLimit); len(got) != 1 || got[0].X != 4000 {
		t.Errorf("one run reached the limit, got %v", got)
	}
	file := filepath.Join(t.TempDir(), "plot.svg")
	if err := savePlot(file, []*table{measured, measured, measured}, time.Millisecond); err != nil {
		t.Fatal(err)
	}
	svg, _ := os.ReadFile(file)
	contains(t, string(svg), "world, warm, 1 ms", "b&lt;", "comunica")
}

func TestComparisonNamesWhatGotWorse(t *testing.T) {
	asking := func(requests int64, milliseconds time.Duration) cell {
		return cell{samples: []sample{{total: milliseconds * time.Millisecond, requests: requests}}}
	}
	var text strings.Builder
	printComparison(&text, []*table{{
		engines: []engine{{name: "fedquery"}, {name: "baseline"}},
		lines: []line{
			{"same", 1, []cell{asking(3, 109), asking(3, 100)}},
			{"slow", 1, []cell{asking(2, 120), asking(3, 100)}},
			{"chatty", 1, []cell{asking(4, 50), asking(3, 100)}},
			{"broken", 1, []cell{took(errWrong, 1), asking(3, 100)}},
			{"mended", 1, []cell{asking(3, 100), took(errWrong, 1)}},
		},
	}})
	contains(t, text.String(),
		"same | 109.0 | 100.0 | 1.09 | 3 | 3 | yes |", "1.20 | 2 | 3 | no: slower |", "0.50 | 4 | 3 | no: more requests |",
		"broken | | | | | | no: unanswered |", "mended | | | | | | unknown", "3 of 5 do not hold")

	compared, err := pick(withBaseline("abc"), comparedEngines, func(e engine) string { return e.name })
	if err != nil || len(compared) != 8 || slices.ContainsFunc(compared, func(e engine) bool { return e.name == "hand" }) {
		t.Errorf("got the engines %v and %v", compared, err)
	}
}

func TestShopTargetsShowSpreadAndRequests(t *testing.T) {
	ours, hand := took(nil, 10, 20, 40), took(nil, 10, 10, 20)
	for i := range ours.samples {
		ours.samples[i].requests, hand.samples[i].requests = 9, 2
	}
	var text strings.Builder
	printTargets(&text, []*table{{
		conditions: conditions{"shop-200", "cold", time.Millisecond},
		engines:    []engine{{name: "fedquery-summary"}, {name: "hand"}},
		lines:      []line{{"q", 1, []cell{ours, hand}}},
	}})
	contains(t, text.String(), "geometric mean | 1 of 1 | 2.00 (1.00–2.00) | ≤ 1.6 | no", "most of requests | 1 of 1 | 4.50 | ≤ 4 | no")
}

func TestConnectionsShareTheirMembersBandwidth(t *testing.T) {
	link, start := pacer{rate: 1000}, time.Now()
	link.reserve(start, 500)
	busy, idle := link.reserve(start, 500), link.reserve(start.Add(time.Minute), 100)
	if busy.Sub(start) != time.Second || idle.Sub(start) != time.Minute+100*time.Millisecond {
		t.Errorf("got %v and %v", busy.Sub(start), idle.Sub(start))
	}
}
