package rml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/spelling"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

type columnKey struct {
	termMap *termMap
	kind    valueKind
}

// readAsWritten is the outcome for a number that is valid, but may have been meant otherwise.
const readAsWritten = "read with a decimal point"

// typed returns the lexical form that a value has in a datatype, or false if it gives no term.
// Other spellings are read in tables, and wherever the mapping declares one.
func (g *generator) typed(m *termMap, value sources.Value, datatype string) (string, bool) {
	kind := kindOf(datatype)
	lexical, example := lexicalForm(value, datatype)
	valid := example == ""
	if !valid && m.notation.isNull(value.Text) {
		return "", false
	}
	// A valid value can mislead only by a point that groups digits, or by a day that stands before its month.
	mayMislead := kind.isNumber() && strings.Contains(value.Text, ".") || m.notation.dates.Order == "ydm"
	settled := valid && !mayMislead
	if kind == otherValue {
		g.doubtNull(m, value)
	} else if !settled && value.Kind == sources.Text && (g.row.Sample != nil || m.notation != notation{}) {
		if valid && kind.isNumber() && g.columnOf(m, kind).plain {
			return lexical, true
		}
		text := spelling.Tidy(value.Text)
		if text == "" || spelling.IsNull(text) {
			return "", false
		}
		switch respelt, outcome := g.respell(m, kind, text, valid); outcome {
		case refused:
			return "", false
		case leftOpen:
			return lexical, true
		case read:
			// As a Double, 25.000 is known to be twenty-five.
			respelt, example = lexicalForm(sources.Value{Text: respelt, Kind: sources.Double}, datatype)
			if example == "" {
				return respelt, true
			}
		case unread:
		}
	}
	if example != "" {
		name := strings.TrimPrefix(datatype, rdf.XSDNamespace)
		g.doubt(m, g.row, fmt.Sprintf("%.80q is not a valid xsd:%s", lexical, name),
			"write it like "+example+", or list it under rml:null if it means no value")
	}
	return lexical, true
}

// doubtNull warns of the mark that database exports have for a missing value, where it becomes text.
func (g *generator) doubtNull(m *termMap, value sources.Value) {
	if value.Text == `\N` && g.row.Sample != nil {
		g.doubt(m, g.row, `\N looks like a database's mark for no value`, `if it is, add rml:null "\\N" to the source`)
	}
}

// outcome is what became of a value in another spelling.
type outcome uint8

const (
	unread   outcome = iota // It stays as written.
	read                    // It has been respelt.
	leftOpen                // It stays as written, and a warning says why.
	refused                 // It ends the run.
)

func readIf(lexical string, ok bool) (string, outcome) {
	if ok {
		return lexical, read
	}
	return "", unread
}

// respell reads a text that is valid as written, or is not, in the way of its column.
func (g *generator) respell(m *termMap, kind valueKind, text string, valid bool) (string, outcome) {
	switch kind {
	case booleanValue:
		return readIf(spelling.Boolean(text))
	case timeValue:
		return readIf(spelling.Time(text))
	case doubleValue:
		if lexical, ok := spelling.Infinity(text); ok {
			return lexical, read
		}
	}
	c := g.columnOf(m, kind)
	readings, byAll := c.readings(c.fitting, text)
	if g.mayBeStoredNumber(kind, text) {
		if len(c.fitting) > 1 || len(readings) == 0 || readings[0] == text {
			return "", unread
		}
		g.fail(m, g.row, fmt.Sprintf("%q may be a number, or text that stands for %s", text, readings[0]),
			"store all the cells of its column as numbers")
		return "", refused
	}
	switch {
	case len(readings) == 0:
		return "", g.unreadable(m, c, text)
	case len(readings) == 1 && byAll:
		return readings[0], read
	case kind.isNumber() && !c.mixed:
		return g.openNumber(m, c, text, valid)
	case len(readings) == 1 && !c.open:
		return readings[0], read
	}
	return "", g.leaveOpen(m, c, text, readings, valid)
}

// openNumber reads a number on which the ways differ that the first rows have left.
func (g *generator) openNumber(m *termMap, c *column, text string, valid bool) (string, outcome) {
	readings, byAll := c.readings(c.fitting, text)
	if byAll && valid {
		c.assumed.Store(true)
	}
	if !byAll && c.contradicts(text) || c.assumed.Load() && c.sawComma.Load() {
		g.contradict(m, c, text)
		return "", refused
	}
	sawPoint := c.sawPoint.Load()
	if sawPoint {
		g.withdraw(m, readAsWritten)
	}
	switch {
	case valid && sawPoint:
		return "", unread
	case !byAll && !c.open:
		return readings[0], read
	}
	return "", g.leaveOpen(m, c, text, readings, valid)
}

