package main

import (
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
	const want = "peer ÷ ours: geometric mean at least 4.00 over 2 queries, from 2.00 to at least 8.00"
	if !strings.Contains(text.String(), want) {
		t.Errorf("want %q in:\n%s", want, &text)
	}
	if faults := measured.faults(); len(faults) != 1 || !strings.Contains(faults[0].Error(), "ours wrong") {
		t.Errorf("only our own wrong answer is a fault, got %v", faults)
	}
}
