package results

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/fedquery/fedquery/rdf"
)

const (
	// These are the digits that a decimal of 8 and of 16 bytes holds.
	narrowDigits, wideDigits = 18, 38
	wideBytes                = 16
)

// parquetColumn finds the type of a column from its values, and then encodes them.
type parquetColumn struct {
	kinds valueKind
	// whole and scale are the most digits that a number has before and after its point.
	whole, scale int
	beyondInt64  bool
	// hasNanoseconds and beyondNanoseconds tell of moments that need that unit, and of those that it cannot hold.
	hasNanoseconds, beyondNanoseconds bool

	// appendValue is set by settle, except for truth values.
	appendValue func(to []byte, term rdf.Term) []byte
}

func (c *parquetColumn) survey(term rdf.Term) {
	if term.IsZero() || c.kinds&textValue != 0 {
		return
	}
	v := valueOf(term)
	switch c.kinds |= v.kind; v.kind {
	case integerValue, decimalValue:
		whole, fraction := v.digits()
		c.whole, c.scale = max(c.whole, len(strings.TrimPrefix(whole, "-"))), max(c.scale, len(fraction))
		if _, fits := v.number.Int(); !fits {
			c.beyondInt64 = true
		}
	case localValue, instantValue, timeValue:
		c.hasNanoseconds = c.hasNanoseconds || v.moment.Nanosecond()%1000 != 0
		c.beyondNanoseconds = c.beyondNanoseconds || v.moment.Year() <= 1677 || v.moment.Year() >= 2262
	}
}

// settle chooses the type. Older readers know only the converted type, so both are given.
func (c *parquetColumn) settle(name string) format.SchemaElement {
	element := format.SchemaElement{Name: name, RepetitionType: thrift.New(format.Optional)}
	isNumber := c.kinds != 0 && c.kinds&^(integerValue|decimalValue|doubleValue) == 0
	isMoment := c.kinds == localValue || c.kinds == instantValue || c.kinds == timeValue
	switch {
	case c.kinds == booleanValue:
		element.Type = thrift.New(format.Boolean)
	case c.kinds == integerValue && !c.beyondInt64:
		c.asInt64(&element, func(v value) int64 { number, _ := v.number.Int(); return number })
	case isNumber && c.kinds&doubleValue == 0 && c.whole+c.scale <= wideDigits:
		c.asDecimal(&element)
	case isNumber && c.kinds != integerValue:
		c.asInt64(&element, func(v value) int64 { return int64(math.Float64bits(v.number.Float64())) })
		element.Type = thrift.New(format.Double)
	case c.kinds == dateValue:
		element.Type, element.ConvertedType = thrift.New(format.Int32), thrift.New(deprecated.Date)
		element.LogicalType.Value = &format.DateType{}
		c.appendValue = func(to []byte, term rdf.Term) []byte {
			return binary.LittleEndian.AppendUint32(to, uint32(valueOf(term).moment.Unix()/(24*60*60)))
		}
	case isMoment && (!c.hasNanoseconds || !c.beyondNanoseconds):
		c.asMoment(&element)
	default:
		element.Type, element.ConvertedType = thrift.New(format.ByteArray), thrift.New(deprecated.UTF8)
		element.LogicalType.Value = &format.StringType{}
		c.appendValue = func(to []byte, term rdf.Term) []byte {
			text := textOf(term)
			return append(binary.LittleEndian.AppendUint32(to, uint32(len(text))), text...)
		}
	}
	return element
}

func (c *parquetColumn) asInt64(element *format.SchemaElement, encode func(value) int64) {
	element.Type = thrift.New(format.Int64)
	c.appendValue = func(to []byte, term rdf.Term) []byte {
		return binary.LittleEndian.AppendUint64(to, uint64(encode(valueOf(term))))
	}
}

func (c *parquetColumn) asMoment(element *format.SchemaElement) {
	unit := format.TimeUnit{Value: &format.MicroSeconds{}}
	c.asInt64(element, func(v value) int64 { return v.moment.UnixMicro() })
	if c.hasNanoseconds {
		unit.Value = &format.NanoSeconds{}
		c.asInt64(element, func(v value) int64 { return v.moment.UnixNano() })
	}
	element.LogicalType.Value = &format.TimestampType{IsAdjustedToUTC: c.kinds == instantValue, Unit: unit}
	if c.kinds == timeValue {
		element.LogicalType.Value = &format.TimeType{Unit: unit}
	}
}

func (c *parquetColumn) asDecimal(element *format.SchemaElement) {
	unscaled := func(v value) *big.Int {
		whole, fraction := v.digits()
		number, _ := new(big.Int).SetString(whole+fraction+strings.Repeat("0", c.scale-len(fraction)), 10)
		return number
	}
	precision := narrowDigits
	c.asInt64(element, func(v value) int64 { return unscaled(v).Int64() })
	if c.whole+c.scale > narrowDigits {
		precision = wideDigits
		element.Type, element.TypeLength = thrift.New(format.FixedLenByteArray), thrift.New[int32](wideBytes)
		modulus := new(big.Int).Lsh(big.NewInt(1), 8*wideBytes)
		c.appendValue = func(to []byte, term rdf.Term) []byte {
			number := unscaled(valueOf(term))
			return append(to, number.Mod(number, modulus).FillBytes(make([]byte, wideBytes))...) // Two's complement.
		}
	}
	element.Precision, element.Scale = thrift.New(int32(precision)), thrift.New(int32(c.scale))
	element.ConvertedType = thrift.New(deprecated.Decimal)
	element.LogicalType.Value = &format.DecimalType{Precision: int32(precision), Scale: int32(c.scale)}
}
