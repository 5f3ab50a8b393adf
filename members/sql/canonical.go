package sql

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// rowBuffer holds the cells of one row in memory that the next row uses again.
type rowBuffer struct {
	cells unfold.Cells
	text  []byte
}

func (r *rowBuffer) reset() {
	if r.text == nil {
		r.text = make([]byte, 0, 256) // An empty text must not be nil.
	}
	r.cells, r.text = r.cells[:0], r.text[:0]
}

func (r *rowBuffer) addNull() { r.cells = append(r.cells, nil) }

// add takes r.text with one more cell appended to it.
func (r *rowBuffer) add(grown []byte) { r.cells, r.text = append(r.cells, grown[len(r.text):]), grown }

// appendCanonical appends the lexical form of a value that a server has written in the usual way of SQL.
// What is not of its type, such as an infinite date, stays as it is.
func appendCanonical(b []byte, t unfold.Type, text []byte) []byte {
	switch t {
	case unfold.Decimal, unfold.ComputedDecimal:
		for len(text) > 1 && text[0] == '0' && text[1] != '.' {
			text = text[1:]
		}
		text = withoutTrailingZeros(text)
		b = append(b, text...)
		if t == unfold.ComputedDecimal && bytes.IndexByte(text, '.') < 0 {
			b = append(b, ".0"...)
		}
		return b
	case unfold.Double:
		if f, err := strconv.ParseFloat(string(text), 64); err == nil {
			return appendDouble(b, f)
		}
	case unfold.Boolean:
		return strconv.AppendBool(b, text[0] == 't' || text[0] == '1')
	case unfold.DateTime, unfold.Instant:
		start := len(b)
		b = append(b, withoutTrailingZeros(text)...)
		if at := bytes.IndexByte(b[start:], ' '); at >= 0 {
			b[start+at] = 'T'
		}
		return b
	default:
	}
	return append(b, text...)
}

func withoutTrailingZeros(text []byte) []byte {
	if bytes.IndexByte(text, '.') < 0 {
		return text
	}
	return bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
}

func appendDouble(b []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(b, "NaN"...)
	case math.IsInf(f, 1):
		return append(b, "INF"...)
	case math.IsInf(f, -1):
		return append(b, "-INF"...)
	case f == 0: // SQL takes both zeros for one value.
		return append(b, "0.0E0"...)
	}
	var scratch [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(scratch[:0], f, 'E', -1, 64), []byte("E"))
	b = append(b, mantissa...)
	if bytes.IndexByte(mantissa, '.') < 0 {
		b = append(b, ".0"...)
	}
	power, _ := strconv.Atoi(string(exponent))
	return strconv.AppendInt(append(b, 'E'), int64(power), 10)
}

func appendHex(b, data []byte) []byte { return appendUpper(b, hex.AppendEncode(nil, data)) }

func appendUpper(b, text []byte) []byte { return append(b, bytes.ToUpper(text)...) }
