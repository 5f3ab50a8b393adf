package sql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// catalogQueries read what a database knows of its tables. Each format takes a condition on the tables, in terms of
// the expressions schemaName, tableName and visible.
type catalogQueries struct {
	// visible holds for the tables that are found without their schema's name.
	schemaName, tableName, visible string
	// namesAreLower says that names have no capitals. The database can then look them up, and need not list them all.
	namesAreLower bool
	// tables gives schema, table, kind, visible and the number of rows.
	tables string
	// columns gives schema, table and the fields of a columnInfo.
	columns string
	// keys gives schema, table, the key's name, its kind, a column, and for a foreign key the parent's schema, table
	// and column. The columns of a key are in order.
	keys string
	// byCodePoint gives one true value if the database's encoding lets it sort by code point.
	byCodePoint string
	// collation is that of the column {0}, in a query without rows.
	collation string
	// column decides how a column is read.
	column func(columnInfo) column
	// rowID, unless nil, identifies the rows of a plain table.
	rowID *column
	// inspect, unless nil, adds to a table what only its data can tell.
	inspect func(context.Context, *database, *table) error
}

// The kinds of table and of key, as the catalog's queries give them.
const (
	plainTable = "plain"
	// otherTable has no row identifier, and partTable is part of another table.
	otherTable = "table"
	partTable  = "part"
	view       = "view"

	primaryKey = "primary"
	uniqueKey  = "unique"
	// A declared key names the rows, or links them, but the database does not make sure that it holds.
	declaredPrimaryKey = "declared primary"
	enforcedForeignKey = "foreign"
	declaredForeignKey = "declared foreign"
)

// columnInfo is what a database says of a column.
type columnInfo struct {
	name, typeName, collation string
	notNull                   bool
	// digits counts all digits of a decimal, or the bytes of a text.
	digits, scale int
	// distinct is the number of different values or, if negative, their share of the rows.
	distinct float64
}

// column is a column of a table, with the way to read it.
type column struct {
	unfold.Column
	sql string
	// read, unless "", turns what is stored into a value of the type. It is lossy if it may make two values one.
	read  string
	lossy bool
	// adapt, unless "", makes a text fit to compare with what is stored. All that are equal to it are then found.
	adapt string
	size  size
	// untyped says that the type is yet to be found in the data.
	untyped bool
}

// isIndexedOtherwise reports whether exact comparison passes by the column's indexes, while its own would not.
func (c *column) isIndexedOtherwise() bool { return c != nil && c.adapt != "" }

// comparable reports whether what is stored can be compared with another text column.
func (c *column) comparable() bool { return c.read == "" || c.adapt != "" }

// table is a table, a view, or the query of a logical source.
type table struct {
	schema, name, kind string
	visible            bool
	// sql is what stands after FROM.
	sql     string
	rows    int64
	columns []column
	primary []int
	keys    [][]int
	links   []link
	// plan is the table as package unfold sees it, once a mapping uses it.
	plan *unfold.Table
}

// link is a foreign key.
type link struct {
	columns       []int
	parent        *table
	parentColumns []int
	enforced      bool
}

func (t *table) columnIndex(name string) int {
	return slices.IndexFunc(t.columns, func(c column) bool { return c.Name == name })
}

func (t *table) addColumn(d *dialect, info columnInfo) {
	c := d.catalog.column(info)
	c.Name, c.sql, c.NotNull = info.name, d.identifier(info.name), info.notNull
	c.Distinct = int64(max(info.distinct, -info.distinct*float64(t.rows)))
	t.columns = append(t.columns, c)
}

// readTables returns the visible tables and those of the named schemas. If onlyNamed is set, it leaves out the tables
// whose names are not in the list. Letter case does not matter.
func (d *database) readTables(ctx context.Context, names []string, onlyNamed bool) ([]*table, error) {
	queries := d.dialect.catalog
	p := &printer{dialect: d.dialect, indexes: map[any]int{}}
	list := " IN ('.'"
	for _, name := range names {
		if name != "" {
			list += ", " + p.bind("{0}", strings.ToLower(name))
		}
	}
	list += ")"
	listed := "LOWER({0})" + list
	if queries.namesAreLower {
		listed = "{0}" + list
	}
	condition := "(" + queries.visible + " OR " + fill(listed, queries.schemaName) + ")"
	if onlyNamed {
		condition += " AND " + fill(listed, queries.tableName)
	}
	var results [3][][]string
	for i, format := range []string{queries.tables, queries.columns, queries.keys} {
		if format == "" {
			continue
		}
		var err error
		results[i], err = d.fetch(ctx, p.statement(fill(format, condition)))
		if err != nil {
			return nil, err
		}
	}
	return assemble(d.dialect, results[0], results[1], results[2]), nil
}

func isTrue(text string) bool { return text == "t" || text == "1" || text == "true" }

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

func assemble(d *dialect, tableRows, columnRows, keyRows [][]string) (tables []*table) {
	byName := map[[2]string]*table{}
	for _, row := range tableRows {
		t := &table{schema: row[0], name: row[1], kind: row[2], visible: isTrue(row[3]),
			rows: int64(max(0, number(row[4])))}
		t.sql = d.identifier(t.name)
		if !t.visible {
			t.sql = d.identifier(t.schema) + "." + t.sql
		}
		tables, byName[[2]string(row)] = append(tables, t), t
	}
	for _, row := range columnRows {
		if t := byName[[2]string(row)]; t != nil {
			t.addColumn(d, columnInfo{
				name: row[2], typeName: row[3], collation: row[4], notNull: isTrue(row[5]),
				digits: int(min(number(row[6]), float64(unbounded.whole))), scale: int(number(row[7])),
				distinct: number(row[8]),
			})
		}
	}
	for len(keyRows) > 0 {
		first := keyRows[0]
		end := slices.IndexFunc(keyRows, func(row []string) bool { return !slices.Equal(row[:4], first[:4]) })
		if end < 0 {
			end = len(keyRows)
		}
		if t := byName[[2]string(first)]; t != nil {
			t.addKey(keyRows[:end], byName[[2]string(first[5:])])
		}
		keyRows = keyRows[end:]
	}
	slices.SortFunc(tables, func(a, b *table) int { return strings.Compare(a.sql, b.sql) })
	return tables
}

// addKey leaves out a key with an expression, or with a column or a parent that is out of sight.
func (t *table) addKey(rows [][]string, parent *table) {
	indexes := func(owner *table, field int) (found []int) {
		for _, row := range rows {
			if owner == nil || owner.columnIndex(row[field]) < 0 {
				return nil
			}
			found = append(found, owner.columnIndex(row[field]))
		}
		return found
	}
	columns, parentColumns := indexes(t, 4), indexes(parent, 7)
	switch kind := rows[0][3]; {
	case columns == nil:
	case kind == primaryKey:
		t.primary, t.keys = columns, slices.Insert(t.keys, 0, columns)
	case kind == declaredPrimaryKey:
		t.primary = columns
	case kind == uniqueKey:
		t.keys = append(t.keys, columns)
	case parentColumns != nil:
		t.links = append(t.links, link{columns, parent, parentColumns, kind == enforcedForeignKey})
	}
}
