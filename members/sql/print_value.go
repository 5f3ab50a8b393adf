package sql

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

var signs = map[unfold.Op]string{
	unfold.Add: " + ", unfold.Subtract: " - ", unfold.Multiply: " * ",
	unfold.Equal: " = ", unfold.NotEqual: " <> ", unfold.Less: " < ", unfold.LessOrEqual: " <= ",
	unfold.Greater: " > ", unfold.GreaterOrEqual: " >= ",
}

// columnOf returns nil unless the expression is a column of a table.
func columnOf(e *unfold.Expr) *column {
	if e.Op != unfold.ColumnValue || e.Source.Query != nil {
		return nil
	}
	return &e.Source.Table.Handle.(*table).columns[e.Index]
}

// stored writes a column as the table has it, which is what its indexes know.
func (p *printer) stored(e *unfold.Expr) string {
	if c := columnOf(e); c != nil {
		return p.alias(e.Source) + "." + keepLines(c.sql)
	}
	return p.alias(e.Source) + ".c" + strconv.Itoa(e.Index)
}

// exactly writes a value that is equal only to the same value. Only a table's own columns may have another collation.
func (p *printer) exactly(e *unfold.Expr) string {
	if c := columnOf(e); c != nil && c.Collation != "" {
		return fill(p.exact, p.value(e))
	}
	return p.value(e)
}

// inOrder writes a value that sorts as in SPARQL.
func (p *printer) inOrder(e *unfold.Expr) string {
	if e.Type != unfold.Text {
		return p.value(e)
	}
	p.declined = p.declined || !p.byCodePoint
	if p.ordered == "" {
		return p.exactly(e)
	}
	return fill(p.ordered, p.value(e))
}

func (p *printer) value(e *unfold.Expr) string {
	switch e.Op {
	case unfold.ColumnValue:
		if c := columnOf(e); c != nil && c.read != "" {
			return fill(c.read, p.stored(e))
		}
		return p.stored(e)
	case unfold.Constant:
		text, ok := p.constant(e.Type, e.Text)
		p.declined = p.declined || !ok
		return text
	case unfold.Ordinal:
		return strconv.Itoa(e.Index)
	case unfold.Null:
		return p.null(e.Type)
	case unfold.Case:
		text := "CASE"
		for i := 0; i < len(e.Args); i += 2 {
			text += " WHEN " + p.condition(e.Args[i]) + " THEN " + p.exactly(e.Args[i+1])
		}
		return text + " END"
	case unfold.Concat:
		return p.concat(p.each(e.Args, p.exactly))
	case unfold.Lexical:
		return p.apply(p.lexical[e.Args[0].Type], p.value(e.Args[0]))
	case unfold.Add, unfold.Subtract, unfold.Multiply:
		return p.arithmetic(e)
	case unfold.Count:
		return "COUNT(" + cmp.Or(strings.Join(p.each(e.Args, p.value), ""), "*") + ")"
	case unfold.CountDistinct:
		return "COUNT(DISTINCT " + p.exactly(e.Args[0]) + ")"
	case unfold.Sum:
		return p.apply(p.sum[e.Type], p.value(e.Args[0]))
	case unfold.Min:
		return "MIN(" + p.inOrder(e.Args[0]) + ")"
	case unfold.Max:
		return "MAX(" + p.inOrder(e.Args[0]) + ")"
	default:
		return p.apply(p.operators[e.Op], p.each(e.Args, p.exactly)...)
	}
}

func (p *printer) each(exprs []*unfold.Expr, write func(*unfold.Expr) string) []string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = write(e)
	}
	return texts
}

// constant returns false if the database has no such value.
func (p *printer) constant(t unfold.Type, text string) (string, bool) {
	format, value, ok := p.parameter(t, text)
	if !ok {
		return "", false
	}
	return p.bind(format, value), true
}

// arithmetic computes in decimals, since integers would overflow.
func (p *printer) arithmetic(e *unfold.Expr) string {
	if p.maxDigits < 0 {
		return "(CAST(" + p.value(e.Args[0]) + " AS NUMERIC)" + signs[e.Op] + p.value(e.Args[1]) + ")"
	}
	result := sizeOf(e)
	p.declined = p.declined || result.whole+result.scale > p.maxDigits || result.scale > p.maxScale
	return "(" + strings.Join(p.each(e.Args, func(arg *unfold.Expr) string {
		return fill(sizeOf(arg).cast(), p.value(arg))
	}), signs[e.Op]) + ")"
}

// size bounds the digits of a number before and after its point, or the bytes of a text.
type size struct{ whole, scale int }

var unbounded = size{whole: math.MaxInt16}

func (s size) cast() string {
	return fmt.Sprintf("CAST({0} AS DECIMAL(%d,%d))", s.whole+s.scale, s.scale)
}

func sizeOfNumber(text string) size {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return size{len(whole), len(fraction)}
}

func sizeOf(e *unfold.Expr) (s size) {
	widen := func(other size) { s = size{max(s.whole, other.whole), max(s.scale, other.scale)} }
	switch e.Op {
	case unfold.ColumnValue:
		if c := columnOf(e); c != nil {
			return cmp.Or(c.size, unbounded)
		}
		for _, inner := range e.Source.Query.Selects {
			widen(sizeOf(inner.Columns[e.Index]))
		}
	case unfold.Constant:
		if e.Type == unfold.Text {
			return size{whole: len(e.Text)}
		}
		return sizeOfNumber(e.Text)
	case unfold.Null:
	case unfold.Lexical:
		return size{whole: 2 + 2*sizeOf(e.Args[0]).whole + sizeOf(e.Args[0]).scale}
	case unfold.Concat, unfold.Absolute, unfold.Multiply:
		for _, arg := range e.Args {
			part := sizeOf(arg)
			s = size{s.whole + part.whole, s.scale + part.scale}
		}
	case unfold.Case, unfold.Add, unfold.Subtract, unfold.Min, unfold.Max:
		for _, arg := range e.Args {
			if arg.Op < unfold.And {
				widen(sizeOf(arg))
			}
		}
		s.whole++
	case unfold.Sum:
		s = sizeOf(e.Args[0])
		s.whole += int64Digits
	default:
		s.whole = int64Digits
	}
	return s
}

const int64Digits = 20
