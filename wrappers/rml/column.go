package rml

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/spelling"
)

// way reads a number or a date in one spelling, and returns it in XSD's.
type way func(text string) (lexical string, ok bool)

// column is how the numbers or dates of one term map are spelt in one file. That follows from the mapping and the
// file's first rows alone, so a value is the same whichever other values a query reads.
type column struct {
	kind valueKind
	// known are all the ways, and fitting those that the mapping and the first rows leave.
	known, fitting []way
	// declared says that the mapping names the way.
	declared bool
	// mixed says that no one way reads all the first rows, and open that the fitting ways differ on some.
	mixed, open bool
	// plain says that the only fitting way has a decimal point.
	plain bool
	// currency is the sign that amounts have, or 0.
	currency rune

	// These say what numbers later rows have had, where the first rows left it open: one such as 1.200 that was taken as
	// written, one such as 1.5, and one such as 1,5. They change no value, but the last contradicts the others.
	assumed, sawPoint, sawComma atomic.Bool
}

func newColumn(kind valueKind, declared notation, sample []string) *column {
	c := &column{kind: kind}
	if kind.isNumber() {
		c.addNumberWays(declared.numbers)
		c.currency = currencyOf(sample)
	} else {
		c.addDateWays(declared.dates)
	}
	if !c.declared {
		c.decide(sample)
	}
	if len(c.fitting) == 1 {
		lexical, _ := c.fitting[0]("1.5")
		c.plain = lexical == "1.5"
	}
	return c
}

func (c *column) decide(sample []string) {
	all := c.fitting
	for _, text := range sample {
		c.narrow(text, func(string) bool { return true })
	}
	if c.kind == integerValue {
		// Of 1.2 and 1200, only one can be meant.
		for _, text := range sample {
			c.narrow(text, isWhole)
		}
	}
	if c.mixed {
		c.fitting = all
	}
	c.open = c.mixed || slices.ContainsFunc(sample, func(text string) bool {
		readings, _ := c.readings(c.fitting, text)
		return len(readings) > 1
	})
}

// contradicts notes a number that one fitting way reads and the other does not, and reports whether the column has
// had one of the other way.
func (c *column) contradicts(text string) bool {
	if _, hasPoint := c.read(c.fitting[0], text); hasPoint {
		c.sawPoint.Store(true)
	} else {
		c.sawComma.Store(true)
	}
	return c.sawComma.Load() && (c.sawPoint.Load() || c.assumed.Load())
}

func (c *column) addNumberWays(declared spelling.Numbers) {
	c.declared = declared.Decimal != 0
	for _, decimal := range ".," {
		c.known = append(c.known, spelling.Numbers{Decimal: decimal}.Read)
		c.fitting = append(c.fitting, spelling.Numbers{Decimal: decimal, Group: declared.Group}.Read)
	}
	if c.declared {
		c.fitting = []way{declared.Read}
	}
}

func (c *column) addDateWays(declared spelling.Dates) {
	c.declared = declared.Order != ""
	for _, order := range []string{"dmy", "mdy", "ymd"} {
		c.known = append(c.known, dateWay(c.kind, spelling.Dates{Order: order}))
	}
	c.fitting = c.known
	if c.declared {
		c.fitting = []way{dateWay(c.kind, declared)}
	}
}

// dateWay gives a date the time of midnight, and takes that time from it, as the datatype needs.
func dateWay(kind valueKind, dates spelling.Dates) way {
	return func(text string) (string, bool) {
		moment, ok := dates.Read(text)
		switch {
		case kind == dateValue:
			return moment.Date + moment.Zone, ok && strings.Trim(moment.Clock, "0:.") == ""
		case moment.Clock == "":
			return moment.Date + "T00:00:00", ok
		}
		return moment.Date + "T" + moment.Clock + moment.Zone, ok
	}
}

// currencyOf returns the currency sign of a column that has just one. Amounts in several are not comparable.
func currencyOf(sample []string) (only rune) {
	for _, text := range sample {
		switch _, currency := spelling.CutCurrency(text); {
		case only == 0:
			only = currency
		case currency != 0 && currency != only:
			return 0
		}
	}
	return only
}

func (c *column) read(w way, text string) (string, bool) {
	if c.currency != 0 {
		if amount, currency := spelling.CutCurrency(text); currency == c.currency {
			text = amount
		}
	}
	return w(text)
}

// narrow keeps the fitting ways that make something valid of a text. One that no known way reads says nothing.
func (c *column) narrow(text string, valid func(lexical string) bool) {
	reads := func(w way) bool {
		lexical, ok := c.read(w, text)
		return ok && valid(lexical)
	}
	if slices.ContainsFunc(c.fitting, reads) {
		c.fitting = slices.DeleteFunc(slices.Clone(c.fitting), func(w way) bool { return !reads(w) })
	} else if readings, _ := c.readings(c.fitting, text); len(readings) == 0 {
		c.mixed = c.mixed || slices.ContainsFunc(c.known, reads)
	}
}

// readings returns the different values that some ways make of a text, and whether each of the ways made one.
func (c *column) readings(ways []way, text string) (readings []string, byAll bool) {
	byAll = true
	for _, w := range ways {
		lexical, ok := c.read(w, text)
		if ok && !slices.Contains(readings, lexical) {
			readings = append(readings, lexical)
		}
		byAll = byAll && ok
	}
	if c.kind == integerValue && len(readings) > 1 && slices.ContainsFunc(readings, isWhole) {
		readings = slices.DeleteFunc(readings, func(lexical string) bool { return !isWhole(lexical) })
	}
	return readings, byAll
}

func isWhole(number string) bool {
	_, fraction, _ := strings.Cut(withoutExponent(number), ".")
	return strings.Trim(fraction, "0") == ""
}
