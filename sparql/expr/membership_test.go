package expr

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// awkwardTerms are equal to each other, or cannot be compared, in every way that = knows.
func awkwardTerms(t *testing.T) (terms []rdf.Term) {
	for text := range strings.FieldsSeq(`:a :b "1" "a" "a"@en "a"@de 1 01 1.0 1e0 "1"^^xsd:float "1"^^xsd:byte 2 0 -0e0
		0.1 0.1e0 "0.1"^^xsd:float "NaN"^^xsd:double "INF"^^xsd:float "INF"^^xsd:double 1e300
		1000000000000000000000000000000000000000000 16777216 16777217 16777217.0 16777217e0 16777217.0000000000001
		"16777216"^^xsd:float "16777218"^^xsd:float 9007199254740993 9007199254740992e0
		true "1"^^xsd:boolean false "x"^^xsd:integer "y"^^xsd:integer "1"^^:type
		"2026-01-01T12:00:00Z"^^xsd:dateTime "2026-01-01T13:00:00+01:00"^^xsd:dateTime "2026-01-01T12:00:00"^^xsd:dateTime
		"2026-01-01"^^xsd:date "2026-01-01Z"^^xsd:date "2026-01-02+14:00"^^xsd:date "2026-01-01-10:00"^^xsd:date
		"2026-01-03"^^xsd:date "2025-12-01Z"^^xsd:date "2026"^^xsd:gYear "24:00:00"^^xsd:time "00:00:00"^^xsd:time
		"P1D"^^xsd:duration "PT24H"^^xsd:dayTimeDuration "P1M"^^xsd:duration "P30D"^^xsd:duration
		"[1]"^^cdt:List "[1.0]"^^cdt:List "[_:a]"^^cdt:List "[_:b]"^^cdt:List "[1,2]"^^cdt:List "{1:2}"^^cdt:Map`) {
		terms = append(terms, termOf(t, text))
	}
	for _, object := range []string{"1", "1.0", `"1"^^:type`} {
		terms = append(terms, rdf.TripleTerm(rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: termOf(t, object)}))
	}
	return terms
}

func TestEqualValuesHaveEqualHashes(t *testing.T) {
	terms := awkwardTerms(t)
	for _, a := range terms {
		for _, b := range terms {
			for _, precision := range []Precision{AsDouble, AsFloat} {
				x, hashedA := HashValue(a, precision)
				y, hashedB := HashValue(b, precision)
				if equalTerms(a, b) == yes && hashedA && hashedB && x != y {
					t.Errorf("%v = %v, but their hashes at precision %d differ", a, b, precision)
				}
			}
		}
	}
}

func TestLongListsMeanWhatSingleComparisonsDo(t *testing.T) {
	terms, random, env := awkwardTerms(t), rand.New(rand.NewPCG(1, 2)), newEnv(new([]string))
	for range 400 {
		var list []rdf.Term
		args, x := []algebra.Expr{algebra.Var("x")}, algebra.Var("x")
		var equalities, inequalities []algebra.Expr
		for range 5 + random.IntN(4) {
			constant := &algebra.Term{Term: terms[random.IntN(len(terms))]}
			list, args = append(list, constant.Term), append(args, constant)
			equalities = append(equalities, algebra.Apply("=", constant, x))
			inequalities = append(inequalities, algebra.Apply("!=", x, constant))
		}
		for _, e := range []algebra.Expr{
			algebra.Apply("IN", args...), algebra.Apply("!", algebra.Apply("NOT IN", args...)),
			algebra.Apply("||", equalities...), algebra.Apply("!", algebra.Apply("&&", inequalities...)),
		} {
			evaluate := Compile(e, env)
			for _, term := range append(terms, rdf.Term{}) {
				want := no
				for _, constant := range list {
					want = want.or(equalTerms(term, constant))
				}
				if got := evaluate([]rdf.Term{term}); got != want.asValue().term {
					t.Fatalf("%s with ?x = %v gives %v, want %v", sparql.PrintExpr(e, nil), term, got, want.asValue().term)
				}
			}
		}
	}
}

func TestValueIndexNarrowsTheSearch(t *testing.T) {
	const size = 2000
	float := rdf.XSDNamespace + "float"
	for _, test := range []struct {
		indexed, probed string
		from            int
	}{{rdf.XSDInteger, rdf.XSDDouble, 1e15}, {float, rdf.XSDInteger, 0}, {rdf.XSDDecimal, float, 0}} {
		hashOf := func(i int, datatype string, precision Precision) (uint64, bool) {
			return HashValue(rdf.Literal(strconv.Itoa(test.from+i), datatype), precision)
		}
		index := NewValueIndex(size, func(i int, p Precision) (uint64, bool) { return hashOf(i, test.indexed, p) })
		got := slices.Collect(index.Candidates(func(p Precision) (uint64, bool) { return hashOf(77, test.probed, p) }))
		if !slices.Equal(got, []int{77}) {
			t.Errorf("%v: %d candidates", test, len(got))
		}
	}
}

func TestChainsBecomeLists(t *testing.T) {
	got := Conjuncts(parse(t, `?x != 1 && STR(?y) != "a" && 2 != ?x && (RAND() != 1 && RAND() != 2) && STR(?y) != "b"`))
	want := `?x NOT IN (1, 2) && STR(?y) NOT IN ("a", "b") && RAND() != 1 && RAND() != 2`
	if text := Show(algebra.And(got...)); text != want {
		t.Errorf("got %s", text)
	}
}
