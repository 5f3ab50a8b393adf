package sql

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

const xsdTime = rdf.XSDNamespace + "time"

var postgresTypeNames = map[unfold.Type]string{
	unfold.Text: "text", unfold.Integer: "bigint", unfold.Decimal: "numeric", unfold.ComputedDecimal: "numeric",
	unfold.Double: "float8", unfold.Boolean: "boolean", unfold.Date: "date", unfold.DateTime: "timestamp",
	unfold.Instant: "timestamptz", unfold.Binary: "bytea", unfold.UUID: "uuid",
}

func postgres() *dialect {
	const finite, isNumber = "{0} >= '0001-01-01' AND {0} < 'infinity'", "scale({0}) IS NOT NULL"
	return &dialect{
		connect: connectPostgres, maxKeys: 5000, maxParameters: math.MaxUint16,
		quote: `"`, foldsCase: true, placeholder: "$", parameter: postgresParameter, array: postgresArray,
		null:  func(t unfold.Type) string { return "NULL::" + postgresTypeNames[t] },
		exact: `({0} COLLATE "C")`, ordered: `({0} COLLATE "C")`, maxDigits: -1,
		lexical: map[unfold.Type]string{
			unfold.Integer: "{0}::text", unfold.Decimal: "trim_scale({0})::text", unfold.Boolean: "({0})::text",
			unfold.Date: "{0}::text", unfold.UUID: "{0}::text", unfold.Binary: "upper(encode({0}, 'hex'))",
			unfold.DateTime: "regexp_replace({0}::text, ' ', 'T')",
			unfold.Instant:  "replace(regexp_replace({0}::text, ' ', 'T'), '+00', 'Z')",
		},
		wellFormed: map[unfold.Type]string{
			unfold.Decimal: isNumber, unfold.ComputedDecimal: isNumber,
			unfold.Date: finite, unfold.DateTime: finite, unfold.Instant: finite,
		},
		sum: map[unfold.Type]string{unfold.Integer: "SUM({0})", unfold.ComputedDecimal: "SUM({0})",
			unfold.Double: "SUM({0})"},
		operators: map[unfold.Op]string{
			unfold.Null: "{0} IS NULL", unfold.NotNaN: "{0} <> 'NaN'", unfold.ToDouble: "{0}::float8",
			unfold.Absolute: "CASE WHEN {0} ~ " + schemePattern + " THEN {0} ELSE {1} || {0} END",
			unfold.Year:     "date_part('year', {0})::int", unfold.Month: "date_part('month', {0})::int",
			unfold.Day:        "date_part('day', {0})::int",
			unfold.StartsWith: like, unfold.EndsWith: like, unfold.Contains: like,
		},
		pattern: likePattern, concat: concatWithBars, nullsSortLast: true,
		slice:   limitThenOffset("ALL"),
		catalog: postgresCatalog,
	}
}

// limitThenOffset returns a way to write a slice, given the limit that stands for none.
func limitThenOffset(none string) func(offset, limit int64) string {
	return func(offset, limit int64) string {
		text := "LIMIT " + none
		if limit >= 0 {
			text = fmt.Sprint("LIMIT ", limit)
		}
		if offset > 0 {
			text += fmt.Sprint(" OFFSET ", offset)
		}
		return text
	}
}

func fitsInt64(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}

func postgresParameter(t unfold.Type, text string) (format string, value any, ok bool) {
	switch {
	case t == unfold.Integer && !fitsInt64(text):
		t = unfold.Decimal
	case t == unfold.Binary:
		text = `\x` + text
	}
	return "{0}::" + postgresTypeNames[t], text, !strings.Contains(text, "\x00")
}

