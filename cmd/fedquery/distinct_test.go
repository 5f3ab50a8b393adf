package main

import (
	"errors"
	"strconv"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/rdf"
)

func TestDistinctGivesEachStatementOnceInAnyMemory(t *testing.T) {
	want := map[rdf.Quad]bool{}
	for i := range 2000 {
		text := strconv.Itoa(i)
		for _, object := range []rdf.Term{rdf.String(text), rdf.Blank(text), rdf.LangString(text, "en")} {
			triple := rdf.Triple{Subject: rdf.IRI("urn:s"), Predicate: rdf.IRI("urn:p"), Object: object}
			want[rdf.Quad{Triple: triple}], want[rdf.Quad{Triple: triple, Graph: rdf.IRI("urn:g")}] = true, true
		}
	}
	// A partial answer keeps all that it has.
	thrice := func(emit func(rdf.Quad) error) error {
		for range 3 {
			for quad := range want {
				if err := emit(quad); err != nil {
					return err
				}
			}
		}
		return fedquery.ErrPartial
	}
	for _, memory := range []int64{1, 256 << 10, 1 << 30} {
		got := map[rdf.Quad]bool{}
		err := distinct(t.Context(), memory, thrice)(func(quad rdf.Quad) error {
			if got[quad] || !want[quad] {
				t.Fatalf("in %d bytes, %v is repeated or made up", memory, quad)
			}
			got[quad] = true
			return nil
		})
		if !errors.Is(err, fedquery.ErrPartial) || len(got) != len(want) {
			t.Errorf("in %d bytes, got %d statements of %d, and %v", memory, len(got), len(want), err)
		}
	}
}
