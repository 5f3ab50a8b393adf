package xsd

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// The 64-bit paths and the big ones must both agree with rational arithmetic, most of all where one hands over.
func TestArithmeticAgreesWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	rational := func(text string) *big.Rat {
		x, _ := new(big.Rat).SetString(text)
		return x
	}
	draw := func() (Number, *big.Rat) {
		n := new(big.Int).Lsh(big.NewInt(r.Int64N(7)-3), uint([]int{0, 3, 31, 53, 62, 63, 90}[r.IntN(7)]))
		scale := []int64{0, 0, 1, 9, 18, 25}[r.IntN(6)]
		x := new(big.Rat).SetFrac(n.Add(n, big.NewInt(r.Int64N(3)-1)), new(big.Int).Exp(big.NewInt(10), big.NewInt(scale), nil))
		return ParseNumber(x.FloatString(int(scale)), "decimal"), x
	}
	for range 5000 {
		a, x := draw()
		b, y := draw()
		for operator, want := range map[byte]*big.Rat{
			'+': new(big.Rat).Add(x, y), '-': new(big.Rat).Sub(x, y), '*': new(big.Rat).Mul(x, y),
		} {
			if got, err := Calculate(operator, a, b); err != nil || rational(got.String()).Cmp(want) != 0 {
				t.Fatalf("%v %c %v: got %v, %v", a, operator, b, got, err)
			}
		}
		if product, _ := Calculate('*', a, b); y.Sign() != 0 {
			if got, err := Calculate('/', product, b); err != nil || got.String() != a.String() {
				t.Fatalf("%v / %v: got %v, %v", product, b, got, err)
			}
		}
		floor := func(x *big.Rat) string { return new(big.Int).Div(x.Num(), x.Denom()).String() }
		if a.Floor().Plain() != floor(x) || a.Round().Plain() != floor(new(big.Rat).Add(x, big.NewRat(1, 2))) {
			t.Fatalf("%v: floor %v, round %v", a, a.Floor(), a.Round())
		}
		if nearest, _ := x.Float64(); CompareExactly(a, b) != x.Cmp(y) || a.Float64() != nearest {
			t.Fatalf("%v: compares to %v as %d, and is the double %v", a, b, CompareExactly(a, b), a.Float64())
		}
	}
}

func TestQuotientsAndRounding(t *testing.T) {
	number := func(text string) Number { return ParseNumber(text, "decimal") }
	for _, c := range [][3]string{
		{"1", "3", "0.333333333333333333333333"},
		{"2", "-3", "-0.666666666666666666666667"},
		{"1000", "3", "333.333333333333333333333333"},
		{"0.0000000000000000000001", "8", "0.0000000000000000000000125"},
		{"1", "0.0000000000000000000001", "10000000000000000000000.0"},
	} {
		if got, err := Calculate('/', number(c[0]), number(c[1])); err != nil || got.String() != c[2] {
			t.Errorf("%s / %s: got %v, %v", c[0], c[1], got, err)
		}
	}
	for text, want := range map[string]string{
		"2.5": "3.0 2.0 2", "3.5": "4.0 4.0 3", "-2.5": "-2.0 -2.0 -2", "-3.5": "-3.0 -4.0 -3", "-7.0": "-7.0 -7.0 -7",
	} {
		if n := number(text); fmt.Sprint(n.Ceil(), n.RoundHalfToEven(), n.As(Integer)) != want {
			t.Errorf("%s: got %v, %v and %v, want %s", text, n.Ceil(), n.RoundHalfToEven(), n.As(Integer), want)
		}
	}
	longest := number(strings.Repeat("9", MaxDigits))
	if _, err := Calculate('-', longest, FromInt(1)); err != nil {
		t.Error(err)
	}
	if _, err := Calculate('+', longest, FromInt(1)); !errors.Is(err, ErrTooLong) {
		t.Errorf("one more digit gives %v", err)
	}
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		start := time.Unix(r.Int64N(2e11)-5e10, r.Int64N(1e9)).In(time.FixedZone("", 60*(r.IntN(2*MaxZone)-MaxZone)))
		step := time.Duration(r.Int64N(2e18) - 1e18)
		m, ok := ParseMoment(start.Format(time.RFC3339Nano), "dateTime")
		d, _ := newDuration(DayTime, 0, 0, int64(step))
		end, err := m.Add(d)
		if want := start.Add(step).Format(time.RFC3339Nano); !ok || err != nil || m.Unix() != start.Unix() || end.String() != want {
			t.Fatalf("%v + %v: got %v, want %s", start, d, end, want)
		}
		reread, _ := ParseDuration(d.String(), "dayTimeDuration")
		if back, _ := end.Sub(m); back != d || reread != d {
			t.Fatalf("%v came back as %v and %v", d, back, reread)
		}
	}
}

func TestIllFormedValues(t *testing.T) {
	for name, texts := range map[string][]string{
		"integer":  {"", "+", "1.0", " 1", "1_0"},
		"decimal":  {".", "1.2.3", "1e0"},
		"double":   {"", "e", "inf", "Infinity", "-NaN", "1e"},
		"date":     {"999-01-01", "02000-01-01", "2000-1-01", "1900-02-29", "2000-01-01+14:01", "2000-01-01T"},
		"time":     {"24:00:01", "10:00", "10:00:60", "10:00:00."},
		"duration": {"P", "PT", "P1S", "P1M1Y", "P-1D", "P1.5D", "P99999999999999999999D"},
	} {
		for _, text := range texts {
			_, isMoment := ParseMoment(text, name)
			if _, isDuration := ParseDuration(text, name); isMoment || isDuration || ParseNumber(text, name).Valid() {
				t.Errorf("%q was read as a %s", text, name)
			}
		}
	}
}
