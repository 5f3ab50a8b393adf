package draft

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fedquery/fedquery/internal/spelling"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// readings is a set of ways to read a text as a value.
type readings uint16

const (
	withPoint readings = 1 << iota
	withComma
	dayFirst
	monthFirst
	yearFirst
	shortYear
	clock
	truth

	number = withPoint | withComma
	date   = dayFirst | monthFirst | yearFirst
)

// traits are what some value of a column has shown.
type traits uint16

const (
	pointFraction traits = 1 << iota
	commaFraction
	exponent
	// respelt is a spelling other than XSD's, and ambiguous one whose readings differ.
	respelt
	ambiguous
	timeOfDay
	isTrue
	isFalse
	// code is a number with a zero or a plus sign before it, such as a postcode or a telephone number.
	code
)

// nullMarks stand for a missing value among numbers, dates or truth values. Among text, only exportedNull does.
var nullMarks = [...]string{exportedNull, "", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "-"}

const exportedNull = `\N`

// texts sums up the texts of one column, so that it can be given a datatype which every one of them fits.
type texts struct {
	// ruledOut are the readings that some text lacks.
	ruledOut readings
	traits   traits
	// marks has a bit for each of nullMarks that was seen.
	marks uint16
	// values counts the texts that have a reading, and others the rest, of which firstOther is the first.
	values, others int
	firstOther     string
	// currency is the sign that the column's first rows have, or 0.
	currency rune
	// previous spares reading a run of equal texts again.
	previous string
}

// addCell adds a cell of a table, which may be spelt as people do.
func (t *texts) addCell(text string) {
	if text == "" || t.addMark(text) || t.isPlainlyText() {
		return
	}
	if text == t.previous {
		t.values++
		return
	}
	fits := t.readXSD(text)
	if fits == 0 {
		tidy := spelling.Tidy(text)
		if tidy == "" || spelling.IsNull(tidy) {
			return
		}
		if fits = t.readXSD(tidy); fits == 0 {
			fits = t.readSpelt(tidy)
		}
	} else if fits&date != 0 {
		t.previous = strings.Clone(text)
	}
	t.count(text, fits)
}

// addText adds text from JSON or XML, where only XSD's spellings count, and of those only the allowed.
func (t *texts) addText(text string, allowed readings) {
	if !t.addMark(text) && !t.isPlainlyText() {
		t.count(text, t.readXSD(strings.TrimSpace(text))&allowed&^withComma)
		t.traits &^= ambiguous
	}
}

func (t *texts) addMark(text string) bool {
	if len(text) > len("#N/A") || leadingDigits(text) > 0 {
		return false
	}
	at := slices.Index(nullMarks[:], text)
	if at >= 0 {
		t.marks |= 1 << at
	}
	return at >= 0
}

func (t *texts) hasMark(mark string) bool { return t.marks&(1<<slices.Index(nullMarks[:], mark)) != 0 }

// isPlainlyText saves reading the rest of a column that is not worth a remark.
func (t *texts) isPlainlyText() bool { return t.others > t.values+16 }

func (t *texts) count(text string, fits readings) {
	t.ruledOut |= ^fits
	if fits != 0 {
		t.values++
		return
	}
	if t.others == 0 {
		t.firstOther = strings.Clone(text)
	}
	t.others++
}

func (t *texts) merge(other texts) {
	if t.others == 0 {
		t.firstOther = other.firstOther
	}
	t.ruledOut, t.traits, t.marks = t.ruledOut|other.ruledOut, t.traits|other.traits, t.marks|other.marks
	t.values, t.others = t.values+other.values, t.others+other.others
}

// readXSD returns the readings of a text in XSD's own spelling. Nearly all values have that, so it must be quick.
func (t *texts) readXSD(text string) readings {
	digits := strings.TrimPrefix(text, "-")
	whole := leadingDigits(digits)
	rest := digits[whole:]
	switch {
	case whole == 0 && strings.EqualFold(text, "true"), whole == 0 && strings.EqualFold(text, "false"):
		t.traits |= isTrue | isFalse
		return truth
	case whole == 0:
		return 0
	case len(text) >= len(time.DateOnly) && text[4] == '-':
		return t.readISO(text)
	case digits[0] == '0' && whole > 1:
		return 0
	case rest == "":
		return number
	case rest[0] != '.' || len(rest) == 1 || leadingDigits(rest[1:]) != len(rest)-1:
		return 0
	}
	t.traits |= pointFraction
	if len(rest) == len(".000") && whole <= 3 && digits[0] != '0' {
		t.traits |= ambiguous
		return number
	}
	return withPoint
}

func leadingDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

func (t *texts) readISO(text string) readings {
	if len(text) == len(time.DateOnly) {
		if _, ok := xsd.ParseMoment(text, "date"); ok {
			return date | shortYear
		}
	} else if _, ok := xsd.ParseMoment(strings.Replace(text, " ", "T", 1), "dateTime"); ok {
		t.traits |= timeOfDay
		return date | shortYear
	}
	return 0
}

func (t *texts) readSpelt(text string) readings {
	if lexical, ok := spelling.Boolean(text); ok {
		if lexical == "true" {
			t.traits |= isTrue
		} else {
			t.traits |= isFalse
		}
		return truth
	}
	if _, ok := spelling.Infinity(text); ok {
		t.traits |= exponent
		return number
	}
	if _, ok := spelling.Time(text); ok {
		return clock
	}
	if fits, isNumber := t.readNumber(text); isNumber {
		return fits
	}
	return t.readDate(text)
}

