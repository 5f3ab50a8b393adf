package sql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// printer writes one statement.
type printer struct {
	*dialect
	// byCodePoint says that the database can sort texts as SPARQL does.
	byCodePoint bool
	aliases     map[*unfold.Source]string
	// values are the parameters. Until the statement is whole, each stands in it as its index between two marks.
	values  []any
	indexes map[any]int
	// scopes holds the sources of the selects that are being printed, from the outside in.
	scopes   [][]*unfold.Source
	declined bool
}

// maxSources bounds a join. MySQL and SQLite refuse about 60 tables, those inside views included, and all databases
// are slow to plan far fewer.
const maxSources = 20

const mark = "\x00"

// print returns unfold.ErrUnsupported if the dialect cannot run the query exactly.
func (s *schema) print(query *unfold.Query) (statement, error) {
	p := &printer{dialect: s.dialect, byCodePoint: s.byCodePoint, aliases: map[*unfold.Source]string{},
		indexes: map[any]int{}}
	text := p.query(&unfold.Source{Query: query})
	if p.declined {
		return statement{}, unfold.ErrUnsupported
	}
	result := p.statement(text)
	if len(result.parameters) > p.maxParameters {
		return statement{}, fmt.Errorf("%w: it has %d parameters", members.ErrTooManyKeys, len(result.parameters))
	}
	for _, column := range query.Selects[0].Columns {
		result.types = append(result.types, column.Type)
	}
	return result, nil
}

// statement numbers the parameters in the order of the text.
func (p *printer) statement(text string) (s statement) {
	parts, numbers := strings.Split(text, mark), map[int]int{}
	for i := 1; i < len(parts); i += 2 {
		index, _ := strconv.Atoi(parts[i])
		if numbers[index] == 0 || p.positional {
			s.parameters = append(s.parameters, p.values[index])
			numbers[index] = len(s.parameters)
		}
		parts[i] = p.placeholder
		if !p.positional {
			parts[i] += strconv.Itoa(numbers[index])
		}
	}
	s.text = strings.ReplaceAll(strings.Join(parts, ""), fixedNewline, "\n")
	return s
}

func (p *printer) bind(format string, value any) string {
	// The first use of a parameter may decide its type, so one is shared only within a format.
	key := [2]any{format, value}
	if bytes, ok := value.([]byte); ok {
		key[1] = [1]string{string(bytes)}
	}
	index, known := p.indexes[key]
	if !known {
		index, p.indexes[key], p.values = len(p.values), len(p.values), append(p.values, value)
	}
	return fill(format, mark+strconv.Itoa(index)+mark)
}

// apply is fill, and declines the statement if the dialect has no such format.
func (p *printer) apply(format string, args ...string) string {
	p.declined = p.declined || format == ""
	return fill(format, args...)
}

// query writes a subquery or, for a source without a table, the outermost query.
func (p *printer) query(source *unfold.Source) string {
	q, outermost, scopes := source.Query, source.Table == nil, p.scopes
	p.scopes = nil
	defer func() { p.scopes = scopes }()
	alone := len(q.Selects) == 1
	selects := make([]string, len(q.Selects))
	var digests []int
	for i, column := range q.Selects[0].Columns {
		output := &unfold.Expr{Op: unfold.ColumnValue, Type: column.Type, Source: source, Index: i}
		if !outermost && p.hasDigest(output) {
			digests = append(digests, i)
		}
	}
	for i, s := range q.Selects {
		keyword := "SELECT "
		if q.Distinct && alone {
			keyword += "DISTINCT "
		}
		selects[i] = p.selectOf(s, keyword, digests, outermost && alone && !q.Distinct && !s.Grouped)
	}
	if q.Distinct {
		return strings.Join(selects, "\nUNION\n")
	}
	return strings.Join(selects, "\nUNION ALL\n")
}

// selectOf makes each text exact, so that what is around the select need not know its collation, unless nothing is.
func (p *printer) selectOf(s *unfold.Select, keyword string, digests []int, onlyRead bool) string {
	p.scopes = append(p.scopes, s.AllSources())
	defer func() { p.scopes = p.scopes[:len(p.scopes)-1] }()
	p.declined = p.declined || len(s.AllSources()) > maxSources
	from, where := p.from(s)
	columns := []string{"1 AS c"}
	if len(s.Columns) > 0 {
		columns = nil
	}
	for i, column := range s.Columns {
		value := p.exactly
		if onlyRead {
			value = p.value
		}
		columns = append(columns, value(column)+" AS c"+strconv.Itoa(i))
	}
	for _, i := range digests {
		columns = append(columns, fill(p.digest, p.exactly(s.Columns[i]))+" AS d"+strconv.Itoa(i))
	}
	text := keyword + strings.Join(columns, ", ") + "\nFROM " + from
	if len(where) > 0 {
		text += "\nWHERE " + p.conjunction(where, "\n  AND ")
	}
	var groups, order []string
	for i, key := range s.Columns[:s.GroupKeys] {
		p.checkSortable(key)
		groups = append(groups, strconv.Itoa(i+1))
	}
	if len(groups) > 0 {
		text += "\nGROUP BY " + strings.Join(groups, ", ")
	}
	for _, key := range s.OrderBy {
		order = append(order, p.sortKey(key))
	}
	if len(order) > 0 {
		text += "\nORDER BY " + strings.Join(order, ", ")
	}
	if s.Offset > 0 || s.Limit >= 0 {
		text += "\n" + p.slice(s.Offset, s.Limit)
	}
	return text
}

