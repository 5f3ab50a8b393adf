package file_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var parquetTypes = map[string]format.Type{
	"id": format.Int64, "ref": format.Int64, "int": format.Int64, "dbl": format.Double, "date": format.Int32,
}

// writeParquet writes a header and rows in row groups with statistics. An empty cell is null.
func writeParquet(t *testing.T, out *bytes.Buffer, rows [][]string, groupRows int) {
	marshal := func(value any) []byte {
		encoded, err := thrift.Marshal(new(thrift.CompactProtocol), value)
		must(t, err)
		return encoded
	}
	meta := format.FileMetaData{Version: 1, NumRows: int64(len(rows) - 1)}
	meta.Schema = append(meta.Schema, format.SchemaElement{Name: "table", NumChildren: thrift.New(int32(len(rows[0])))})
	for _, name := range rows[0] {
		kind, typed := parquetTypes[name]
		element := format.SchemaElement{Name: name, Type: thrift.New(kind), RepetitionType: thrift.New(format.Optional)}
		if !typed {
			element.Type, element.ConvertedType = thrift.New(format.ByteArray), thrift.New(deprecated.UTF8)
		} else if kind == format.Int32 {
			element.ConvertedType = thrift.New(deprecated.Date)
		}
		meta.Schema = append(meta.Schema, element)
		meta.ColumnOrders = append(meta.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	out.WriteString("PAR1")
	for group := range slices.Chunk(rows[1:], groupRows) {
		var chunks []format.ColumnChunk
		for i, element := range meta.Schema[1:] {
			page, statistics := parquetPage(element.Type.V, group, i)
			header := marshal(&format.PageHeader{UncompressedPageSize: int32(len(page)), CompressedPageSize: int32(len(page)),
				DataPageHeader: thrift.New(format.DataPageHeader{NumValues: int32(len(group)), DefinitionLevelEncoding: format.RLE})})
			size := int64(len(header) + len(page))
			chunks = append(chunks, format.ColumnChunk{MetaData: format.ColumnMetaData{
				Type: element.Type.V, Encoding: []format.Encoding{format.Plain}, PathInSchema: []string{element.Name},
				NumValues: int64(len(group)), DataPageOffset: int64(out.Len()), TotalCompressedSize: size,
				TotalUncompressedSize: size, Statistics: statistics,
			}})
			out.Write(append(header, page...))
		}
		meta.RowGroups = append(meta.RowGroups, format.RowGroup{Columns: chunks, NumRows: int64(len(group))})
	}
	footer := marshal(&meta)
	out.Write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), "PAR1"...))
}

func parquetPage(kind format.Type, rows [][]string, column int) (page []byte, statistics format.Statistics) {
	type value struct {
		number float64
		bytes  []byte
	}
	var levels, plain []byte
	var values []value
	for _, row := range rows {
		cell := row[column]
		// Each level is a run of one.
		if levels = append(levels, 2, byte(min(len(cell), 1))); cell == "" {
			statistics.NullCount++
			continue
		}
		var v value
		v.number, _ = strconv.ParseFloat(cell, 64)
		switch kind {
		case format.Int64:
			v.bytes = binary.LittleEndian.AppendUint64(nil, uint64(int64(v.number)))
		case format.Double:
			v.bytes = binary.LittleEndian.AppendUint64(nil, math.Float64bits(v.number))
		case format.Int32:
			day, _ := time.Parse(time.DateOnly, cell)
			v.number = float64(day.Unix() / 86400)
			v.bytes = binary.LittleEndian.AppendUint32(nil, uint32(v.number))
		default:
			v, plain = value{bytes: []byte(cell)}, binary.LittleEndian.AppendUint32(plain, uint32(len(cell)))
		}
		values, plain = append(values, v), append(plain, v.bytes...)
	}
	slices.SortFunc(values, func(a, b value) int { return cmp.Or(cmp.Compare(a.number, b.number), bytes.Compare(a.bytes, b.bytes)) })
	if len(values) > 0 {
		statistics.MinValue, statistics.MaxValue = values[0].bytes, values[len(values)-1].bytes
	}
	return slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(levels))), levels, plain), statistics
}
