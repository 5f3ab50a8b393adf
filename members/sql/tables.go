package sql

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// Table is what someone who writes a mapping needs to know of a table or a view.
type Table struct {
	// Identifier is the Name as R2RML writes it.
	Name, Identifier string
	IsView           bool
	Columns          []Column
	// Key is the primary key, or else a unique one without nulls, or nil. It holds indexes of Columns.
	Key         []int
	ForeignKeys []ForeignKey
}

// Column is a column of a [Table].
type Column struct {
	Name, Identifier string
	// Datatype is the IRI of its values' natural datatype.
	Datatype string
}

// ForeignKey links the rows of a [Table] to those of its Parent.
type ForeignKey struct {
	Columns       []int
	Parent        *Table
	ParentColumns []int
	// SameLexicalForms says that a value is written just like the one it refers to. It is not so under a collation
	// that ignores case, or between columns of different types.
	SameLexicalForms bool
}

// Tables returns the tables and views that the Direct Mapping covers, whatever the member's own mapping is.
func (m *Member) Tables(ctx context.Context) ([]*Table, error) {
	d := m.database
	all, err := d.readTables(ctx, nil, false)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, t := range all {
		names = append(names, t.name)
	}
	var tables []*Table
	described := map[*table]*Table{}
	for i, t := range all {
		if !t.isMapped() {
			continue
		}
		if inspect := d.dialect.catalog.inspect; inspect != nil {
			if err := inspect(ctx, d, t); err != nil {
				return nil, err
			}
		}
		described[t] = t.describe(d.dialect, d.dialect.spell(names, i))
		tables = append(tables, described[t])
	}
	for t, child := range described {
		for _, l := range t.links {
			if parent := described[l.parent]; parent != nil {
				child.ForeignKeys = append(child.ForeignKeys, ForeignKey{l.columns, parent, l.parentColumns, t.sharesLexicalForms(l)})
			}
		}
		slices.SortStableFunc(child.ForeignKeys, func(a, b ForeignKey) int { return slices.Compare(a.Columns, b.Columns) })
	}
	return tables, nil
}

func (t *table) describe(d *dialect, identifier string) *Table {
	described := &Table{Name: t.name, Identifier: identifier, IsView: t.kind == view, Key: t.primary}
	names := t.columnNames()
	for i, c := range t.columns {
		described.Columns = append(described.Columns, Column{c.Name, d.spell(names, i), cmp.Or(c.Datatype, c.Type.Datatype())})
	}
	for _, key := range t.keys {
		if described.Key == nil && !slices.ContainsFunc(key, func(index int) bool { return !t.columns[index].NotNull }) {
			described.Key = key
		}
	}
	return described
}

func (t *table) sharesLexicalForms(l link) bool {
	for i, index := range l.columns {
		own, other := t.columns[index], l.parent.columns[l.parentColumns[i]]
		if own.Type != other.Type || own.Type == unfold.Text && own.Collation+other.Collation != "" {
			return false
		}
	}
	return true
}

// spell returns an identifier for one of the names, with quotes only if it needs them.
func (d *dialect) spell(names []string, index int) string {
	name := names[index]
	if isPlainName(name) && d.findName(names, name, true) == index {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func isPlainName(name string) bool {
	const letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789") == ""
}

// LoginRefusal returns the database's own words if err is its refusal of a login, and otherwise nil.
func LoginRefusal(err error) error {
	if refusal, ok := errors.AsType[*loginError](err); ok {
		return refusal
	}
	return nil
}
