package xsd

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
)

// The ways in which a computation fails.
var (
	ErrUndefined  = errors.New("the operation is not defined for these values")
	ErrTooLong    = fmt.Errorf("a number has more than %d digits", MaxDigits)
	ErrOutOfRange = errors.New("a date or duration reaches beyond 99,999,999,999 years")
)

// Calculate applies '+', '-', '*' or '/' after promoting both operands to one type.
func Calculate(operator byte, a, b Number) (Number, error) {
	if !a.Valid() || !b.Valid() {
		return Number{}, ErrUndefined
	}
	kind := max(a.kind, b.kind)
	if kind >= Float {
		return FromFloat(calculateFloating(operator, a.As(kind).Float64(), b.As(kind).Float64()), kind), nil
	}
	if operator == '/' {
		if b.Sign() == 0 {
			return Number{}, ErrUndefined
		}
		kind = Decimal
	}
	if n, ok := calculateSmall(operator, a, b); ok {
		n.kind = kind
		return n, nil
	}
	return calculateBig(operator, a.decimal(), b.decimal(), kind)
}

func calculateFloating(operator byte, x, y float64) float64 {
	switch operator {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	}
	return x / y
}

func calculateSmall(operator byte, a, b Number) (Number, bool) {
	if operator == '*' {
		product, ok := multiply(a.small, b.small)
		scale := a.scale + b.scale
		return Number{small: product, scale: scale}, ok && a.big == nil && b.big == nil && scale <= smallDigits
	}
	x, y, ok := aligned(a, b)
	if !ok {
		return Number{}, false
	}
	switch operator {
	case '-':
		y = -y
	case '/':
		return Number{small: x / y}, x%y == 0
	}
	sum := x + y
	return Number{small: sum, scale: max(a.scale, b.scale)}, (sum > x) == (y > 0)
}

// multiply never returns math.MinInt64 as a success, so its result can be negated.
func multiply(x, y int64) (int64, bool) {
	high, low := bits.Mul64(uint64(max(x, -x)), uint64(max(y, -y)))
	return x * y, high == 0 && low <= math.MaxInt64
}

// aligned returns the coefficients of two exact numbers at their common scale, if both fit 64 bits.
func aligned(a, b Number) (x, y int64, ok bool) {
	scale := max(a.scale, b.scale)
	x, xFits := multiply(a.small, powersOfTen[scale-a.scale])
	y, yFits := multiply(b.small, powersOfTen[scale-b.scale])
	return x, y, xFits && yFits && a.big == nil && b.big == nil
}

func calculateBig(operator byte, x, y *decimal, kind NumberKind) (Number, error) {
	var d *decimal
	switch operator {
	case '+':
		d = x.plus(y)
	case '-':
		d = x.plus(y.negated())
	case '*':
		d = x.times(y)
	default:
		d = x.over(y)
	}
	if kind == Decimal {
		d = d.reduced()
	}
	if d.isTooLong() {
		return Number{}, ErrTooLong
	}
	return fromBig(d, kind), nil
}

// Compare orders two valid numbers after promotion, as the operators do. It reports false if one is NaN.
func Compare(a, b Number) (order int, ordered bool) {
	if kind := max(a.kind, b.kind); kind >= Float {
		x, y := a.As(kind).Float64(), b.As(kind).Float64()
		return cmp.Compare(x, y), !math.IsNaN(x) && !math.IsNaN(y)
	}
	return CompareExactly(a, b), true
}

// CompareExactly orders two valid numbers without rounding either, which makes it transitive. NaN comes first.
func CompareExactly(a, b Number) int {
	switch {
	case a.kind >= Float && b.kind >= Float:
		return cmp.Compare(a.Float64(), b.Float64())
	case b.kind >= Float:
		return -CompareExactly(b, a)
	case a.kind >= Float:
		if f := a.Float64(); math.IsNaN(f) || math.IsInf(f, 0) {
			return cmp.Compare(f, 0)
		} else if order := cmp.Compare(f, b.Float64()); order != 0 || b.IsDouble() {
			return order
		}
	default:
		if x, y, ok := aligned(a, b); ok {
			return cmp.Compare(x, y)
		}
	}
	return a.decimal().compare(b.decimal())
}