// hasDigest reports whether a value is a subquery's column that comes with a digest.
func (p *printer) hasDigest(e *unfold.Expr) bool {
	return p.digest != "" && e.Op == unfold.ColumnValue && e.Type == unfold.Text && e.Source.Query != nil &&
		!e.Source.Query.Selects[0].Grouped && sizeOf(e).whole > p.maxKeyBytes
}

func (p *printer) digestOf(e *unfold.Expr) string {
	if p.hasDigest(e) {
		return p.alias(e.Source) + ".d" + strconv.Itoa(e.Index)
	}
	return fill(p.digest, p.exactly(e))
}

func (p *printer) sortKey(key unfold.SortKey) string {
	p.checkSortable(key.Value)
	text, nulls := p.inOrder(key.Value), " NULLS FIRST"
	if key.Descending {
		text, nulls = text+" DESC", " NULLS LAST"
	}
	if key.Nullable && p.nullsSortLast {
		text += nulls
	}
	return text
}

func (p *printer) checkSortable(e *unfold.Expr) {
	if p.maxSortBytes > 0 && (e.Type == unfold.Text || e.Type == unfold.Binary) && sizeOf(e).whole > p.maxSortBytes {
		p.declined = true
	}
}

// from returns the FROM clause, and the conditions that found no place in it.
func (p *printer) from(s *unfold.Select) (text string, where []*unfold.Expr) {
	text, where = p.join(s.Sources, s.Where)
	for _, optional := range s.Optional {
		right, on := p.join(optional.Sources, optional.On)
		if len(optional.Sources) > 1 {
			right = "(" + indent(right) + ")"
		}
		p.declined = p.declined || p.simpleCorrelation && slices.ContainsFunc(on, hasSubquery)
		text += "\nLEFT JOIN " + right + " ON " + p.conjunction(on, " AND ")
	}
	return text, where
}

func hasSubquery(e *unfold.Expr) bool {
	return e.Any(func(part *unfold.Expr) bool { return part.Op == unfold.Exists })
}

// join puts each condition between sources where the last of them comes in, and takes next a source that has one.
func (p *printer) join(sources []*unfold.Source, conditions []*unfold.Expr) (text string, rest []*unfold.Expr) {
	if len(sources) == 0 {
		return "(SELECT 1 AS c) " + p.alias(&unfold.Source{}), conditions
	}
	joined, open := sources[:1:1], slices.Clone(sources[1:])
	text, rest = p.source(sources[0]), slices.Clone(conditions)
	links := func(e *unfold.Expr, next *unfold.Source) bool {
		return e.Reads(next) && e.Reads(joined...) && !e.Any(func(part *unfold.Expr) bool {
			return part.Op == unfold.Exists || part.Op == unfold.ColumnValue && part.Source != next &&
				!slices.Contains(joined, part.Source)
		})
	}
	for len(open) > 0 {
		at := max(0, slices.IndexFunc(open, func(next *unfold.Source) bool {
			return slices.ContainsFunc(rest, func(e *unfold.Expr) bool { return links(e, next) })
		}))
		next := open[at]
		on := slices.DeleteFunc(slices.Clone(rest), func(e *unfold.Expr) bool { return !links(e, next) })
		rest = slices.DeleteFunc(rest, func(e *unfold.Expr) bool { return slices.Contains(on, e) })
		text += "\nJOIN " + p.source(next) + " ON " + p.conjunction(on, " AND ")
		joined, open = append(joined, next), slices.Delete(open, at, at+1)
	}
	return text, rest
}

func (p *printer) source(s *unfold.Source) string {
	if s.Query != nil {
		alias := p.alias(s)
		return "(" + indent(p.query(s)) + ") " + alias
	}
	return keepLines(s.Table.Handle.(*table).sql) + " " + p.alias(s)
}

// keepLines hides the line breaks of a name or a view from indent, until the statement is whole.
func keepLines(text string) string { return strings.ReplaceAll(text, "\n", fixedNewline) }

const fixedNewline = "\x01\x02"

func (p *printer) alias(s *unfold.Source) string {
	if p.aliases[s] == "" {
		p.aliases[s] = "t" + strconv.Itoa(len(p.aliases)+1)
	}
	return p.aliases[s]
}

func indent(text string) string { return strings.ReplaceAll("\n"+text, "\n", "\n  ") }
