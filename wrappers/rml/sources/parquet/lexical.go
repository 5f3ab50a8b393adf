package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// writer appends the lexical form of a value, which it gets in the plain encoding and without a length.
// The forms are those of SQL members, and one value has one form.
type writer func(text, value []byte) []byte

func appendText(text, value []byte) []byte { return append(text, value...) }

func appendBoolean(text, value []byte) []byte { return strconv.AppendBool(text, value[0] != 0) }

func appendHex(text, value []byte) []byte { return appendDigits(text, value, "0123456789ABCDEF") }

func appendUUID(text, value []byte) []byte {
	for _, size := range [...]int{4, 2, 2, 2, 6} {
		text, value = append(appendDigits(text, value[:size], "0123456789abcdef"), '-'), value[size:]
	}
	return text[:len(text)-1]
}

func appendDigits(text, value []byte, digits string) []byte {
	for _, b := range value {
		text = append(text, digits[b>>4], digits[b&15])
	}
	return text
}

func signed(value []byte) int64 {
	if len(value) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(value)))
	}
	return int64(binary.LittleEndian.Uint64(value))
}

func appendInt(text []byte, n int64) []byte {
	if n < 0 {
		return appendUint(append(text, '-'), -uint64(n))
	}
	return appendUint(text, uint64(n))
}

// appendUint does what strconv does, but eight digits at a time and in place. Most cells pass through it.
func appendUint(text []byte, n uint64) []byte {
	const zeros = 0x3030303030303030
	if n >= 1e8 {
		return binary.LittleEndian.AppendUint64(appendUint(text, n/1e8), eightDigits(n%1e8)|zeros)
	}
	digits := eightDigits(n)
	leading := bits.TrailingZeros64(digits|1<<56) / 8
	return binary.LittleEndian.AppendUint64(text, (digits|zeros)>>(8*leading))[:len(text)+8-leading]
}

// eightDigits returns a digit in each byte, the first in the lowest. It halves the groups of digits three times, all
// groups at once, and the multiplications divide by 100 and by 10.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	high := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x000f000f000f000f
	return high | (twos-10*high)<<8
}

func appendSigned(text, value []byte) []byte { return appendInt(text, signed(value)) }

func appendUnsigned(text, value []byte) []byte {
	n := uint64(signed(value))
	if len(value) == 4 {
		n &= math.MaxUint32
	}
	return appendUint(text, n)
}

// decimalWriter writes an integer, which is in bytes if it is big-endian, with scale of its digits after the point.
func decimalWriter(scale int, inBytes bool) writer {
	return func(text, value []byte) []byte {
		start := len(text)
		if inBytes {
			return placePoint(appendBigEndian(text, value), start, scale)
		}
		return placePoint(appendSigned(text, value), start, scale)
	}
}

func appendBigEndian(text, value []byte) []byte {
	if len(value) == 0 {
		return append(text, '0')
	}
	// Most values of a wide column are small, and only repeat their sign.
	sign := int8(value[0]) >> 7
	for len(value) > 8 && int8(value[0]) == sign && int8(value[1])>>7 == sign {
		value = value[1:]
	}
	if len(value) <= 8 {
		n := int64(sign)
		for _, b := range value {
			n = n<<8 | int64(b)
		}
		return appendInt(text, n)
	}
	n := new(big.Int).SetBytes(value)
	if sign < 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	return n.Append(text, 10)
}

// placePoint divides the integer at text[start:] by 10^scale, and leaves no zero at the end of the fraction.
func placePoint(text []byte, start, scale int) []byte {
	if text[start] == '-' {
		start++
	}
	if text[start] == '0' {
		return text
	}
	for ; scale > 0 && text[len(text)-1] == '0'; scale-- {
		text = text[:len(text)-1]
	}
	if scale == 0 {
		return text
	}
	for len(text)-start <= scale {
		text = insert(text, start, '0')
	}
	return insert(text, len(text)-scale, '.')
}

func insert(text []byte, at int, b byte) []byte {
	text = append(text, 0)
	for i := len(text) - 1; i > at; i-- {
		text[i] = text[i-1]
	}
	text[at] = b
	return text
}

// appendFloat writes 2, 4 or 8 bytes as an xsd:double, with the fewest digits that tell single or double precision.
func appendFloat(text, value []byte) []byte {
	var f float64
	size := 32
	switch len(value) {
	case 2:
		f = halfFloat(binary.LittleEndian.Uint16(value))
	case 4:
		f = float64(math.Float32frombits(binary.LittleEndian.Uint32(value)))
	default:
		f, size = math.Float64frombits(binary.LittleEndian.Uint64(value)), 64
	}
	// An amount such as 12.34 needs no search for its digits: no other number of 15 digits or fewer gives that double.
	cents := int64(math.Abs(f)*100 + 0.5)
	if size == 64 && cents > 0 && cents < 1e15 && float64(cents)/100 == math.Abs(f) {
		return appendCents(text, cents, f < 0)
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(text, xsd.FromFloat(f, xsd.Double).String()...)
	}
	start := len(text)
	text = strconv.AppendFloat(text, f, 'E', -1, size)
	end := start + bytes.LastIndexByte(text[start:], 'E')
	exponent, _ := strconv.Atoi(string(text[end+1:]))
	if text = text[:end]; end-start <= len("-1") {
		text = append(text, ".0"...)
	}
	return appendInt(append(text, 'E'), int64(exponent))
}

func appendCents(text []byte, cents int64, negative bool) []byte {
	if negative {
		text = append(text, '-')
	}
	start := len(text)
	text = appendInt(append(text, 0), cents)
	exponent := len(text) - start - len("0.00")
	text[start], text[start+1] = text[start+1], '.'
	for text[len(text)-1] == '0' {
		text = text[:len(text)-1]
	}
	if text[len(text)-1] == '.' {
		text = append(text, '0')
	}
	return appendInt(append(text, 'E'), int64(exponent))
}

func halfFloat(half uint16) float64 {
	exponent, fraction := int(half>>10&31), float64(half&1023)
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		f = math.Inf(1)
	case exponent == 31:
		f = math.NaN()
	}
	if half>>15 != 0 {
		return -f
	}
	return f
}
