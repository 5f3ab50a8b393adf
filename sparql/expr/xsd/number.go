package xsd

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// MaxDigits bounds the length of an integer or decimal, whether read or computed.
const MaxDigits = 10_000

// NumberKind is a numeric type. Of two operands, the lesser kind is promoted to the greater.
type NumberKind uint8

// The numeric types. NoNumber is the kind of the zero Number.
const (
	NoNumber NumberKind = iota
	Integer
	Decimal
	Float
	Double
)

// Number is an immutable numeric value. The zero Number stands for "not numeric".
type Number struct {
	kind NumberKind
	// An integer or decimal is small / 10^scale unless big is set. A float or double keeps its bits in small.
	scale uint8
	small int64
	big   *decimal
}

const smallDigits = 18

var powersOfTen = [smallDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// FromInt returns an xsd:integer.
func FromInt(i int64) Number { return Number{kind: Integer, small: i} }

// FromFloat returns an xsd:float or an xsd:double.
func FromFloat(f float64, kind NumberKind) Number {
	if kind == Float {
		f = float64(float32(f))
	}
	return Number{kind: kind, small: int64(math.Float64bits(f))}
}

func fromBig(d *decimal, kind NumberKind) Number {
	if 0 <= d.scale && d.scale <= smallDigits && d.coefficient.BitLen() < 64 {
		return Number{kind: kind, scale: uint8(d.scale), small: d.coefficient.Int64()}
	}
	return Number{kind: kind, big: d}
}

// KindOf returns the primitive kind of a numeric type, and NoNumber for any other type.
func KindOf(typeName string) NumberKind {
	switch typeName {
	case "integer", "int", "long", "short", "byte", "unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte",
		"nonNegativeInteger", "positiveInteger", "nonPositiveInteger", "negativeInteger":
		return Integer
	case "decimal":
		return Decimal
	case "float":
		return Float
	case "double":
		return Double
	}
	return NoNumber
}

// ParseNumber returns the zero Number unless lexical is a value of the named type.
func ParseNumber(lexical, typeName string) Number {
	switch kind := KindOf(typeName); kind {
	case Integer, Decimal:
		if n := ParseExact(lexical, kind); n.Fits(typeName) {
			return n
		}
	case Float, Double:
		return parseFloating(lexical, kind)
	}
	return Number{}
}

// Fits reports whether n lies in the range of a type derived from xsd:integer. Other types set no bounds.
func (n Number) Fits(typeName string) bool {
	within := func(low, high int64) bool {
		i, ok := n.Int()
		return ok && low <= i && i <= high
	}
	switch typeName {
	case "long":
		return within(math.MinInt64, math.MaxInt64)
	case "int":
		return within(math.MinInt32, math.MaxInt32)
	case "short":
		return within(math.MinInt16, math.MaxInt16)
	case "byte":
		return within(math.MinInt8, math.MaxInt8)
	case "unsignedLong":
		return n.Sign() >= 0 && CompareExactly(n, ParseExact("18446744073709551615", Integer)) <= 0
	case "unsignedInt":
		return within(0, math.MaxUint32)
	case "unsignedShort":
		return within(0, math.MaxUint16)
	case "unsignedByte":
		return within(0, math.MaxUint8)
	case "nonNegativeInteger":
		return n.Sign() >= 0
	case "positiveInteger":
		return n.Sign() > 0
	case "nonPositiveInteger":
		return n.Sign() <= 0
	case "negativeInteger":
		return n.Sign() < 0
	}
	return true
}

func unsigned(text string) string {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:]
	}
	return text
}

// ParseExact is ParseNumber for an Integer or a Decimal.
func ParseExact(lexical string, kind NumberKind) Number {
	n, digits, point := Number{kind: kind}, 0, -1
	for _, c := range []byte(unsigned(lexical)) {
		switch {
		case '0' <= c && c <= '9':
			n.small = n.small*10 + int64(c-'0')
			digits++
		case c == '.' && point < 0 && kind == Decimal:
			point = digits
		default:
			return Number{}
		}
	}
	if digits == 0 || digits > MaxDigits {
		return Number{}
	}
	if digits > smallDigits {
		return fromBig(parseDecimal(lexical), kind)
	}
	if point >= 0 {
		n.scale = uint8(digits - point)
	}
	if lexical[0] == '-' {
		n.small = -n.small
	}
	return n
}

