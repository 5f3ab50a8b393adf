package sql

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// sqlite has no arithmetic, and no sum of decimals, since it would do both in floating point.
func sqlite() *dialect {
	const glob = "{0} GLOB {1}"
	d := &dialect{
		connect: connectSQLite, maxKeys: 1000, maxParameters: 32766,
		quote: `"`, placeholder: "?", parameter: sqliteParameter, tuples: "(VALUES {0})",
		null:    func(unfold.Type) string { return "NULL" },
		exact:   "{0} COLLATE BINARY",
		lexical: map[unfold.Type]string{},
		wellFormed: map[unfold.Type]string{
			// Any text is greater than any number, and 9e999 is infinite.
			unfold.Integer: "typeof({0}) = 'integer'", unfold.Decimal: "+{0} > -9e999 AND +{0} < 9e999",
			unfold.Double:  "+{0} <= 9e999",
			unfold.Boolean: "{0} IN (0, 1)", unfold.Date: "is_date({0})", unfold.DateTime: "is_datetime({0})",
			unfold.Binary: "typeof({0}) = 'blob'",
		},
		sum: map[unfold.Type]string{unfold.Integer: "SUM({0})", unfold.Double: "SUM({0})"},
		operators: map[unfold.Op]string{
			unfold.Null: "{0} IS NULL", unfold.NotNaN: "{0} IS NOT NULL", unfold.ToDouble: "CAST({0} AS REAL)",
			unfold.Absolute: "CASE WHEN {0} GLOB '[A-Za-z]*:*' " +
				"AND substr({0}, 1, instr({0}, ':') - 1) NOT GLOB '*[^A-Za-z0-9+.-]*' THEN {0} ELSE {1} || {0} END",
			unfold.Year:  "CAST(substr({0}, 1, 4) AS INTEGER)",
			unfold.Month: "CAST(substr({0}, 6, 2) AS INTEGER)", unfold.Day: "CAST(substr({0}, 9, 2) AS INTEGER)",
			unfold.StartsWith: glob, unfold.EndsWith: glob, unfold.Contains: glob,
		},
		// LIKE would ignore letter case.
		pattern: func(op unfold.Op, text string) string {
			return wildcards(op, "*", strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(text))
		},
		concat: concatWithBars, slice: limitThenOffset("-1"), catalog: sqliteCatalog,
	}
	for t, name := range sqliteTypeNames {
		d.lexical[t] = name + "_lexical({0})"
	}
	return d
}

func sqliteParameter(t unfold.Type, text string) (format string, value any, ok bool) {
	switch t {
	case unfold.Integer, unfold.Decimal:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return "{0}", n, true
		}
		// A stored decimal is a double, and stands for the shortest decimal that gives that double.
		return "{0}", number(text), t == unfold.Decimal && strconv.FormatFloat(number(text), 'f', -1, 64) == text
	case unfold.Double:
		return "{0}", number(text), !math.IsNaN(number(text))
	case unfold.Boolean:
		return "{0}", map[string]int64{"true": 1}[text], true
	case unfold.Binary:
		data, err := hex.DecodeString(text)
		return "{0}", data, err == nil
	default:
		return "{0}", text, t != unfold.ComputedDecimal
	}
}

// A view whose table has been dropped has no columns, and asking for them is an error.
const sqliteTables = `(SELECT * FROM pragma_table_list
  WHERE schema = 'main' AND type IN ('table', 'view') AND ncol > 0 AND name NOT GLOB 'sqlite_*') t`

// An INTEGER PRIMARY KEY is the row's identifier, so it has no index, and can hold nothing else. The type "strict T"
// says that a column holds only T. SQLite does not enforce foreign keys unless each writer asks it to.
var sqliteCatalog = catalogQueries{
	schemaName: "t.schema", tableName: "t.name", visible: "1",
	tables: `SELECT t.schema, t.name,
  CASE WHEN t.type = 'view' THEN 'view' WHEN t.wr THEN 'table' ELSE 'plain' END, 1, 0
FROM ` + sqliteTables + ` WHERE {0}`,
	columns: `SELECT schema, owner, name, iif(strict OR is_row_id, 'strict ', '') || type,
  column_collation(owner, name), required OR is_row_id, 0, 0, 0
FROM (
  SELECT t.schema, t.name AS owner, t.strict, c.name, c.type, c.cid, c."notnull" AS required,
    c.pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk') AS is_row_id
  FROM ` + sqliteTables + `, pragma_table_xinfo(t.name) c WHERE {0})
ORDER BY owner, cid`,
	keys: `SELECT t.schema, t.name, '',
  iif(EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk'), 'declared primary', 'primary'),
  c.name, NULL, NULL, NULL, c.pk
FROM ` + sqliteTables + `, pragma_table_info(t.name) c WHERE c.pk AND {0}
UNION ALL
SELECT t.schema, t.name, i.name, 'unique',
  iif(c.name IS NOT NULL AND upper(c.coll) = column_collation(t.name, c.name), c.name, NULL),
  NULL, NULL, NULL, c.seqno
FROM ` + sqliteTables + `, pragma_index_list(t.name) i, pragma_index_xinfo(i.name) c
WHERE i."unique" AND NOT i.partial AND c.key AND {0}
UNION ALL
SELECT t.schema, t.name, f.id, 'declared foreign', f."from", t.schema, p.name, c.name, f.seq
FROM ` + sqliteTables + `, pragma_foreign_key_list(t.name) f, sqlite_schema p, pragma_table_info(p.name) c
WHERE p.type = 'table' AND p.name = f."table" COLLATE NOCASE
  AND COALESCE(c.name = f."to" COLLATE NOCASE, c.pk = f.seq + 1) AND {0}
ORDER BY 1, 2, 3, 4, 9`,
	byCodePoint: "SELECT encoding = 'UTF-8' FROM pragma_encoding",
	column:      sqliteColumn,
	rowID:       &column{Column: unfold.Column{Type: unfold.Integer, NotNull: true}, sql: "_rowid_"},
	inspect:     inspectSQLite,
}

