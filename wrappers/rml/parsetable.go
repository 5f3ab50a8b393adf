package rml

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/internal/spelling"
	"github.com/fedquery/fedquery/internal/table"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// layoutOf reads the settings that sheets and CSV files share.
func layoutOf(all *settings) (d table.Dialect) {
	if row := all.first(vocab.FQHeaderRow); row.Exists() {
		d.HeaderRow = row.Int(1)
	} else if skipped := all.first(vocab.CSVW + "skipRows"); skipped.Exists() {
		d.HeaderRow = skipped.Int(0) + 1
	}
	header, count := all.first(vocab.CSVW+"header"), all.first(vocab.CSVW+"headerRowCount")
	d.HeaderRows = count.Int(0)
	// As CSVW says, the count goes before csvw:header, and csvw:trim before csvw:skipInitialSpace.
	if count.Exists() && d.HeaderRows == 0 || !count.Exists() && header.Exists() && !header.Bool() {
		d.HeaderRows = table.None
	}
	d.SkipColumns = all.first(vocab.CSVW + "skipColumns").Int(0)

	trim, initial := all.first(vocab.CSVW+"trim"), all.first(vocab.CSVW+"skipInitialSpace")
	switch side := trim.Text(); {
	case !trim.Exists():
		d.TrimStart = initial.Exists() && initial.Bool()
	case side == "start", side == "end":
		d.TrimStart, d.TrimEnd = side == "start", side == "end"
	default:
		d.TrimStart, d.TrimEnd = trim.Bool(), trim.Bool()
	}
	d.KeepStart = !d.TrimStart && (trim.Exists() || initial.Exists())

	if skip := all.first(vocab.CSVW + "skipBlankRows"); skip.Exists() && !skip.Bool() {
		skip.Warnf("csvw:skipBlankRows false is ignored; rows without a value are always skipped")
	}
	return d
}

// dialectOf reads the settings of a CSV file.
func dialectOf(all *settings) table.Dialect {
	d := layoutOf(all)
	d.Comment = all.first(vocab.CSVW + "commentPrefix").Text()
	if quote := all.first(vocab.CSVW + "quoteChar"); quote.Exists() && quote.Text() == "" {
		d.Quote = table.None
	} else if quote.Exists() {
		d.Quote = characterOf(quote, `csvw:quoteChar must be one character, or "" for none`)
	}
	if double := all.first(vocab.CSVW + "doubleQuote"); double.Exists() {
		d.Backslash = !double.Bool()
	}
	if delimiter := all.first(vocab.FQDelimiter, vocab.CSVW+"delimiter"); delimiter.Exists() {
		const rule = `the delimiter must be one character other than a quote or a line break, such as ";" or "\t"`
		d.Delimiter = characterOf(delimiter, rule)
		if d.Delimiter == d.Quote || d.Delimiter == '"' && d.Quote == 0 {
			delimiter.Problemf("%s", rule)
		}
	}
	for _, value := range all.all(vocab.CSVW + "lineTerminators") {
		checkLineEnds(value)
	}
	return d
}

func checkLineEnds(value resource.Node) {
	ends := []resource.Node{value}
	if !value.Term.IsLiteral() {
		ends = value.List()
	}
	for _, end := range ends {
		if text := strings.NewReplacer(`\r`, "\r", `\n`, "\n").Replace(end.Text()); strings.Trim(text, "\r\n") != "" {
			end.Problemf(`csvw:lineTerminators can be only "\r\n", "\n" and "\r"`)
		}
	}
}

// characterOf returns the one character of a value, or 0 for a missing one.
func characterOf(value resource.Node, rule string) rune {
	if !value.Exists() {
		return 0
	}
	text := strings.ReplaceAll(value.Text(), `\t`, "\t")
	character, size := utf8.DecodeRuneInString(text)
	if size != len(text) || strings.ContainsRune("\x00\r\n\uFFFD", character) {
		value.Problemf("%s", rule)
	}
	return character
}

// notation is what has been declared about the spelling of numbers and dates.
type notation struct {
	numbers spelling.Numbers
	dates   spelling.Dates
	// nulls are the texts that mean no value to one term map, each between two NUL characters.
	nulls string
}

func (n notation) isNull(text string) bool {
	return n.nulls != "" && strings.Contains(n.nulls, "\x00"+text+"\x00")
}

// notationOf reads the settings that take the place of those in outer.
func notationOf(all *settings, outer notation) notation {
	return notation{numbers: numbersOf(all, outer.numbers), dates: datesOf(all, outer.dates)}
}

// termNotation reads those of a term map's settings that bear on its datatype.
func termNotation(node resource.Node, datatype *termMap, outer notation) notation {
	own := &settings{nodes: []resource.Node{node}}
	var kind valueKind
	var varies bool
	if datatype != nil {
		kind, varies = kindOf(datatype.constant.Value()), datatype.constant == rdf.Term{}
	}
	if varies || kind.isNumber() {
		outer.numbers = numbersOf(own, outer.numbers)
	}
	if varies || kind.hasDate() {
		outer.dates = datesOf(own, outer.dates)
	}
	if kind == otherValue {
		for _, null := range node.All(named("null")...) {
			null.Warnf("rml:null on a term map needs a numeric, boolean, date or time datatype, and is ignored")
		}
	} else if nulls := nullsOf(own); nulls != nil {
		outer.nulls = "\x00" + strings.Join(nulls, "\x00") + "\x00"
	}
	warnOfSettings(node, own.read)
	return outer
}

func numbersOf(all *settings, outer spelling.Numbers) spelling.Numbers {
	decimal, group := all.first(csvwDecimalChar), all.first(csvwGroupChar)
	if !decimal.Exists() && !group.Exists() {
		return outer
	}
	separator := func(value resource.Node) rune {
		const rule = `a separator in numbers must be one character other than a digit or a sign, such as "," or "."`
		character := characterOf(value, rule)
		if unicode.IsDigit(character) || character == '-' || character == '+' {
			value.Problemf("%s", rule)
		}
		return character
	}
	numbers := spelling.Numbers{Decimal: separator(decimal), Group: separator(group)}
	switch {
	case numbers.Decimal == numbers.Group:
		group.Problemf("csvw:groupChar and csvw:decimalChar must differ")
	case decimal.Exists():
	case numbers.Group == '.':
		numbers.Decimal = ','
	case numbers.Group == ',':
		numbers.Decimal = '.'
	default:
		numbers.Decimal = outer.Decimal
	}
	return numbers
}

func datesOf(all *settings, outer spelling.Dates) spelling.Dates {
	format := all.first(fqDateFormat)
	if !format.Exists() {
		return outer
	}
	dates, ok := spelling.DatesLike(format.Text())
	if !ok {
		format.Problemf(`fq:dateFormat must show the day, the month and the year, as "dd/MM/yyyy" or "M/d/yy" does`)
	}
	return dates
}
