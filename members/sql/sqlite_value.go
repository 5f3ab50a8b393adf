package sql

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// sqliteValue is a value as SQLite stores it, whatever the type of its column.
type sqliteValue struct {
	kind    sqlite3.Datatype
	integer int64
	real    float64
	// bytes are valid until SQLite is next called.
	bytes []byte
}

func sqliteColumnValue(rows *sqlite3.Stmt, i int) sqliteValue {
	v := sqliteValue{kind: rows.ColumnType(i)}
	switch v.kind {
	case sqlite3.INTEGER:
		v.integer = rows.ColumnInt64(i)
	case sqlite3.FLOAT:
		v.real = rows.ColumnFloat(i)
	case sqlite3.TEXT:
		v.bytes = rows.ColumnRawText(i)
	default:
		v.bytes = rows.ColumnRawBlob(i)
	}
	return v
}

func sqliteArgument(arg sqlite3.Value) sqliteValue {
	v := sqliteValue{kind: arg.Type()}
	switch v.kind {
	case sqlite3.INTEGER:
		v.integer = arg.Int64()
	case sqlite3.FLOAT:
		v.real = arg.Float()
	case sqlite3.TEXT:
		v.bytes = arg.RawText()
	default:
		v.bytes = arg.RawBlob()
	}
	return v
}

func (v sqliteValue) isText() bool { return v.kind != sqlite3.BLOB && utf8.Valid(v.bytes) }

// appendLexical appends the lexical form of a value of the type or, for any other, a text that is no such form.
func (v sqliteValue) appendLexical(b []byte, t unfold.Type) []byte {
	isDecimal := t == unfold.Decimal || t == unfold.ComputedDecimal
	switch {
	case v.kind == sqlite3.BLOB && t == unfold.Binary:
		return appendHex(b, v.bytes)
	case !v.isText():
		return append(appendHex(append(b, "X'"...), v.bytes), '\'')
	case v.kind == sqlite3.TEXT && (t == unfold.Double || t == unfold.Binary) && t.IsCanonical(string(v.bytes)):
		return append(append(append(b, '\''), v.bytes...), '\'')
	case v.kind == sqlite3.TEXT:
		return append(b, v.bytes...)
	case v.kind == sqlite3.FLOAT && isDecimal && !math.IsInf(v.real, 0):
		return appendCanonical(b, t, strconv.AppendFloat(nil, v.real+0, 'f', -1, 64))
	case v.kind == sqlite3.FLOAT:
		return appendDouble(b, v.real)
	case t == unfold.Double:
		return appendDouble(b, float64(v.integer))
	case t == unfold.Boolean && (v.integer == 0 || v.integer == 1):
		return strconv.AppendBool(b, v.integer == 1)
	case t == unfold.Binary:
		return append(strconv.AppendInt(append(b, '\''), v.integer, 10), '\'')
	case isDecimal:
		return appendCanonical(b, t, strconv.AppendInt(nil, v.integer, 10))
	}
	return strconv.AppendInt(b, v.integer, 10)
}

// sqliteTypeNames are the names by which the functions of a connection know the types.
var sqliteTypeNames = map[unfold.Type]string{
	unfold.Text: "text", unfold.Integer: "integer", unfold.Decimal: "decimal", unfold.Double: "double",
	unfold.Boolean: "boolean", unfold.Date: "date", unfold.DateTime: "datetime", unfold.Binary: "binary",
}

// addFunctions defines, for each type T:
//
//	T_lexical(x)  the lexical form of x
//	is_T(x)       whether that is well-formed
//	as_T(x)       the value of T that x spells in any usual way, or else the text of x
//
// and column_collation(table, column).
func (c *sqliteConnection) addFunctions() (err error) {
	define := func(name string, f func(sqlite3.Context, sqliteValue)) {
		err = cmp.Or(err, c.CreateFunction(name, 1, sqlite3.DETERMINISTIC|sqlite3.INNOCUOUS,
			func(result sqlite3.Context, args ...sqlite3.Value) {
				if value := sqliteArgument(args[0]); value.kind != sqlite3.NULL {
					f(result, value)
				}
			}))
	}
	for t, name := range sqliteTypeNames {
		define(name+"_lexical", func(result sqlite3.Context,
			v sqliteValue) {
			result.ResultText(string(v.appendLexical(nil, t)))
		})
		define("is_"+name, func(result sqlite3.Context, v sqliteValue) {
			result.ResultBool(t.IsCanonical(string(v.appendLexical(nil, t))))
		})
		define("as_"+name, func(result sqlite3.Context,
			v sqliteValue) {
			convert(result, t, string(v.appendLexical(nil, t)))
		})
	}
	return cmp.Or(err, c.CreateFunction("column_collation", 2, 0, func(result sqlite3.Context, args ...sqlite3.Value) {
		// A view has no metadata, so its collations stay unknown.
		if _, collation, _, _, _, err := c.TableColumnMetadata("main", args[0].Text(), args[1].Text()); err == nil {
			result.ResultText(strings.ToUpper(collation))
		}
	}))
}

var sqliteTruths = map[string]bool{"true": true, "t": true, "1": true, "false": false, "f": false, "0": false}

func convert(result sqlite3.Context, t unfold.Type, text string) {
	integer, notInteger := strconv.ParseInt(text, 10, 64)
	truth, isTruth := sqliteTruths[strings.ToLower(text)]
	switch {
	case t == unfold.Integer && notInteger == nil:
		result.ResultInt64(integer)
	case t == unfold.Boolean && isTruth:
		result.ResultBool(truth)
	case t == unfold.Double && unfold.Double.IsCanonical(text) && text != "NaN":
		result.ResultFloat(number(text))
	case t == unfold.Date, t == unfold.DateTime:
		result.ResultText(canonicalMoment(t, text))
	default:
		result.ResultText(text)
	}
}

// canonicalMoment reads the texts that SQLite's own date functions do. Like them, it turns a time with a zone into UTC.
func canonicalMoment(t unfold.Type, text string) string {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly, time.RFC3339, "2006-01-02T15:04",
		"2006-01-02T15:04Z07:00"} {
		moment, err := time.Parse(layout, strings.Replace(text, " ", "T", 1))
		switch moment = moment.UTC(); {
		case err != nil:
		case t == unfold.DateTime:
			return moment.Format(unfold.DateTimeLayout)
		case moment.Equal(moment.Truncate(24 * time.Hour)):
			return moment.Format(time.DateOnly)
		}
	}
	return text
}