// unreadable judges a text that none of its column's ways reads.
func (g *generator) unreadable(m *termMap, c *column, text string) outcome {
	if others, _ := c.readings(c.known, text); len(others) > 0 && !c.mixed {
		g.contradict(m, c, text)
		return refused
	}
	if whole, _, _ := strings.Cut(text, "."); c.kind.hasDate() && len(whole) == 5 && isDecimal(text) {
		// Spreadsheets count from 1900 or from 1904, and the number does not say which.
		g.doubt(m, g.row, fmt.Sprintf("%.80q looks like a spreadsheet's number for a date", text),
			"format the column as dates before you save it")
		return leftOpen
	}
	if c.kind.hasDate() && !c.declared && hasShortYear(text) {
		g.doubt(m, g.row, fmt.Sprintf("%.80q has a year of two digits", text),
			`set fq:dateFormat, for example to "dd/MM/yy"`)
		return leftOpen
	}
	return unread
}

func hasShortYear(text string) bool {
	return slices.ContainsFunc([]string{"dmy", "mdy", "ymd"}, func(order string) bool {
		_, ok := spelling.Dates{Order: order, ShortYear: true}.Read(text)
		_, isLong := spelling.Dates{Order: order}.Read(text)
		return ok && !isLong
	})
}

// leaveOpen keeps a text as written, in a column whose first rows do not say how to read it.
func (g *generator) leaveOpen(m *termMap, c *column, text string, readings []string, valid bool) outcome {
	switch ambiguous := fmt.Sprintf("%.80q may be %s", text, strings.Join(readings, " or ")); {
	case len(readings) > 1 && valid:
		g.count(m, g.row, ambiguous, c.remedy(), readAsWritten)
	case len(readings) > 1:
		g.doubt(m, g.row, ambiguous, c.remedy())
	case valid:
	case c.mixed:
		g.doubt(m, g.row, fmt.Sprintf("%.80q is not spelt like other values in its column", text), c.remedy())
	default:
		g.doubt(m, g.row, fmt.Sprintf("the first rows do not say how to read %.80q", text), c.remedy())
	}
	return leftOpen
}

func (g *generator) contradict(m *termMap, c *column, text string) {
	if c.declared {
		g.fail(m, g.row, fmt.Sprintf("%.80q is not spelt as the mapping declares", text),
			"correct the value, or on the term map "+c.remedy())
		return
	}
	g.fail(m, g.row, fmt.Sprintf("%.80q is not spelt like the values above it", text),
		"correct the value, or "+c.remedy())
}

func (c *column) remedy() string {
	if c.kind.isNumber() {
		return `set csvw:decimalChar to "." or ",", and csvw:groupChar to what groups the digits`
	}
	return `set fq:dateFormat, for example to "dd/MM/yyyy" or "MM/dd/yyyy"`
}

// mayBeStoredNumber reports whether a sheet's cell is spelt as those are that hold a number, and not text.
func (g *generator) mayBeStoredNumber(kind valueKind, text string) bool {
	return g.row.Sheet && kind.isNumber() && isDouble(text) &&
		(!strings.Contains(text, ".") || !strings.HasSuffix(text, "0"))
}

func (g *generator) columnOf(m *termMap, kind valueKind) *column {
	key := columnKey{m, kind}
	if c := g.columns[key]; c != nil {
		return c
	}
	shared := cmp.Or(g.sharedColumns, &sync.Map{})
	c, known := shared.Load(key)
	if !known {
		c, _ = shared.LoadOrStore(key, newColumn(kind, m.notation, g.sample(m, kind)))
	}
	g.columns[key] = c.(*column)
	return g.columns[key]
}

// sample returns the texts that a term map makes of the table's first rows.
func (g *generator) sample(m *termMap, kind valueKind) (texts []string) {
	for _, cells := range g.row.Sample {
		text, complete := "", true
		for i, reference := range m.references {
			if m.texts != nil {
				text += m.texts[i]
			}
			text += cells[reference]
			complete = complete && !slices.Contains(g.nulls, cells[reference])
		}
		if m.texts != nil {
			text += m.texts[len(m.references)]
		}
		text = spelling.Tidy(text)
		if complete && !g.mayBeStoredNumber(kind, text) {
			texts = append(texts, text)
		}
	}
	return texts
}
