package exec

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
)

// longTexts has count rows with a number ?i and a text ?t of about the given size, computed as they go.
func longTexts(count, size int) plan.Node {
	return bind(numbers("i", count), fmt.Sprintf("CONCAT(STR(?i), %q)", strings.Repeat("x", size)), "t")
}

func TestSumOfWhatCannotSpillIsBounded(t *testing.T) {
	const limit = 1 << 20
	file := func() plan.Node {
		return load(match("?s :p ?o"), func(_ members.Call, add func(rdf.Quad) error) error {
			text := rdf.String(strings.Repeat("x", limit/5))
			return add(rdf.Quad{Triple: rdf.Triple{Subject: rdf.IRI("x:s"), Predicate: rdf.IRI("x:p"), Object: text}})
		})
	}
	run{limit: limit}.of(t, aggregate(union(file(), file(), file(), file()), "COUNT", "?s")).want(t, "4")
	same := file()
	run{limit: limit}.of(t, aggregate(union(same, same, same, same, same, same), "COUNT", "?s")).want(t, "6")

	// A row of a few bytes grows to 40 MiB, in columns or in operands, of which none is past the limit on a string.
	megabyte := project(longTexts(1, 1<<20), "t")
	wide := megabyte
	for i := range 40 {
		wide = bind(wide, `CONCAT(?t, "")`, fmt.Sprint("c", i))
	}
	nested := strings.Repeat(`STRBEFORE(CONCAT(?t, ""), `, 40) + `"y"` + strings.Repeat(")", 40)
	quoted := bind(longTexts(30, limit/10), "TRIPLE(:s, :p, ?t)", "triple")
	distinctTriples := aggregate(quoted, "COUNT", "?triple")
	distinctTriples.(*plan.Group).Aggregates[0].Distinct = true
	for name, node := range map[string]plan.Node{
		"graphs":       union(file(), file(), file(), file(), file(), file()),
		"columns":      wide,
		"operands":     filter(megabyte, nested),
		"GROUP_CONCAT": aggregate(longTexts(30, limit/10), "GROUP_CONCAT", "?t"),
		"triple terms": distinctTriples,
	} {
		if err := (run{limit: limit}).of(t, project(node)).err; !errors.Is(err, budget.ErrMemory) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestManyHoldersSpillInsteadOfFailing(t *testing.T) {
	const holders, rows = 50, 100
	// Each DISTINCT by itself takes a thirtieth of the budget.
	node := longTexts(rows, budget.MinCeiling/30/rows)
	for range holders {
		node = distinct(node)
	}
	run{limit: budget.MinCeiling}.of(t, aggregate(node, "COUNT", "?t")).want(t, fmt.Sprint(rows))
	mustSpill(t, budget.MinCeiling, project(node))
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLargeRowsStayWithinTheBudget(t *testing.T) {
	const rows, size = 96, 600 << 10
	texts := longTexts(rows, size)
	for name, node := range map[string]plan.Node{
		"streamed":    texts,
		"distinct":    distinct(texts),
		"sorted":      orderBy(texts, "?t", 0),
		"sort keys":   orderBy(numbers("i", rows), fmt.Sprintf("CONCAT(STR(?i), %q)", strings.Repeat("x", size)), 0),
		"grouped":     aggregate(texts, "COUNT", "?i", "t"),
		"joined":      joinOf(plan.Inner, texts, texts, ""),
		"short parts": orderBy(project(bind(texts, "STRBEFORE(?t, 'x')", "part"), "part"), "?part", 0),
	} {
		before, peak, batches := liveHeap(), int64(0), 0
		got := run{limit: budget.MinCeiling, each: func(*Execution) {
			if batches%24 == 0 {
				peak = max(peak, liveHeap()-before)
			}
			batches++
		}}.of(t, project(node))
		if got.err != nil || len(got.rows) != rows || peak > budget.MinCeiling {
			t.Errorf("%s: %d rows, %v, and %d MiB were live", name, len(got.rows), got.err, peak>>20)
		}
	}
}