// sqliteColumn goes by the words in a declared type, in the order in which SQLite does.
func sqliteColumn(info columnInfo) (c column) {
	name, strict := strings.CutPrefix(strings.ToUpper(info.typeName), "STRICT ")
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case has("INT") && !has("POINT", "INTERVAL"):
		c.Type = unfold.Integer
	case has("CHAR", "CLOB", "TEXT"):
		// The collation of a view's column is not known, and may be any.
		if info.collation != "BINARY" {
			c.Collation, c.adapt = cmp.Or(info.collation, "unknown"), "{0}"
		}
		return c
	case has("BLOB", "BINARY", "BYTEA"):
		c.Type = unfold.Binary
	case has("REAL", "FLOA", "DOUB"): //nolint:misspell // SQLite looks for these four letters.
		c.Type = unfold.Double
	case has("DEC", "NUM", "MONEY"):
		c.Type = unfold.Decimal
	case has("BOOL"):
		return convertedSQLiteColumn(unfold.Boolean)
	case has("DATETIME", "TIMESTAMP"):
		return convertedSQLiteColumn(unfold.DateTime)
	case has("DATE"):
		return convertedSQLiteColumn(unfold.Date)
	default:
		c = convertedSQLiteColumn(unfold.Text)
		c.untyped = name == "" || name == "ANY"
		if name == "TIME" {
			c.Datatype = xsdTime
		}
		return c
	}
	if !strict {
		c.Purity = unfold.Loose
	}
	return c
}

func convertedSQLiteColumn(t unfold.Type) column {
	c := column{Column: unfold.Column{Type: t, Purity: unfold.Loose}, read: "as_" + sqliteTypeNames[t] + "({0})",
		lossy: true}
	if t == unfold.Text {
		c.Purity = unfold.Pure
	}
	return c
}

// sqliteSample is how many rows are looked at for the type of a column that declares none, or counted for want of
// statistics.
const sqliteSample = 10000

func inspectSQLite(ctx context.Context, d *database, t *table) error {
	columns := []string{"count(*)"}
	for _, c := range t.columns {
		if c.untyped {
			columns = append(columns, fill("group_concat(DISTINCT nullif(typeof({0}), 'null'))", c.sql))
		}
	}
	if t.kind == view && len(columns) == 1 {
		return nil
	}
	rows, err := d.fetch(ctx, statement{
		text: fmt.Sprintf("SELECT %s FROM (SELECT * FROM %s LIMIT %d)", strings.Join(columns, ", "), t.sql,
			sqliteSample)})
	if err != nil {
		return err
	}
	t.rows = max(t.rows, int64(number(rows[0][0])))
	found := rows[0][1:]
	for i, c := range t.columns {
		if !c.untyped {
			continue
		}
		converted := convertedSQLiteColumn(map[string]unfold.Type{
			"integer": unfold.Integer, "real": unfold.Double, "integer,real": unfold.Double,
			"real,integer": unfold.Double,
		}[found[0]])
		t.columns[i].Type, t.columns[i].Purity, t.columns[i].read, found = converted.Type, converted.Purity,
			converted.read, found[1:]
	}
	if t.rows < sqliteSample || t.kind == view {
		return nil
	}
	return readSQLiteStatistics(ctx, d, t)
}

// readSQLiteStatistics takes what ANALYZE has stored, or else the span of the row identifiers.
func readSQLiteStatistics(ctx context.Context, d *database, t *table) error {
	analyzed, err := d.fetch(ctx, statement{text: "SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat1'"})
	query := statement{
		text: "SELECT stat, (SELECT name FROM pragma_index_info(idx) WHERE seqno = 0) " +
			"FROM sqlite_stat1 WHERE tbl = ?1",
		parameters: []any{t.name},
	}
	if err != nil || len(analyzed) == 0 && t.kind != plainTable {
		return err
	}
	if len(analyzed) == 0 {
		span := fill("(SELECT max(_rowid_) FROM {0}) - (SELECT min(_rowid_) FROM {0}) + 1", t.sql)
		query = statement{text: "SELECT min(" + span + ", 100000000), NULL"}
	}
	rows, err := d.fetch(ctx, query)
	for _, row := range rows {
		// The numbers are the rows, and then how many share a value in the index's first column.
		counts := append(strings.Fields(row[0]), "", "")
		t.rows = max(t.rows, int64(number(counts[0])))
		if at := t.columnIndex(row[1]); at >= 0 {
			t.columns[at].Distinct = int64(number(counts[0]) / max(1, number(counts[1])))
		}
	}
	return err
}