func (t *texts) readNumber(text string) (fits readings, isNumber bool) {
	if amount, sign := spelling.CutCurrency(text); sign == t.currency {
		text = amount
	}
	point, hasPoint := spelling.Numbers{Decimal: '.'}.Read(text)
	comma, hasComma := spelling.Numbers{Decimal: ','}.Read(text)
	if !hasPoint && !hasComma {
		return 0, false
	}
	isWhole := leadingDigits(text[1:]) == len(text)-1
	if text[0] == '0' && leadingDigits(text) > 1 || text[0] == '+' && isWhole && len(text) > len("+1234567") {
		t.traits |= code
		return 0, true
	}
	if strings.ContainsAny(text, "eE") {
		t.traits |= exponent
	}
	if !xsd.ParseNumber(text, "double").Valid() {
		t.traits |= respelt
	}
	if hasPoint && hasComma && point != comma {
		t.traits |= ambiguous
	}
	if strings.Contains(point, ".") && hasPoint {
		t.traits |= pointFraction
	}
	if strings.Contains(comma, ".") && hasComma {
		t.traits |= commaFraction
	}
	return onlyIf(hasPoint, withPoint) | onlyIf(hasComma, withComma), true
}

func onlyIf(condition bool, r readings) readings {
	if condition {
		return r
	}
	return 0
}

var dateOrders = [...]struct {
	reading       readings
	order, format string
}{{dayFirst, "dmy", "dd/MM/yyyy"}, {monthFirst, "mdy", "MM/dd/yyyy"}, {yearFirst, "ymd", "yyyy/MM/dd"}}

func (t *texts) readDate(text string) (fits readings) {
	var first string
	for _, way := range dateOrders {
		moment, ok := spelling.Dates{Order: way.order}.Read(text)
		if !ok {
			_, ok = spelling.Dates{Order: way.order, ShortYear: true}.Read(text)
			fits |= onlyIf(ok, shortYear)
			continue
		}
		if fits&date == 0 {
			first = moment.Date
		} else if first != moment.Date {
			t.traits |= ambiguous
		}
		if moment.Clock != "" {
			t.traits |= timeOfDay
		}
		fits, t.traits = fits|way.reading|shortYear, t.traits|respelt
	}
	return fits
}

// Type says how the values of a reference become literals.
type Type struct {
	// Datatype is "" if each value keeps the type that it has in its source.
	Datatype string
	// Settings declare their spelling, in Turtle, each after a semicolon.
	Settings string
	// Doubt says why what looks like numbers or dates stays text.
	Doubt string
}

func (t *texts) typeOf() Type {
	result := t.typeOfValues()
	var nulls []string
	for _, mark := range nullMarks {
		if t.hasMark(mark) && mark != exportedNull {
			nulls = append(nulls, Quoted(mark))
		}
	}
	if result.Datatype != "" && nulls != nil {
		result.Settings += " ; rml:null " + strings.Join(nulls, " , ")
	}
	return result
}

func (t *texts) typeOfValues() Type {
	switch fits := ^t.ruledOut; {
	case t.values == 0 || t.traits&code != 0:
	case fits&number != 0:
		return t.numberType(fits & number)
	case fits&date != 0:
		return t.dateType(fits & date)
	case fits&shortYear != 0:
		return Type{Doubt: "its dates have years of two digits, and need an fq:dateFormat"}
	case fits&clock != 0:
		return Type{Datatype: rdf.XSDNamespace + "time"}
	case fits&truth != 0:
		// A column of nothing but "F" or "NO" may well hold something else.
		if t.traits&isTrue != 0 && t.traits&isFalse != 0 {
			return Type{Datatype: rdf.XSDBoolean}
		}
	case t.traits&(isTrue|isFalse) != 0:
	case t.others == 0:
		return Type{Doubt: "its values are not all of one kind and spelling"}
	case t.others <= t.values:
		return Type{Doubt: fmt.Sprintf("it holds %.40q", t.firstOther)}
	}
	return Type{}
}

func (t *texts) numberType(fits readings) Type {
	result, fraction := Type{Datatype: rdf.XSDInteger}, pointFraction
	switch {
	case fits == number && t.traits&ambiguous != 0 && t.traits&commaFraction != 0:
		return Type{Doubt: "its commas may group digits or stand before a fraction, which csvw:decimalChar settles"}
	case fits == withComma:
		result.Settings, fraction = ` ; csvw:decimalChar ","`, commaFraction
	case fits == withPoint && t.traits&(respelt|ambiguous) != 0:
		result.Settings = ` ; csvw:decimalChar "."`
	}
	if t.traits&exponent != 0 {
		result.Datatype = rdf.XSDDouble
	} else if t.traits&fraction != 0 {
		result.Datatype = rdf.XSDDecimal
	}
	return result
}

func (t *texts) dateType(fits readings) Type {
	result := Type{Datatype: rdf.XSDNamespace + "date"}
	if t.traits&timeOfDay != 0 {
		result.Datatype += "Time"
	}
	if t.traits&ambiguous != 0 && fits&(fits-1) != 0 {
		return Type{Doubt: "its dates may have the day or the month first, which fq:dateFormat settles"}
	}
	for _, way := range dateOrders {
		if fits&way.reading != 0 && t.traits&respelt != 0 && result.Settings == "" {
			result.Settings = fmt.Sprintf(" ; fq:dateFormat %q", way.format)
		}
	}
	return result
}
