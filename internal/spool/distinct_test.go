package spool

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/rdf"
)

// inBothSizes runs a test with room for everything and with almost none.
func inBothSizes(t *testing.T, test func(t *testing.T, memory *budget.Budget)) {
	for name, limit := range map[string]int64{"in memory": 1 << 30, "on disk": 1 << 10} {
		t.Run(name, func(t *testing.T) {
			memory := budget.New(limit)
			test(t, memory)
			if memory.Used() != 0 {
				t.Errorf("%d bytes are still counted", memory.Used())
			}
		})
	}
}

// pairs returns rows with repeats, and the set of values of each key.
func pairs(t *testing.T, memory *budget.Budget) (*Distinct, map[rdf.Term]map[rdf.Term]bool) {
	random, rows, want := rand.New(rand.NewPCG(1, 2)), NewDistinct(memory, 2, 1), map[rdf.Term]map[rdf.Term]bool{}
	for range 12_000 {
		key, value := rdf.IRI(strconv.Itoa(random.IntN(2000))), rdf.LangString(strconv.Itoa(random.IntN(8)), "en")
		if want[key] == nil {
			want[key] = map[rdf.Term]bool{}
		}
		want[key][value] = true
		if err := rows.Add([]rdf.Term{key, value}); err != nil {
			t.Fatal(err)
		}
	}
	if spilled := rows.partitions != nil; spilled != (memory.Limit() < 1<<20) {
		t.Fatalf("spilled is %v", spilled)
	}
	return rows, want
}

func checkValues(t *testing.T, key rdf.Term, got []rdf.Term, want map[rdf.Term]bool) {
	t.Helper()
	if len(got) != len(want) || slices.ContainsFunc(got, func(value rdf.Term) bool { return !want[value] }) {
		t.Fatalf("%v has %v, want %v", key, got, want)
	}
}

func TestDistinctGivesEachKeyOnceWithItsRows(t *testing.T) {
	inBothSizes(t, func(t *testing.T, memory *budget.Budget) {
		rows, want := pairs(t, memory)
		defer rows.Close()
		err := rows.Each(t.Context(), func(group [][]rdf.Term) error {
			var values []rdf.Term
			for _, row := range group {
				values = append(values, row[1])
			}
			checkValues(t, group[0][0], values, want[group[0][0]])
			delete(want, group[0][0])
			return nil
		})
		if err != nil || len(want) > 0 {
			t.Errorf("%d keys are missing, error %v", len(want), err)
		}
	})
}

func TestDistinctRefusesOneKeyThatDoesNotFit(t *testing.T) {
	rows := NewDistinct(budget.New(1<<10), 2, 1)
	defer rows.Close()
	for i := range 3000 {
		if err := rows.Add([]rdf.Term{rdf.IRI("k"), rdf.IRI(strconv.Itoa(i))}); err != nil {
			t.Fatal(err)
		}
	}
	if err := rows.Each(t.Context(), func([][]rdf.Term) error { return nil }); !errors.Is(err, budget.ErrMemory) {
		t.Errorf("got %v", err)
	}
}

func TestIndexFindsTheTermsOfEachKey(t *testing.T) {
	inBothSizes(t, func(t *testing.T, memory *budget.Budget) {
		rows, want := pairs(t, memory)
		defer rows.Close()
		index, err := rows.Index(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer index.Close()
		for i := range 2500 {
			key := rdf.IRI(strconv.Itoa(i))
			got, err := index.Find(nil, key)
			if err != nil {
				t.Fatal(err)
			}
			checkValues(t, key, got, want[key])
		}
	})
}

func TestRepeatsAreFoundAcrossWriters(t *testing.T) {
	inBothSizes(t, func(t *testing.T, memory *budget.Budget) {
		random, repeats, want := rand.New(rand.NewPCG(1, 2)), NewRepeats(memory), map[uint64]bool{0: true}
		defer repeats.Close()
		first, second := repeats.Writer(), repeats.Writer()
		first.Add(0)
		first.Add(0)
		for i := range 400_000 {
			hash := random.Uint64()
			first.Add(hash)
			if i%10_000 == 0 {
				second.Add(hash)
				want[hash] = true
			}
		}
		first.Flush()
		second.Flush()
		if got, err := repeats.Find(1000); err != nil || !maps.Equal(got, want) {
			t.Errorf("got %d repeats, want %d; error %v", len(got), len(want), err)
		}
	})
}
