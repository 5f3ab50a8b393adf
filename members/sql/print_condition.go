package sql

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// A condition that SQL finds unknown does not hold, as in the plan. Only NOT has to take care of that.

const (
	alwaysTrue  = "1 = 1"
	alwaysFalse = "1 = 0"
)

func (p *printer) conjunction(conditions []*unfold.Expr, separator string) string {
	return allOf(p.each(conditions, p.condition), separator)
}

func allOf(conditions []string, separator string) string {
	conditions = slices.DeleteFunc(conditions, func(text string) bool { return text == alwaysTrue })
	if len(conditions) == 0 {
		return alwaysTrue
	}
	return connect(conditions, separator)
}

// connect puts a long list of conditions in nested brackets, since a database limits the depth of an expression.
func connect(conditions []string, separator string) string {
	const most = 50
	if len(conditions) <= most {
		return strings.Join(conditions, separator)
	}
	var groups []string
	for group := range slices.Chunk(conditions, most) {
		groups = append(groups, "("+strings.Join(group, separator)+")")
	}
	return connect(groups, separator)
}

func (p *printer) condition(e *unfold.Expr) string {
	switch e.Op {
	case unfold.And:
		return p.conjunction(e.Args, " AND ")
	case unfold.Or:
		if len(e.Args) == 0 {
			return alwaysFalse
		}
		return "(" + connect(p.each(e.Args, p.condition), " OR ") + ")"
	case unfold.Not:
		return p.negation(e.Args[0])
	case unfold.NotNull:
		return p.nullable(e.Args[0]) + " IS NOT NULL"
	case unfold.WellFormed:
		return p.apply(p.wellFormed[e.Args[0].Type], p.value(e.Args[0]))
	case unfold.Equal:
		return p.equality(e.Args[0], e.Args[1])
	case unfold.Collates:
		return p.collates(e.Args[0], e.Args[1])
	case unfold.NotEqual:
		return strings.Join(p.each(e.Args, p.exactly), signs[e.Op])
	case unfold.Less, unfold.LessOrEqual, unfold.Greater, unfold.GreaterOrEqual:
		return strings.Join(p.each(e.Args, p.inOrder), signs[e.Op])
	case unfold.In:
		return p.in(e)
	case unfold.StartsWith, unfold.EndsWith, unfold.Contains:
		pattern, ok := p.constant(unfold.Text, p.pattern(e.Op, e.Args[1].Text))
		p.declined = p.declined || !ok || strings.Contains(e.Args[1].Text, "\x00")
		return p.apply(p.operators[e.Op], p.exactly(e.Args[0]), pattern)
	case unfold.Exists:
		p.declined = p.declined || p.simpleCorrelation && !p.isSimplyCorrelated(e.Select)
		return "EXISTS (" + indent(p.selectOf(e.Select, "SELECT ", nil, true)) + ")"
	default:
		return p.apply(p.operators[e.Op], p.each(e.Args, p.value)...)
	}
}

// isSimplyCorrelated reports whether a subquery has no outer join and no subquery of its own, and is inside no other.
func (p *printer) isSimplyCorrelated(s *unfold.Select) bool {
	return len(p.scopes) == 1 && len(s.Optional) == 0 && !slices.ContainsFunc(s.Where, hasSubquery)
}

// nullable writes something that is null where the value is.
func (p *printer) nullable(e *unfold.Expr) string {
	if e.Op == unfold.ColumnValue {
		return p.stored(e)
	}
	return p.value(e)
}

func (p *printer) negation(e *unfold.Expr) string {
	switch e.Op {
	case unfold.NotNull:
		return p.apply(p.operators[unfold.Null], p.nullable(e.Args[0]))
	case unfold.Exists:
		return "NOT " + p.condition(e)
	default:
		return "NOT COALESCE(" + p.condition(e) + ", FALSE)"
	}
}

func (p *printer) collates(a, b *unfold.Expr) string {
	if columnOf(a) == nil {
		a, b = b, a
	}
	switch left, right := columnOf(a), columnOf(b); {
	case right == nil && left.isIndexedOtherwise():
		return p.stored(a) + " = " + fill(left.adapt, p.value(b))
	case right != nil && left.comparable() && right.comparable():
		return p.stored(a) + " = " + p.stored(b)
	}
	return p.equality(a, b)
}

