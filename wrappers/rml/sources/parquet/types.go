package parquet

import (
	"errors"
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// widths are the sizes of the physical types, as decoders give them.
var widths = map[format.Type]int{
	format.Boolean: 1, format.Int32: 4, format.Int64: 8, format.Int96: 12, format.Float: 4, format.Double: 8,
	format.ByteArray: 0, format.FixedLenByteArray: 0,
}

func (c *Column) setType(e *format.SchemaElement) error {
	width, known := widths[e.Type.V]
	if e.Type.V == format.FixedLenByteArray {
		width, known = int(e.TypeLength.V), e.TypeLength.V > 0
	}
	if !known {
		return errors.New("has no known type")
	}
	c.physical, c.width = e.Type.V, width
	c.setPhysical()
	if e.ConvertedType.V == deprecated.Interval && c.isBytes() && width == 12 {
		c.Datatype, c.write, c.order, c.isBare = "duration", appendInterval, noOrder, false
		return nil
	}
	logical := e.LogicalType.Value
	if logical == nil && e.ConvertedType.Valid {
		logical = converted(e)
	}
	if logical != nil && !c.setLogical(logical) {
		return fmt.Errorf("has the type %s, which cannot be stored as %s", logical, c.physical)
	}
	return nil
}

func (c *Column) isBytes() bool {
	return c.physical == format.ByteArray || c.physical == format.FixedLenByteArray
}

func (c *Column) isInteger() bool { return c.physical == format.Int32 || c.physical == format.Int64 }

func (c *Column) setPhysical() {
	switch c.physical {
	case format.Boolean:
		c.Datatype, c.write = "boolean", appendBoolean
	case format.Int32, format.Int64:
		c.Datatype, c.write, c.order = "integer", appendSigned, signedOrder
	case format.Int96:
		c.Datatype, c.write = "dateTime", appendInt96
	case format.Float, format.Double:
		c.Datatype, c.write, c.order = "double", appendFloat, signedOrder
	default:
		c.Datatype, c.write, c.order, c.isBare = "hexBinary", appendHex, otherOrder, true
	}
}

// setLogical reports whether the type fits the physical one. A type with no datatype of its own keeps that one's.
func (c *Column) setLogical(logical format.LogicalTypeValue) (fits bool) {
	c.isBare = false
	switch t := logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		c.Datatype, c.write = "string", appendText
		return c.isBytes()
	case *format.UUIDType:
		c.Datatype, c.write = "string", appendUUID
		return c.width == 16
	case *format.IntType:
		if !t.IsSigned {
			c.write, c.order = appendUnsigned, otherOrder
		}
		return c.isInteger()
	case *format.DecimalType:
		c.Datatype, c.write = "decimal", decimalWriter(int(t.Scale), c.isBytes())
		return (c.isInteger() || c.isBytes()) && t.Scale >= 0 && t.Scale <= xsd.MaxDigits
	case *format.Float16Type:
		c.Datatype, c.write = "double", appendFloat
		return c.width == 2
	case *format.DateType:
		c.Datatype, c.write = "date", appendDate
		return c.isInteger()
	case *format.TimeType:
		c.Datatype, c.write = "time", clockOf(t.Unit, t.IsAdjustedToUTC).appendTime
		return c.isInteger() && t.Unit.Value != nil
	case *format.TimestampType:
		if c.physical == format.Int96 {
			return true
		}
		c.Datatype, c.write = "dateTime", clockOf(t.Unit, t.IsAdjustedToUTC).appendTimestamp
		return c.isInteger() && t.Unit.Value != nil
	}
	c.order = noOrder
	return true
}

func clockOf(unit format.TimeUnit, isUTC bool) clock {
	c := clock{isUTC: isUTC}
	if unit.Value != nil {
		c.perSecond = int64(time.Second / unit.Value.Duration())
	}
	return c
}

// converted returns the logical type for the annotation of older writers, or nil. Their timestamps are in UTC, as the
// specification says. Their times of day get no zone, as in PyArrow.
func converted(e *format.SchemaElement) format.LogicalTypeValue {
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch e.ConvertedType.V {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Bson:
		return &format.BsonType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{Unit: millis, IsAdjustedToUTC: true}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: micros, IsAdjustedToUTC: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{}
	default:
		return nil
	}
}
