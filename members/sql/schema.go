package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// schema is what a member has learnt of its database. It implements unfold.Schema, and does not change once the view
// has been made.
type schema struct {
	dialect     *dialect
	byCodePoint bool
	tables      []*table
	// sources holds the table of each logical source, and problems why one has none.
	sources  map[rml.Relation]*table
	problems map[rml.Relation]error
	rules    []rml.Rule
	view     *unfold.View
	last     atomic.Pointer[translation]
}

// readSchema binds rules to the database's tables. With nil rules it makes those of the Direct Mapping.
func readSchema(ctx context.Context, d *database, rules []rml.Rule, base string) (*schema, error) {
	s := &schema{dialect: d.dialect, sources: map[rml.Relation]*table{}, problems: map[rml.Relation]error{},
		byCodePoint: true}
	if query := d.dialect.catalog.byCodePoint; query != "" {
		rows, err := d.fetch(ctx, statement{text: query})
		if err != nil {
			return nil, err
		}
		s.byCodePoint = isTrue(rows[0][0])
	}
	err := s.readTables(ctx, d, rules)
	if err != nil {
		return nil, err
	}
	if rules == nil {
		rules = s.directMapping(base)
	}
	for _, relation := range relationsOf(rules) {
		if err := s.resolve(ctx, d, relation); err != nil {
			return nil, err
		}
	}
	for _, t := range s.sources {
		t.addForeignKeys()
	}
	s.rules = rules
	s.view, err = unfold.NewView(rules, s, base)
	return s, err
}

func relationsOf(rules []rml.Rule) (relations []rml.Relation) {
	for _, rule := range rules {
		for _, source := range []*rml.LogicalSource{rule.Source, cmp.Or(rule.Parent, rule.Source)} {
			if relation := source.Format.(rml.Relation); !slices.Contains(relations, relation) {
				relations = append(relations, relation)
			}
		}
	}
	return relations
}

// readTables reads only the tables that the rules name, unless one is missing and the others are needed to say so.
func (s *schema) readTables(ctx context.Context, d *database, rules []rml.Rule) (err error) {
	var written, names []string
	for _, relation := range relationsOf(rules) {
		name, _ := tableOfQuery(relation.Query)
		if name = cmp.Or(relation.Table, name); name != "" {
			schemaName, tableName := splitName(name)
			schemaName, _ = unquote(schemaName)
			tableName, _ = unquote(tableName)
			written, names = append(written, name), append(names, schemaName, tableName)
		}
	}
	s.tables, err = d.readTables(ctx, names, rules != nil)
	if err == nil && slices.ContainsFunc(written, func(name string) bool { return s.find(name, false) == nil }) {
		s.tables, err = d.readTables(ctx, names, false)
	}
	return err
}

// candidates returns the tables that a name may stand for, given its schema, and their names.
func (s *schema) candidates(schemaName string) (tables []*table, names []string) {
	for _, t := range s.tables {
		if schemaName == "" && t.visible || schemaName != "" &&
			s.dialect.findName([]string{t.schema}, schemaName, false) == 0 {
			tables, names = append(tables, t), append(names, t.name)
		}
	}
	return tables, names
}

func (s *schema) find(written string, strict bool) *table {
	schemaName, name := splitName(written)
	tables, names := s.candidates(schemaName)
	if at := s.dialect.findName(names, name, strict); at >= 0 {
		return tables[at]
	}
	return nil
}

// resolve finds the table of a logical source, or records why there is none. Its error is a failure of the database.
func (s *schema) resolve(ctx context.Context, d *database, relation rml.Relation) (err error) {
	name, whole := tableOfQuery(relation.Query)
	t := s.find(cmp.Or(relation.Table, name), relation.R2RML || relation.Query != "")
	switch {
	case relation.Query != "" && (t == nil || !whole):
		t, err = s.describe(ctx, d, relation.Query, t)
		if refusal, ok := errors.AsType[*statementError](err); ok {
			s.problems[relation] = fmt.Errorf("the database refuses the query: %w", refusal)
			return nil
		}
	case t == nil:
		schemaName, name := splitName(relation.Table)
		_, names := s.candidates(schemaName)
		s.problems[relation] = fmt.Errorf("the database has no table %s%s", relation.Table, suggestion(name, names))
		return nil
	}
	if err == nil && t.plan == nil && s.dialect.catalog.inspect != nil {
		err = s.dialect.catalog.inspect(ctx, d, t)
	}
	if err == nil {
		t.plan, s.sources[relation] = cmp.Or(t.plan, t.forPlans()), t
	}
	return err
}

