package sql

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

const (
	mysqlSortBytes = 8192
	mysqlDigits    = 65
	mysqlScale     = 30
)

// mysql writes only what means the same under any sql_mode, and in MariaDB. An exact text is a binary string in UTF-8,
// since even the collations that end in _bin ignore trailing spaces.
func mysql() *dialect {
	const (
		isDate   = "YEAR({0}) > 0 AND MONTH({0}) > 0 AND DAYOFMONTH({0}) > 0"
		dateTime = "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM DATE_FORMAT({0}, '%Y-%m-%dT%H:%i:%s.%f')))"
		decimal  = "IF(LOCATE('.', {0} + 0), TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM {0} + 0)), " +
			"CAST({0} + 0 AS CHAR))"
	)
	binary := func(text string) string { return "CAST(" + text + " AS BINARY)" }
	return &dialect{
		connect: connectMySQL, maxKeys: 1000, maxParameters: math.MaxUint16,
		quote: "`", placeholder: "?", positional: true, parameter: mysqlParameter, tuples: "({0})",
		null:  func(unfold.Type) string { return "NULL" },
		exact: binary("CONVERT({0} USING utf8mb4)"), maxSortBytes: mysqlSortBytes, maxDigits: mysqlDigits,
		maxScale: mysqlScale,
		digest:   "CRC32({0})", maxKeyBytes: 512,
		lexical: map[unfold.Type]string{
			unfold.Integer: binary("{0} + 0"), unfold.Decimal: binary(decimal), unfold.Date: binary("{0}"),
			unfold.Boolean:  binary("CASE {0} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END"),
			unfold.DateTime: binary(dateTime), unfold.Instant: binary("CONCAT(" + dateTime + ", 'Z')"),
			unfold.Binary: binary("HEX({0})"),
		},
		wellFormed: map[unfold.Type]string{unfold.Date: isDate, unfold.DateTime: isDate, unfold.Instant: isDate},
		sum: map[unfold.Type]string{unfold.Integer: "SUM({0})", unfold.ComputedDecimal: "SUM({0})",
			unfold.Double: "SUM({0})"},
		operators: map[unfold.Op]string{
			// IS NULL also holds for the zero date in a column that is declared NOT NULL.
			unfold.Null: "{0} <=> NULL", unfold.NotNaN: "{0} IS NOT NULL", unfold.ToDouble: "CAST({0} AS DOUBLE)",
			unfold.Absolute: "IF(CONVERT({0} USING latin1) COLLATE latin1_bin REGEXP " + schemePattern +
				", {0}, CONCAT({1}, {0}))",
			unfold.Year: "YEAR({0})", unfold.Month: "MONTH({0})", unfold.Day: "DAYOFMONTH({0})",
			unfold.StartsWith: like, unfold.EndsWith: like, unfold.Contains: like,
		},
		pattern: likePattern,
		concat:  func(parts []string) string { return "CONCAT(" + strings.Join(parts, ", ") + ")" },
		slice:   limitThenOffset(strconv.Itoa(math.MaxInt64)),
		catalog: mysqlCatalog,
	}
}

func mysqlParameter(t unfold.Type, text string) (format string, value any, ok bool) {
	switch t {
	case unfold.Integer, unfold.Decimal, unfold.ComputedDecimal:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return "{0}", n, true
		}
		s := sizeOfNumber(text)
		return s.cast(), text, s.whole+s.scale <= mysqlDigits && s.scale <= mysqlScale
	case unfold.Double:
		f, _ := strconv.ParseFloat(text, 64)
		return "{0}", f, !math.IsNaN(f) && !math.IsInf(f, 0)
	case unfold.Boolean:
		return "{0}", text == "true", true
	case unfold.Date:
		return "CAST({0} AS DATE)", text, true
	case unfold.DateTime, unfold.Instant:
		return "CAST({0} AS DATETIME(6))", strings.Replace(strings.TrimSuffix(text, "Z"), "T", " ", 1), true
	case unfold.Binary:
		_, err := hex.DecodeString(text)
		return "UNHEX({0})", text, err == nil
	default:
		return "CAST({0} AS BINARY)", text, true
	}
}