// IsDouble reports whether Float64 is certain to lose nothing.
func (n Number) IsDouble() bool {
	return n.kind >= Float || n.big == nil && n.scale == 0 && -1<<53 < n.small && n.small < 1<<53
}

// Negate returns -n.
func (n Number) Negate() Number {
	switch {
	case n.kind >= Float:
		return FromFloat(-n.Float64(), n.kind)
	case n.big != nil || n.small == math.MinInt64:
		return fromBig(n.decimal().negated(), n.kind)
	}
	n.small = -n.small
	return n
}

// Abs returns n without its sign.
func (n Number) Abs() Number {
	if n.Sign() < 0 || n.kind >= Float && math.Signbit(n.Float64()) {
		return n.Negate()
	}
	return n
}

// Floor rounds down.
func (n Number) Floor() Number { return n.round(math.Floor, down) }

// Ceil rounds up.
func (n Number) Ceil() Number { return n.round(math.Ceil, up) }

// RoundHalfToEven rounds to the nearest whole number, and a half to the even one.
func (n Number) RoundHalfToEven() Number { return n.round(math.RoundToEven, halfToEven) }

// Round rounds to the nearest whole number, and a half towards positive infinity.
func (n Number) Round() Number {
	return n.round(func(f float64) float64 {
		whole := math.Floor(f)
		if f-whole >= 0.5 {
			whole++
		}
		return math.Copysign(whole, f)
	}, halfUp)
}

func (n Number) round(floating func(float64) float64, mode rounding) Number {
	if n.kind >= Float {
		return FromFloat(floating(n.Float64()), n.kind)
	}
	return n.roundExact(mode)
}

func (n Number) roundExact(mode rounding) Number {
	if n.big == nil && n.scale == 0 {
		return n
	}
	return fromBig(n.decimal().rounded(mode), n.kind)
}

// Sum adds numbers so that the total does not depend on their order. The zero Sum is the integer 0.
type Sum struct {
	exact Number
	// floating is the widest floating kind seen. Those values add up to the exact sum of partials (Shewchuk's
	// method), or to special once an infinity or NaN has come up.
	floating NumberKind
	partials []float64
	special  float64
}

// Add adds n.
func (s *Sum) Add(n Number) (err error) {
	if n.kind < Float {
		const half = 1 << 62
		alike := n.kind == s.exact.kind && n.Valid() && n.scale == s.exact.scale && n.big == nil && s.exact.big == nil
		if alike && max(n.small, s.exact.small) < half && min(n.small, s.exact.small) > -half {
			s.exact.small += n.small
			return nil
		}
		s.exact, err = Calculate('+', cmp.Or(s.exact, FromInt(0)), n)
		return err
	}
	s.floating = max(s.floating, n.kind)
	x, kept := n.Float64(), s.partials[:0]
	for _, y := range s.partials {
		if math.Abs(x) < math.Abs(y) {
			x, y = y, x
		}
		high := x + y
		if low := y - (high - x); low != 0 {
			kept = append(kept, low)
		}
		x = high
	}
	if math.IsNaN(x) || math.IsInf(x, 0) {
		s.special, s.partials = s.special+x, nil
	} else {
		s.partials = append(kept, x) //nolint:gocritic // kept reuses the array of s.partials
	}
	return nil
}

// Total returns the sum so far.
func (s *Sum) Total() Number {
	exact := cmp.Or(s.exact, FromInt(0))
	switch {
	case s.floating == NoNumber:
		return exact
	case s.special != 0:
		return FromFloat(s.special, s.floating)
	}
	const allBits = 2200 // from the greatest double down to the least
	total := new(big.Float).SetPrec(allBits).SetFloat64(exact.As(s.floating).Float64())
	for _, partial := range s.partials {
		total.Add(total, big.NewFloat(partial))
	}
	f, _ := total.Float64()
	return FromFloat(f, s.floating)
}
