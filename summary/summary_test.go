package summary

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

func TestEveryCharacterThatFoldsToASCIIIsListed(t *testing.T) {
	text := algebra.Var("text")
	bothCases := expr.Compile(algebra.Apply("CONCAT", algebra.Apply("LCASE", text), algebra.Apply("UCASE", text)),
		expr.Env{Slot: func(string) int { return 0 }})
	for r := rune(utf8.RuneSelf); r <= unicode.MaxRune; r++ {
		if !unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt) {
			continue
		}
		cases := bothCases([]rdf.Term{rdf.String(string(r))}).Value() + string(unicode.SimpleFold(r))
		if strings.ContainsFunc(cases, func(r rune) bool { return r < utf8.RuneSelf }) && !strings.ContainsRune(foldsToASCII, r) {
			t.Errorf("%U is missing", r)
		}
	}
}

func TestOverlapsConnectAllSetsThatShareATerm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	const n = 4
	apart := 0
	for range 2000 {
		var held [2 * n][]rdf.Term
		var sets [2 * n]*Terms
		for i := range sets {
			var tally termTally
			for range random.IntN(3) {
				term := rdf.IRI(fmt.Sprintf("http://h%d.example/%d", random.IntN(3), random.IntN(3)))
				if random.IntN(8) == 0 {
					term = rdf.Literal("1", rdf.XSDInteger)
				}
				held[i] = append(held[i], term)
				tally.add(term)
			}
			switch sets[i] = new(tally.terms()); random.IntN(20) {
			case 0:
				sets[i] = nil
			case 1, 2, 3:
				sets[i].Hashes = nil
			}
		}
		component := []int{0, 1, 2, 3, 4, 5, 6, 7}
		for i, j := range Overlaps(sets[:n], sets[n:]) {
			from, to := component[i], component[n+j]
			for k := range component {
				if component[k] == from {
					component[k] = to
				}
			}
		}
		for i := range n {
			for j := n; j < 2*n; j++ {
				if component[i] == component[j] {
					continue
				}
				if apart++; slices.ContainsFunc(held[i], func(term rdf.Term) bool { return slices.Contains(held[j], term) }) {
					t.Fatalf("sets %d and %d of %v are not connected", i, j, held)
				}
			}
		}
	}
	if apart < 2000 {
		t.Errorf("only %d pairs were kept apart", apart)
	}
}