func parseFloating(lexical string, kind NumberKind) Number {
	if lexical != "NaN" && unsigned(lexical) != "INF" {
		// strconv also reads hexadecimal, underscores and "Infinity".
		for _, c := range []byte(lexical) {
			if (c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
				return Number{}
			}
		}
	}
	f, err := strconv.ParseFloat(lexical, kind.bits())
	if err != nil && !math.IsInf(f, 0) {
		return Number{}
	}
	return FromFloat(f, kind)
}

func (k NumberKind) bits() int {
	if k == Float {
		return 32
	}
	return 64
}

// Kind returns n's primitive type.
func (n Number) Kind() NumberKind { return n.kind }

// Valid reports whether n is not the zero Number.
func (n Number) Valid() bool { return n.kind != NoNumber }

// IsNaN reports whether n is the float or double NaN.
func (n Number) IsNaN() bool { return n.kind >= Float && math.IsNaN(n.Float64()) }

// Int returns the value of an integer that fits 64 bits.
func (n Number) Int() (int64, bool) {
	if n.kind == Integer && n.big != nil {
		if whole := n.big.rounded(down).coefficient; whole.IsInt64() {
			return whole.Int64(), true
		}
		return 0, false
	}
	return n.small, n.kind == Integer
}

// Sign returns -1, 0 or 1, and 0 for NaN.
func (n Number) Sign() int {
	switch {
	case n.big != nil:
		return n.big.coefficient.Sign()
	case n.kind >= Float && (n.Float64() == 0 || n.IsNaN()), n.small == 0:
		return 0
	case n.small < 0:
		return -1
	}
	return 1
}

// Float64 returns the double nearest to n.
func (n Number) Float64() float64 {
	switch {
	case n.kind >= Float:
		return math.Float64frombits(uint64(n.small))
	case n.big == nil && (n.scale == 0 || -1<<53 < n.small && n.small < 1<<53):
		return float64(n.small) / float64(powersOfTen[n.scale])
	}
	f, _ := strconv.ParseFloat(n.Plain(), 64) // out of range gives an infinity, as it should
	return f
}

// decimal returns a finite n exactly.
func (n Number) decimal() *decimal {
	if n.big != nil {
		return n.big
	}
	if n.kind >= Float {
		return parseDecimal(strconv.FormatFloat(n.Float64(), 'f', 1074, 64)) // no double has more places
	}
	return &decimal{big.NewInt(n.small), int(n.scale)}
}

// As converts n to another kind. NaN and the infinities have no integer or decimal, and give the zero Number.
func (n Number) As(kind NumberKind) Number {
	switch {
	case n.kind == kind || !n.Valid():
		return n
	case kind == Float && n.kind <= Decimal:
		return parseFloating(n.Plain(), Float) // going through a double would round twice
	case kind >= Float:
		return FromFloat(n.Float64(), kind)
	case n.kind >= Float && kind == Integer:
		return ParseExact(strconv.FormatFloat(math.Trunc(n.Float64()), 'f', 0, 64), Integer)
	case n.kind >= Float:
		return ParseExact(n.Plain(), Decimal)
	case kind == Integer:
		n = n.roundExact(towardsZero)
	}
	n.kind = kind
	return n
}

// Plain writes n without an exponent, and without a point if it is whole.
func (n Number) Plain() string {
	var text string
	switch {
	case n.kind >= Float:
		return strconv.FormatFloat(n.Float64(), 'f', -1, n.kind.bits())
	case n.Sign() == 0:
		return "0"
	case n.big == nil && n.scale == 0:
		return strconv.FormatInt(n.small, 10)
	default:
		text = n.decimal().String()
	}
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// String returns the canonical form of XML Schema 1.0: 2, 2.0 or 2.0E0.
func (n Number) String() string {
	withPoint := func(text string) string {
		if strings.Contains(text, ".") {
			return text
		}
		return text + ".0"
	}
	switch n.kind {
	case NoNumber:
		return ""
	case Integer:
		return n.Plain()
	case Decimal:
		return withPoint(n.Plain())
	}
	switch f := n.Float64(); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "INF"
	case math.IsInf(f, -1):
		return "-INF"
	default:
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'E', -1, n.kind.bits()), "E")
		power, _ := strconv.Atoi(exponent)
		return withPoint(mantissa) + "E" + strconv.Itoa(power)
	}
}

// Text returns what a cast to xsd:string gives: an exponent only for very large and very small floating values.
func (n Number) Text() string {
	if n.kind >= Float {
		if f := math.Abs(n.Float64()); f != 0 && (f < 1e-6 || f >= 1e6) || n.IsNaN() {
			return n.String()
		}
	}
	return n.Plain()
}