func postgresArray(t unfold.Type, texts []string) (format string, value any) {
	if t == unfold.Integer && slices.ContainsFunc(texts, func(text string) bool { return !fitsInt64(text) }) {
		t = unfold.Decimal
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	elements := make([]string, len(texts))
	for i, text := range texts {
		_, element, _ := postgresParameter(t, text)
		elements[i] = escape.Replace(element.(string))
	}
	return "{0}::" + postgresTypeNames[t] + "[]", `{"` + strings.Join(elements, `","`) + `"}`
}

const postgresTables = `pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace`

// A table that others inherit from shows their rows too, for which its keys do not hold. Row security may hide the
// parent of a foreign key.
var postgresCatalog = catalogQueries{
	schemaName: "n.nspname", tableName: "c.relname",
	visible: "n.nspname NOT IN ('pg_catalog', 'information_schema') AND pg_table_is_visible(c.oid)",
	tables: `SELECT n.nspname, c.relname,
  CASE WHEN c.relispartition THEN 'part' WHEN c.relkind IN ('v', 'm') THEN 'view'
    WHEN c.relkind = 'r' AND NOT c.relhassubclass THEN 'plain' ELSE 'table' END,
  pg_table_is_visible(c.oid), GREATEST(c.reltuples, pg_relation_size(c.oid) / 200 * (c.reltuples < 0)::int)
FROM ` + postgresTables + `
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND {0} AND has_any_column_privilege(c.oid, 'SELECT')`,
	columns: `SELECT n.nspname, c.relname, a.attname, COALESCE(b.typname, t.typname),
  NULLIF(a.attcollation, 0)::regcollation,
  a.attnotnull AND c.relkind <> 'f' AND NOT (c.relkind = 'r' AND c.relhassubclass), 0, 0,
  (SELECT max(n_distinct) FROM pg_stats WHERE schemaname = n.nspname AND tablename = c.relname AND attname = a.attname)
FROM ` + postgresTables + `
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_catalog.pg_type t ON t.oid = a.atttypid LEFT JOIN pg_catalog.pg_type b ON b.oid = t.typbasetype
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND {0} AND has_column_privilege(c.oid, a.attnum, 'SELECT')
ORDER BY c.oid, a.attnum`,
	keys: `SELECT n.nspname, c.relname, i.indexrelid,
  CASE WHEN NOT i.indisprimary THEN 'unique'
    WHEN c.relkind = 'r' AND c.relhassubclass THEN 'declared primary' ELSE 'primary' END,
  a.attname, NULL, NULL, NULL, k.place
FROM ` + postgresTables + `
JOIN pg_catalog.pg_index i ON i.indrelid = c.oid AND i.indisunique AND i.indisvalid AND i.indpred IS NULL
CROSS JOIN generate_series(0, i.indnkeyatts - 1) k(place)
LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum = i.indkey[k.place]
  AND a.attcollation = i.indcollation[k.place]
WHERE {0} AND (i.indisprimary OR c.relkind <> 'r' OR NOT c.relhassubclass)
UNION ALL
SELECT n.nspname, c.relname, f.oid,
  CASE WHEN f.convalidated AND NOT p.relrowsecurity AND NOT (c.relkind = 'r' AND c.relhassubclass)
    THEN 'foreign' ELSE 'declared foreign' END,
  a.attname, pn.nspname, p.relname, pa.attname, k.place
FROM ` + postgresTables + `
JOIN pg_catalog.pg_constraint f ON f.conrelid = c.oid AND f.contype = 'f' AND f.conparentid = 0
JOIN pg_catalog.pg_class p ON p.oid = f.confrelid JOIN pg_catalog.pg_namespace pn ON pn.oid = p.relnamespace
CROSS JOIN generate_subscripts(f.conkey, 1) k(place)
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum = f.conkey[k.place]
JOIN pg_catalog.pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = f.confkey[k.place]
WHERE {0}
ORDER BY 1, 2, 3, 9`,
	byCodePoint: "SELECT current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII', 'LATIN1')",
	collation:   "pg_collation_for({0}::text)",
	column:      postgresColumn,
	rowID:       &column{Column: unfold.Column{Type: unfold.Text, NotNull: true}, sql: "ctid", read: "{0}::text"},
}

func postgresColumn(info columnInfo) (c column) {
	switch info.typeName {
	case "int2", "int4", "int8":
		c.Type = unfold.Integer
	case "numeric":
		c.Type, c.Purity = unfold.Decimal, unfold.Special
	case "money":
		c.Type, c.read = unfold.Decimal, "{0}::numeric"
	case "float8":
		c.Type = unfold.Double
	case "float4":
		c.Type, c.read = unfold.Double, "{0}::text::float8" // 1.65 stays 1.65, and is not 1.649999976.
	case "bool":
		c.Type = unfold.Boolean
	case "date":
		c.Type, c.Purity = unfold.Date, unfold.Special
	case "timestamp":
		c.Type, c.Purity = unfold.DateTime, unfold.Special
	case "timestamptz":
		c.Type, c.Purity = unfold.Instant, unfold.Special
	case "bytea":
		c.Type = unfold.Binary
	case "uuid":
		c.Type = unfold.UUID
	case "time":
		c.Datatype, c.read = xsdTime, "{0}::text"
	case "timetz":
		c.Datatype, c.read, c.lossy = xsdTime, "(({0} AT TIME ZONE 'UTC')::time::text || 'Z')", true
	case "text", "varchar":
	case "bpchar":
		// A cast to text would drop the padding.
		c.Collation, c.read, c.adapt = "padded", "textin(bpcharout({0}))", "{0}::bpchar"
	case "citext":
		c.Collation, c.read, c.adapt = "citext", "{0}::text", "{0}::citext"
	default:
		c.read = "{0}::text"
	}
	if c.Type == unfold.Text && info.collation != "" && info.collation != `"default"` {
		c.Collation += info.collation
		if c.read == "" {
			c.adapt = "({0} COLLATE " + info.collation + ")"
		}
	}
	return c
}
