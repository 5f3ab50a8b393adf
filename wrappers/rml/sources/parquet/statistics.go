package parquet

import (
	"strings"

	"github.com/parquet-go/parquet-go/format"
)

// order is how a type's values sort.
type order uint8

const (
	noOrder order = iota
	// signedOrder is that of signed numbers. Old writers used it for every type, also for text.
	signedOrder
	otherOrder
)

// boundsKind says which of a chunk's two pairs of minimum and maximum hold.
type boundsKind uint8

const (
	noBounds boundsKind = iota
	currentBounds
	anyBounds
)

func (c *Column) trust(meta *format.FileMetaData, index int) {
	// Until it took Arrow's name, this writer compared decimals in bytes as if they were text.
	missorted := c.Datatype == "decimal" && strings.HasPrefix(meta.CreatedBy, "parquet-cpp version")
	switch {
	case c.order == signedOrder:
		c.bounds = anyBounds
	case c.order == otherOrder && !missorted && index < len(meta.ColumnOrders) && meta.ColumnOrders[index].Value != nil:
		c.bounds = currentBounds
	}
}

// Bounds returns lexical forms between which all of a column's values lie, but for NaN. They need not be values
// themselves: a writer may shorten long text, even in the middle of a character.
func (g RowGroup) Bounds(column int) (least, greatest string, known bool) {
	c, statistics := &g.file.Columns[column], &g.chunks[column].MetaData.Statistics
	low, high := statistics.MinValue, statistics.MaxValue
	if c.bounds == anyBounds && low == nil && high == nil {
		low, high = statistics.Min, statistics.Max
	}
	if c.bounds == noBounds || low == nil || len(high) == 0 {
		return "", "", false
	}
	isNumber := c.Datatype == "decimal"
	if c.width > 0 && (len(low) != c.width || len(high) != c.width) || isNumber && len(low) == 0 {
		return "", "", false
	}
	least, greatest = string(c.write(nil, low)), string(c.write(nil, high))
	// A time of 24:00:00 is written as 00:00:00, which is not the greatest.
	wraps := c.Datatype == "time" && strings.TrimSuffix(greatest, "Z") == "00:00:00"
	return least, greatest, !wraps && (c.Datatype != "double" || least != "NaN" && greatest != "NaN")
}

// Empty reports whether the statistics show that a column has only nulls.
func (g RowGroup) Empty(column int) bool {
	meta := &g.chunks[column].MetaData
	return !g.file.Columns[column].Repeated && meta.Statistics.NullCount == g.Rows
}
