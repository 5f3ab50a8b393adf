package exec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

func TestAListGivesBackRowsOfAnySize(t *testing.T) {
	var list rowList
	var rows []Row
	var text int64
	for i := range packAfter + 3000 {
		size := 0
		if i >= packAfter {
			size = []int{0, 200, 9000, 5, 70_000}[i%5] * (i / 5 % 10 / 9)
		}
		row := Row{rdf.IRI(fmt.Sprint(i)), {}, rdf.LangString(strings.Repeat("x", size), fmt.Sprint("x-", i%20))}
		list.add(row)
		rows, text = append(rows, row), text+sizeOfText(row)
	}
	if !slices.EqualFunc(list.from(1), rows[1:], slices.Equal) || list.bytes < text || list.bytes > sizeOfRows(rows) {
		t.Errorf("other rows, or %d bytes for %d of text", list.bytes, text)
	}
}

func TestOperatorsGiveTheSameWhenNearlyAllRowsArePacked(t *testing.T) {
	defer func(after, rows int) { packAfter, runRows = after, rows }(packAfter, runRows)
	packAfter, runRows = 1, 100
	t.Run("joins", TestJoinsAgreeWithNestedLoops)
	t.Run("spills", TestSpillingOperatorsKeepTheirAnswer)
	t.Run("few rows", TestOperatorsOnFewRows)
	t.Run("paths", TestClosureFollowsACycleOnce)
	t.Run("blank nodes", TestBlankNodesOfTwoResponsesAreNotCompared)
}

// The rows tie in their first key, or differ in its kind, and come in many runs. The first budget keeps those in
// memory, and the second moves them to disk halfway.
func TestASortInRunsIsStable(t *testing.T) {
	defer func(rows int) { runRows = rows }(runRows)
	const count = 6000
	key := `IF(?i - FLOOR(?i / 3) * 3 = 0, STR(FLOOR(?i / 900)), FLOOR(?i / 7) - FLOOR(?i / 70) * 10)`
	for _, descending := range []bool{false, true} {
		node := orderBy(bind(numbers("i", count), key, "k"), "?k", 0)
		node.(*plan.Sort).Keys[0].Descending = descending
		var want []Row
		err := New(roomy).Run(t.Context(), node.(*plan.Sort).Input, nil, func(rows []Row) error {
			want = append(want, rows...)
			return nil
		})
		if err != nil || len(want) != count {
			t.Fatal(len(want), err)
		}
		slices.SortStableFunc(want, func(a, b Row) int {
			if descending {
				a, b = b, a
			}
			return expr.CompareKeys(new(expr.KeyOf(a[1])), new(expr.KeyOf(b[1])))
		})
		var shown []string
		for _, row := range want {
			shown = append(shown, show(row))
		}
		runRows = 50
		run{limit: roomy}.of(t, node).want(t, shown...)
		run{limit: 200 << 10}.of(t, node).want(t, shown...)
		mustSpill(t, 200<<10, node)
	}
}