// describe makes a table of a query. It has the keys of origin, if it is known to take its rows from that.
func (s *schema) describe(ctx context.Context, d *database, query string, origin *table) (*table, error) {
	t := &table{name: "the query", kind: view, sql: "(" + query + "\n)"}
	infos, err := d.describe(ctx, t.sql)
	if err != nil {
		return nil, err
	}
	for _, info := range infos {
		if t.columnIndex(info.name) >= 0 {
			return nil, &statementError{fmt.Errorf("it has two columns named %q", info.name)}
		}
		t.addColumn(s.dialect, info)
	}
	if origin == nil {
		return t, nil
	}
	t.rows = origin.rows
	for _, key := range origin.keys {
		own := make([]int, len(key))
		for i, index := range key {
			own[i] = t.columnIndex(origin.columns[index].Name)
		}
		if !slices.Contains(own, -1) {
			t.keys = append(t.keys, own)
		}
	}
	return t, nil
}

func (t *table) forPlans() *unfold.Table {
	plan := &unfold.Table{Name: t.name, Rows: t.rows, Handle: t}
	for _, c := range t.columns {
		plan.Columns = append(plan.Columns, c.Column)
	}
	for _, key := range t.keys {
		if !slices.ContainsFunc(key, func(index int) bool { return t.columns[index].lossy }) {
			plan.Keys = append(plan.Keys, key)
		}
	}
	return plan
}

func (t *table) addForeignKeys() {
	t.plan.ForeignKeys = nil
	for _, l := range t.links {
		if l.enforced && l.parent.plan != nil {
			t.plan.ForeignKeys = append(t.plan.ForeignKeys,
				unfold.ForeignKey{Columns: l.columns, Parent: l.parent.plan, ParentColumns: l.parentColumns})
		}
	}
}

// Table implements unfold.Schema.
func (s *schema) Table(source *rml.LogicalSource) (*unfold.Table, error) {
	relation := source.Format.(rml.Relation)
	if err := s.problems[relation]; err != nil {
		return nil, err
	}
	return s.sources[relation].plan, nil
}

// Column implements unfold.Schema.
func (s *schema) Column(source *rml.LogicalSource, reference string) (int, error) {
	relation := source.Format.(rml.Relation)
	t := s.sources[relation]
	var names []string
	for _, c := range t.columns {
		if c.Name != "" {
			names = append(names, c.Name)
		}
	}
	// A query's own text shows how its columns are spelt, so mappings often give them without quotes.
	if at := s.dialect.findName(names, reference, relation.R2RML && relation.Query == ""); at >= 0 {
		return at, nil
	}
	return 0, fmt.Errorf("%s has no column %s%s", cmp.Or(relation.Table, "the query"), reference,
		suggestion(reference, names))
}

// RowKey implements unfold.Schema. A table that has no key gets one more column, without a name.
func (s *schema) RowKey(source *rml.LogicalSource) ([]int, error) {
	t := s.sources[source.Format.(rml.Relation)]
	for _, key := range t.plan.Keys {
		if !slices.ContainsFunc(key, func(index int) bool { return !t.columns[index].NotNull }) {
			return key, nil
		}
	}
	id := s.dialect.catalog.rowID
	if id == nil || t.kind != plainTable || s.dialect.findName(t.columnNames(), id.sql, false) >= 0 {
		id = s.numberRows(t)
	}
	key := []int{len(t.columns)}
	t.columns, t.plan.Columns, t.plan.Keys = append(t.columns, *id), append(t.plan.Columns, id.Column),
		append(t.plan.Keys, key)
	return key, nil
}

func (t *table) columnNames() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.Name)
	}
	return names
}

// numberRows numbers the rows in the order of all their values, which gives a row the same number in each statement,
// or that of a row just like it.
func (s *schema) numberRows(t *table) *column {
	p, source := &printer{dialect: s.dialect, aliases: map[*unfold.Source]string{}}, &unfold.Source{Table: t.plan}
	var order []string
	for i := range t.columns {
		order = append(order, p.exactly(&unfold.Expr{Op: unfold.ColumnValue, Source: source, Index: i}))
	}
	const name = "fedquery_row_number"
	t.sql = fmt.Sprintf("(SELECT %s.*, ROW_NUMBER() OVER (ORDER BY %s) AS %s FROM %s %[1]s)",
		p.alias(source), strings.Join(order, ", "), name, t.sql)
	return &column{Column: unfold.Column{Type: unfold.Integer, NotNull: true}, sql: name,
		size: size{whole: int64Digits}}
}
