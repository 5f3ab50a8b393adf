package expr

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
)

func TestOrderOfTerms(t *testing.T) {
	keys := []SortKey{{}, KeyOf(rdf.Blank("b"))}
	for text := range strings.FieldsSeq(`:a :b "NaN"^^xsd:double "-INF"^^xsd:float -1 0.1 0.1e0 "0.1"^^xsd:float 9 10
		9007199254740992e0 9007199254740993 "INF"^^xsd:double "1999"^^xsd:gYear "2000-01-01T01:00:00+02:00"^^xsd:dateTime
		"2000-01-01"^^xsd:date "PT9H"^^xsd:duration "P1D"^^xsd:duration false true "B" "a" "a"@en "a"@fr "b"@de
		"[null]"^^cdt:List "[9]"^^cdt:List "[10]"^^cdt:List "{}"^^cdt:Map "x"^^xsd:integer`) {
		keys = append(keys, KeyOf(termOf(t, text)))
	}
	keys = append(keys, KeyOf(termOf(t, "<<(:a :p 9)>>")), KeyOf(termOf(t, "<<(:a :p 10)>>")))
	for i := 1; i < len(keys); i++ {
		if CompareKeys(&keys[i-1], &keys[i]) >= 0 {
			t.Errorf("%v is not before %v", keys[i-1].term, keys[i].term)
		}
	}
}

// randomTerm draws from small pools, so that ties and near ties are common.
func randomTerm(r *rand.Rand, depth int) rdf.Term {
	pick := func(choices string) string {
		all := strings.Split(choices, " ")
		return all[r.IntN(len(all))]
	}
	typed := func(lexical, types string) rdf.Term { return typedValue(lexical, pick(types)).term }
	zone := pick("  Z +14:00 -14:00 +01:00")
	switch kind := r.IntN(12); {
	case kind < 4:
		return typed(pick("0 -0 1 01 0.1 0.10000000000000000001 0.100000001490116119384765625 16777216 16777217 9007199254740992 "+
			"9007199254740993 -9007199254740993 NaN INF -INF 1"+strings.Repeat("0", 400)), "integer decimal decimal float double long")
	case kind == 4:
		return typed(pick("1999-12-31 2000-01-01")+pick("T00:00:00 T10:00:00.5 T24:00:00")+zone, "dateTime")
	case kind == 5:
		name, lexical, _ := strings.Cut(pick("date=2000-01-01 date=1999-12-31 gYear=2000 time=10:00:00 gDay=---01"), "=")
		return typed(lexical+zone, name)
	case kind == 6:
		return typed(pick("P1M P30D P31D PT720H -PT0.5S -PT1S P1Y P365D P1M1D"), "duration duration dayTimeDuration")
	case kind == 7:
		return []rdf.Term{{}, rdf.IRI(pick("a b")), rdf.Blank(pick("a b")), typed(pick("1 true 0 x"), "boolean")}[r.IntN(4)]
	case kind == 8 || depth == 0:
		return rdf.DirLangString(pick("a b"), pick(" en fr"), pick(" ltr"))
	case kind == 9:
		return rdf.TripleTerm(rdf.Triple{Subject: rdf.IRI(pick("a b")), Predicate: rdf.IRI("p"), Object: randomTerm(r, depth-1)})
	case kind == 10:
		list, _ := cdt.NewList([]rdf.Term{randomTerm(r, depth-1), randomTerm(r, depth-1)}[:r.IntN(3)])
		return list
	}
	m, _ := cdt.NewMap([]cdt.Entry{{Key: rdf.String(pick("a b")), Value: randomTerm(r, depth-1)}})
	return m
}

func TestCompareKeysIsATotalOrder(t *testing.T) {
	const size = 150
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			var keys [size]SortKey
			var operands [size]operand
			for i := range size {
				keys[i] = KeyOf(randomTerm(r, 2))
				operands[i] = decode(value{term: keys[i].term})
			}
			// A relation is a total order, ties allowed, exactly when it agrees with each item's count of lesser ones.
			var order [size][size]int
			var lesser [size]int
			for i := range size {
				for j := range size {
					if order[i][j] = CompareKeys(&keys[i], &keys[j]); order[i][j] > 0 {
						lesser[i]++
					}
				}
			}
			for i := range size {
				for j := range size {
					if order[i][j] != max(-1, min(1, lesser[i]-lesser[j])) {
						t.Fatalf("no total order has %v and %v compare as %d", keys[i].term, keys[j].term, order[i][j])
					}
					if keys[i].parts == nil && compare(&operands[i], &operands[j]) == less && order[i][j] >= 0 {
						t.Fatalf("%v < %v, but it does not sort first", keys[i].term, keys[j].term)
					}
				}
			}
		})
	}
}
