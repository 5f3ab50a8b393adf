package exec

import (
	"testing"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/planner/plan"
)

func BenchmarkOperators(b *testing.B) {
	pairs := joinOf(plan.Inner, numbers("a", 500), numbers("b", 500), "")
	for _, test := range []struct {
		name  string
		node  plan.Node
		limit int64
	}{
		{"filter", filter(bind(pairs, "?a", "c"), "STR(?a) != STR(?b)"), roomy},
		{"group", aggregate(pairs, "COUNT", "?a", "b"), roomy},
		{"join by value", joinOf(plan.Inner, numbers("a", 100_000), numbers("b", 100_000), "?a = ?b"), roomy},
		{"sort", orderBy(pairs, "?b", 0), roomy},
		{"spilled sort", orderBy(pairs, "?b", 0), budget.MinCeiling},
	} {
		b.Run(test.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := New(test.limit).Run(b.Context(), test.node, nil, func([]Row) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
