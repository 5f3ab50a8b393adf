package xsd

import (
	"math/big"
	"strings"
)

// decimal is an exact number of any length: coefficient / 10^scale. It is never changed.
type decimal struct {
	coefficient *big.Int
	scale       int
}

// parseDecimal reads digits with an optional sign and point.
func parseDecimal(lexical string) *decimal {
	whole, fraction, _ := strings.Cut(lexical, ".")
	coefficient, _ := new(big.Int).SetString(whole+fraction, 10)
	return &decimal{coefficient, len(fraction)}
}

func powerOfTen(exponent int) *big.Int {
	if exponent <= smallDigits {
		return big.NewInt(powersOfTen[exponent])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// at returns the coefficient at a scale that is no less than d's own.
func (d *decimal) at(scale int) *big.Int {
	if scale == d.scale {
		return d.coefficient
	}
	return new(big.Int).Mul(d.coefficient, powerOfTen(scale-d.scale))
}

func (d *decimal) digits() string { return strings.TrimPrefix(d.coefficient.String(), "-") }

func (d *decimal) negated() *decimal { return &decimal{new(big.Int).Neg(d.coefficient), d.scale} }

func (d *decimal) compare(e *decimal) int {
	scale := max(d.scale, e.scale)
	return d.at(scale).Cmp(e.at(scale))
}

func (d *decimal) plus(e *decimal) *decimal {
	scale := max(d.scale, e.scale)
	return &decimal{new(big.Int).Add(d.at(scale), e.at(scale)), scale}
}

func (d *decimal) times(e *decimal) *decimal {
	return &decimal{new(big.Int).Mul(d.coefficient, e.coefficient), d.scale + e.scale}
}

// quotientDigits is how many significant digits, at the least, follow the whole part of a quotient.
const quotientDigits = 24

// over divides by a number other than zero. The quotient has no fewer digits than the operands together.
func (d *decimal) over(e *decimal) *decimal {
	x, y := d.digits(), e.digits()
	whole := max(0, len(x)-d.scale-(len(y)-e.scale))
	shift := max(whole+quotientDigits, len(x)+len(y)) - (len(x) - len(y))
	if x >= strings.TrimRight(y, "0") { // The quotient then has one more digit.
		shift--
	}
	if e.coefficient.Sign() < 0 {
		d, e = d.negated(), e.negated()
	}
	return &decimal{quotient(d.at(d.scale+shift), e.coefficient, halfToEven), d.scale + shift - e.scale}
}

// rounding says whether a number that is not whole goes up from its floor. half compares its fraction with 0.5.
type rounding func(floor *big.Int, half int) bool

func down(*big.Int, int) bool                  { return false }
func up(*big.Int, int) bool                    { return true }
func towardsZero(floor *big.Int, _ int) bool   { return floor.Sign() < 0 }
func halfUp(_ *big.Int, half int) bool         { return half >= 0 }
func halfToEven(floor *big.Int, half int) bool { return half > 0 || half == 0 && floor.Bit(0) == 1 }

// quotient divides by a positive number, and rounds.
func quotient(x, y *big.Int, goesUp rounding) *big.Int {
	floor, rest := new(big.Int).DivMod(x, y, new(big.Int))
	if rest.Sign() != 0 && goesUp(floor, rest.Lsh(rest, 1).Cmp(y)) {
		floor.Add(floor, big.NewInt(1))
	}
	return floor
}

func (d *decimal) rounded(mode rounding) *decimal {
	scale := max(d.scale, 0)
	return &decimal{quotient(d.at(scale), powerOfTen(scale), mode), 0}
}

// reduced drops the zeros at the end of the coefficient, which may make the scale negative.
func (d *decimal) reduced() *decimal {
	if d.coefficient.Sign() == 0 {
		return &decimal{d.coefficient, 0}
	}
	digits := d.digits()
	zeros := len(digits) - len(strings.TrimRight(digits, "0"))
	if zeros == 0 {
		return d
	}
	return &decimal{new(big.Int).Quo(d.coefficient, powerOfTen(zeros)), d.scale - zeros}
}

// isTooLong reports whether d takes more than MaxDigits to write. A digit holds more than three bits.
func (d *decimal) isTooLong() bool {
	return d.coefficient.BitLen()/3+1+max(d.scale, -d.scale) > MaxDigits &&
		max(1, len(d.digits())-d.scale)+max(0, d.scale) > MaxDigits
}

// String writes d without an exponent.
func (d *decimal) String() string {
	text := d.digits() + strings.Repeat("0", max(0, -d.scale))
	if d.scale > 0 {
		text = strings.Repeat("0", max(0, d.scale+1-len(text))) + text
		text = text[:len(text)-d.scale] + "." + text[len(text)-d.scale:]
	}
	if d.coefficient.Sign() < 0 {
		return "-" + text
	}
	return text
}
