package rml

import (
	"math/big"
	"strings"
	"time"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

const (
	cdtList = "http://w3id.org/awslabs/neptune/SPARQL-CDTs/List"
	cdtMap  = "http://w3id.org/awslabs/neptune/SPARQL-CDTs/Map"
)

const dateAndTime = "2006-01-02T15:04:05"

func isComposite(value sources.Value) bool {
	return value.Kind == sources.List || value.Kind == sources.Map
}

// holdsComposite reports whether a literal of the datatype can hold a JSON array or object.
func holdsComposite(datatype string, kind sources.Kind) bool {
	return datatype == cdtList && kind == sources.List || datatype == cdtMap && kind == sources.Map ||
		datatype == rdf.XSDString || datatype == rdf.RDFNamespace+"JSON"
}

// lexicalForm returns a value as the datatype spells it. Where text does not fit a common XSD datatype,
// it is returned unchanged, along with an example of what would.
func lexicalForm(value sources.Value, datatype string) (lexical, example string) {
	var ok bool
	text := strings.TrimSpace(value.Text)
	switch kindOf(datatype) {
	case integerValue:
		// In a cell, 25.000 may be twenty-five thousand.
		whole, fraction, _ := strings.Cut(withoutExponent(text), ".")
		mayBeThousands := value.Kind == sources.Text && fraction == "000" && len(unsigned(whole)) <= 3 && unsigned(whole) != "0"
		if strings.Trim(fraction, "0") == "" && !mayBeThousands {
			text = whole
		}
		ok, example = isInteger(text), "1234"
	case decimalValue:
		text = withoutExponent(text)
		ok, example = isDecimal(text), "1234.5"
	case doubleValue:
		ok, example = isDouble(text), "1234.5"
	case booleanValue:
		text = strings.ToLower(text)
		ok, example = text == "true" || text == "false" || text == "1" || text == "0", "true or false"
	case dateValue:
		// Data frames store dates as timestamps.
		day, zone, isMidnight := strings.Cut(text, "T00:00:00")
		if isMidnight && value.Kind == sources.DateTime && len(zone) <= 1 {
			text = day + zone
		}
		ok, example = isTime(text, time.DateOnly), "2024-12-31"
	case dateTimeValue:
		// A sheet's cell for midnight is a date.
		text = strings.Replace(text, " ", "T", 1)
		if len(text) == len(time.DateOnly) {
			text += "T00:00:00"
		}
		ok, example = isTime(text, dateAndTime), "2024-12-31T23:59:00"
	case timeValue:
		ok, example = text == "24:00:00" || isTime(text, time.TimeOnly), "23:59:00"
	default:
		return value.Text, ""
	}
	if !ok {
		return value.Text, example
	}
	return text, ""
}

func isDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return true
}

func unsigned(text string) string {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:]
	}
	return text
}

func isInteger(text string) bool { return unsigned(text) != "" && isDigits(unsigned(text)) }

func isDecimal(text string) bool {
	whole, fraction, _ := strings.Cut(unsigned(text), ".")
	return len(whole)+len(fraction) > 0 && isDigits(whole) && isDigits(fraction)
}

func isDouble(text string) bool {
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		return isDecimal(text[:at]) && isInteger(text[at+1:])
	}
	return isDecimal(text) || unsigned(text) == "INF" || text == "NaN"
}

// withoutExponent writes a number such as 1e-7 in full, as xsd:decimal needs it. Exponents have at most three digits.
func withoutExponent(text string) string {
	at := strings.IndexAny(text, "eE")
	if at < 0 || !isDouble(text) || len(unsigned(text[at+1:])) > 3 {
		return text
	}
	number, ok := new(big.Rat).SetString(text)
	if !ok {
		return text
	}
	digits, _ := number.FloatPrec()
	return number.FloatString(digits)
}

// isTime takes the layout with or without a time zone, and with years before 1 or after 9999.
func isTime(text, layout string) bool {
	if layout != time.TimeOnly {
		text = strings.TrimPrefix(text, "-")
	}
	if year := strings.IndexByte(text, '-'); year > 4 && isDigits(text[:year]) {
		text = text[year-4:]
	}
	text = strings.Replace(text, "T24:00:00", "T00:00:00", 1)
	// Go takes an hour of one digit, and a comma before the fraction. XSD does not.
	colon := strings.IndexByte(layout, ':')
	if colon > 0 && strings.IndexByte(text, ':') != colon || strings.Contains(text, ",") {
		return false
	}
	_, err := time.Parse(layout, text)
	if err != nil {
		_, err = time.Parse(layout+"Z07:00", text)
	}
	return err == nil
}