// equality compares exactly. Where that keeps an index from being used, it also compares in the column's own way.
func (p *printer) equality(a, b *unfold.Expr) string {
	if b.Op == unfold.Constant {
		if _, ok := p.constant(b.Type, b.Text); !ok {
			return alwaysFalse
		}
	}
	if a.Type == unfold.Double && p.equalDoubles != "" {
		return fill(p.equalDoubles, p.value(a), p.value(b))
	}
	var conditions []string
	left, right := columnOf(a), columnOf(b)
	switch {
	case left.isIndexedOtherwise() && right.isIndexedOtherwise() && left.Collation == right.Collation:
		conditions = append(conditions, p.stored(a)+" = "+p.stored(b))
	default:
		for _, pair := range [][2]*unfold.Expr{{a, b}, {b, a}} {
			if c := columnOf(pair[0]); c.isIndexedOtherwise() {
				conditions = append(conditions, p.stored(pair[0])+" = "+fill(c.adapt, p.exactly(pair[1])))
			}
		}
	}
	if b.Op != unfold.Constant && (p.hasDigest(a) || p.hasDigest(b)) {
		conditions = append(conditions, p.digestOf(a)+" = "+p.digestOf(b))
	}
	return allOf(append(conditions, p.exactly(a)+" = "+p.exactly(b)), " AND ")
}

func (p *printer) in(e *unfold.Expr) string {
	values := strings.Join(p.each(e.Args, p.exactly), ", ")
	if len(e.Args) > 1 {
		values = "(" + values + ")"
	}
	if e.Tuples == nil {
		return values + " IN (…)"
	}
	isDouble := func(arg *unfold.Expr) bool { return arg.Type == unfold.Double }
	hasNaN := func(tuple []string) bool { return slices.Contains(tuple, "NaN") }
	if p.equalDoubles != "" && slices.ContainsFunc(e.Args, isDouble) && slices.ContainsFunc(e.Tuples, hasNaN) {
		p.declined = true
	}
	// columns holds the constants of each value, without the tuples that the database cannot have.
	columns := make([][]string, len(e.Args))
	for _, tuple := range e.Tuples {
		if p.canHave(e.Args, tuple) {
			for i, text := range tuple {
				columns[i] = append(columns[i], text)
			}
		}
	}
	if len(columns[0]) == 0 {
		return alwaysFalse
	}
	var conditions []string
	for i, arg := range e.Args {
		switch c := columnOf(arg); {
		case c.isIndexedOtherwise():
			conditions = append(conditions, p.stored(arg)+" IN ("+strings.Join(p.list(arg.Type, c.adapt, columns[i]),
				", ")+")")
		case len(e.Args) > 1 && p.array == nil:
			// Not every database finds an index for a list of rows.
			conditions = append(conditions, p.exactly(arg)+" IN ("+strings.Join(p.list(arg.Type, "{0}", columns[i]),
				", ")+")")
		}
	}
	return allOf(append(conditions, values+p.membership(e.Args, columns)), " AND ")
}

func (p *printer) canHave(values []*unfold.Expr, tuple []string) bool {
	for i, text := range tuple {
		if _, _, ok := p.parameter(values[i].Type, text); !ok {
			return false
		}
	}
	return true
}

func (p *printer) list(t unfold.Type, format string, texts []string) []string {
	items := make([]string, len(texts))
	for i, text := range texts {
		item, _ := p.constant(t, text)
		items[i] = fill(format, item)
	}
	return items
}

// membership writes what follows the values in a test for a list of tuples.
func (p *printer) membership(values []*unfold.Expr, columns [][]string) string {
	if p.array != nil {
		arrays := make([]string, len(values))
		for i, value := range values {
			arrays[i] = p.bind(p.array(value.Type, columns[i]))
		}
		if len(arrays) == 1 {
			return " = ANY(" + arrays[0] + ")"
		}
		return " IN (SELECT * FROM unnest(" + strings.Join(arrays, ", ") + "))"
	}
	rows := p.list(values[0].Type, "{0}", columns[0])
	if len(values) == 1 {
		return " IN (" + strings.Join(rows, ", ") + ")"
	}
	for i := 1; i < len(values); i++ {
		for row, item := range p.list(values[i].Type, "{0}", columns[i]) {
			rows[row] += ", " + item
		}
	}
	return " IN " + fill(p.tuples, "("+strings.Join(rows, "), (")+")")
}
