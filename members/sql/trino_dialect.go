package sql

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

const trinoDigits = 38

// An Instant is read as a timestamp in UTC, since one with a zone would keep that zone.
var trinoTypeNames = map[unfold.Type]string{
	unfold.Text: "varchar", unfold.Integer: "bigint", unfold.Decimal: "decimal(1)",
	unfold.ComputedDecimal: "decimal(1)",
	unfold.Double:          "double", unfold.Boolean: "boolean", unfold.Date: "date", unfold.DateTime: "timestamp(6)",
	unfold.Instant: "timestamp(6)", unfold.Binary: "varbinary", unfold.UUID: "uuid",
}

// trino compares texts by their bytes, and makes its connectors do the same.
func trino() *dialect {
	const (
		text     = "CAST({0} AS varchar)"
		trimmed  = `regexp_replace(` + text + `, '(\.\d*[1-9])0+$|\.0*$', '$1')`
		dateTime = "replace(" + trimmed + ", ' ', 'T')"
	)
	return &dialect{
		connect: connectTrino, overHTTP: true, maxKeys: 1000, maxParameters: 10000,
		quote: `"`, placeholder: "?", positional: true, parameter: trinoParameter, tuples: "(VALUES {0})",
		null:  func(t unfold.Type) string { return "CAST(NULL AS " + trinoTypeNames[t] + ")" },
		exact: "{0}", maxDigits: trinoDigits, maxScale: trinoDigits,
		lexical: map[unfold.Type]string{
			unfold.Integer: text, unfold.Decimal: trimmed, unfold.Boolean: text, unfold.Date: text, unfold.UUID: text,
			unfold.DateTime: dateTime, unfold.Instant: "(" + dateTime + " || 'Z')", unfold.Binary: "to_hex({0})",
		},
		sum: map[unfold.Type]string{
			unfold.Integer: "SUM(CAST({0} AS decimal(38)))", unfold.ComputedDecimal: "SUM({0})",
			unfold.Double: "SUM({0})",
		},
		operators: map[unfold.Op]string{
			unfold.Null: "{0} IS NULL", unfold.NotNaN: "NOT is_nan({0})",
			unfold.ToDouble: "CAST(" + text + " AS double)",
			unfold.Absolute: "IF(regexp_like({0}, " + schemePattern + "), {0}, {1} || {0})",
			unfold.Year:     "year({0})", unfold.Month: "month({0})", unfold.Day: "day({0})",
			unfold.StartsWith: like, unfold.EndsWith: like, unfold.Contains: like,
		},
		equalDoubles: "({0} = {1} OR is_nan({0}) AND is_nan({1}))",
		pattern:      likePattern, concat: concatWithBars, nullsSortLast: true, simpleCorrelation: true,
		slice: func(offset, limit int64) string {
			if limit < 0 {
				return fmt.Sprint("OFFSET ", offset)
			}
			return fmt.Sprint("OFFSET ", offset, " LIMIT ", min(limit, math.MaxInt32-offset))
		},
		catalog: trinoCatalog,
	}
}

func trinoParameter(t unfold.Type, text string) (format string, value any, ok bool) {
	switch t {
	case unfold.Text:
		return "{0}", text, true
	case unfold.Binary:
		return "from_hex({0})", text, true
	case unfold.Integer, unfold.Decimal, unfold.ComputedDecimal:
		if s := sizeOfNumber(text); t != unfold.Integer || !fitsInt64(text) {
			return s.cast(), text, s.whole+s.scale <= trinoDigits
		}
	case unfold.Double:
		text = strings.Replace(text, "INF", "Infinity", 1)
	case unfold.DateTime, unfold.Instant:
		text = strings.Replace(strings.TrimSuffix(text, "Z"), "T", " ", 1)
	default:
	}
	return "CAST({0} AS " + trinoTypeNames[t] + ")", text, true
}

var trinoCatalog = catalogQueries{
	schemaName: "table_schema", tableName: "table_name", visible: "table_schema = current_schema", namesAreLower: true,
	tables: `SELECT table_schema, table_name, IF(table_type = 'VIEW', 'view', 'table'), table_schema = current_schema, 0
FROM information_schema.tables WHERE {0}`,
	columns: `SELECT table_schema, table_name, column_name, data_type, NULL, is_nullable = 'NO', 0, 0, 0
FROM information_schema.columns WHERE {0} ORDER BY ordinal_position`,
	column:  trinoColumn,
	inspect: inspectTrino,
}

func trinoColumn(info columnInfo) (c column) {
	name, arguments, _ := strings.Cut(info.typeName, "(")
	var digits, scale int
	_, _ = fmt.Sscanf(strings.ReplaceAll(arguments, " ", ""), "%d,%d", &digits, &scale) // A type may have fewer.
	switch name {
	case "tinyint", "smallint", "integer", "bigint":
		c.Type, c.size = unfold.Integer, size{whole: int64Digits - 1}
	case "decimal":
		c.Type, c.size = unfold.Decimal, size{digits - scale, scale}
	case "double":
		c.Type = unfold.Double
	case "real":
		c.Type, c.read = unfold.Double, "CAST(CAST({0} AS varchar) AS double)"
	case "boolean":
		c.Type = unfold.Boolean
	case "date":
		c.Type = unfold.Date
	case "timestamp":
		c.Type, c.lossy = unfold.DateTime, digits > 6
		if c.lossy {
			c.read = "CAST({0} AS timestamp(6))"
		}
		if strings.HasSuffix(arguments, "with time zone") {
			c.Type, c.read = unfold.Instant, "CAST({0} AT TIME ZONE 'UTC' AS timestamp(6))"
		}
	case "varbinary":
		c.Type = unfold.Binary
	case "uuid":
		c.Type = unfold.UUID
	case "varchar":
	case "time":
		c.Datatype, c.read = xsdTime, "CAST({0} AS varchar)"
	case "array", "map", "row", "json":
		c.read = "json_format(CAST({0} AS json))"
	default:
		c.read = "CAST({0} AS varchar)"
	}
	return c
}

// inspectTrino reads what the connector knows of a table. SHOW STATS has a row for each column, and one for the table.
func inspectTrino(ctx context.Context, d *database, t *table) error {
	if t.kind == view {
		return nil
	}
	const name, distinctValues, rowCount = 0, 2, 4
	rows, err := d.fetch(ctx, statement{text: "SHOW STATS FOR " + t.sql})
	if _, refused := errors.AsType[*statementError](err); refused {
		return nil
	}
	for _, row := range rows {
		t.rows = max(t.rows, int64(number(row[rowCount])))
		if at := t.columnIndex(row[name]); at >= 0 {
			t.columns[at].Distinct = int64(number(row[distinctValues]))
		}
	}
	return err
}