var mysqlCatalog = catalogQueries{
	schemaName: "TABLE_SCHEMA", tableName: "TABLE_NAME", visible: "TABLE_SCHEMA = DATABASE()",
	tables: `SELECT TABLE_SCHEMA, TABLE_NAME, IF(TABLE_TYPE LIKE '%VIEW', 'view', 'table'),
  TABLE_SCHEMA = DATABASE(), TABLE_ROWS
FROM information_schema.TABLES WHERE TABLE_TYPE <> 'SEQUENCE' AND {0}`,
	columns: `SELECT c.TABLE_SCHEMA, c.TABLE_NAME, c.COLUMN_NAME, IF(COLUMN_TYPE = 'tinyint(1)', 'boolean', DATA_TYPE),
  COLLATION_NAME, IS_NULLABLE = 'NO',
  COALESCE(NUMERIC_PRECISION, 4 * CHARACTER_MAXIMUM_LENGTH), NUMERIC_SCALE, s.different
FROM (SELECT * FROM information_schema.COLUMNS WHERE {0}) c
LEFT JOIN (
  SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, MAX(CARDINALITY) AS different FROM information_schema.STATISTICS
  WHERE SEQ_IN_INDEX = 1 AND {0} GROUP BY 1, 2, 3) s USING (TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME)
ORDER BY ORDINAL_POSITION`,
	keys: `SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME,
  CASE WHEN REFERENCED_TABLE_NAME IS NOT NULL THEN 'foreign'
    WHEN CONSTRAINT_NAME = 'PRIMARY' THEN 'primary' ELSE 'unique' END,
  COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME
FROM information_schema.KEY_COLUMN_USAGE WHERE {0}
ORDER BY CAST(TABLE_SCHEMA AS BINARY), CAST(TABLE_NAME AS BINARY), 3, 4, ORDINAL_POSITION`,
	collation: "COLLATION({0})",
	column:    mysqlColumn,
}

func mysqlColumn(info columnInfo) (c column) {
	c.size = size{whole: 32}
	switch info.typeName {
	case "tinyint", "smallint", "mediumint", "int", "bigint":
		c.Type, c.size.whole = unfold.Integer, int64Digits
	case "bit", "year":
		c.Type, c.read = unfold.Integer, "CAST({0} AS UNSIGNED)"
	case "boolean":
		c.Type, c.read, c.lossy = unfold.Boolean, "({0} <> 0)", true
	case "decimal":
		c.Type, c.size = unfold.Decimal, size{info.digits - info.scale, info.scale}
	case "double":
		c.Type = unfold.Double
	case "float":
		c.Type, c.read, c.lossy = unfold.Double, "CAST(CAST({0} AS CHAR) AS DOUBLE)", true // 1.65 is not 1.649999976.
	case "date":
		c.Type, c.Purity = unfold.Date, unfold.Special
	case "datetime":
		c.Type, c.Purity = unfold.DateTime, unfold.Special
	case "timestamp":
		c.Type, c.Purity = unfold.Instant, unfold.Special
	case "time":
		c.Datatype, c.read, c.Collation = xsdTime, "CAST({0} AS CHAR)", "time"
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob":
		c.Type, c.size = unfold.Binary, size{whole: info.digits}
	case "geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon",
		"geometrycollection":
		c.read, c.Collation, c.size, c.lossy = "ST_AsText({0})", "geometry", unbounded, true
	case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set":
		charset, _, _ := strings.Cut(info.collation, "_")
		c.Collation, c.size = info.collation, size{whole: info.digits}
		c.adapt = "CONVERT(CONVERT({0} USING utf8mb4) USING " + charset + ") COLLATE " + info.collation
		if charset == "utf8mb4" {
			c.adapt = "CONVERT({0} USING utf8mb4) COLLATE " + info.collation
		}
	default:
		c.read, c.Collation, c.size = "CAST({0} AS CHAR)", info.typeName, unbounded
	}
	return c
}
