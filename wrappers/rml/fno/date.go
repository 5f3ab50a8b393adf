package fno

import (
	"fmt"
	"strings"
	"time"

	"github.com/fedquery/fedquery/rdf"
)

const (
	localLayout = "2006-01-02T15:04:05.999999999"
	xsdDateTime = rdf.XSDNamespace + "dateTime"
)

func dateFunctions() library {
	date, pattern := parameter("strDate"), parameter("pattern")
	return library{
		IDLab + "normalizeDate":     each(readDate(time.DateOnly, rdf.XSDString), date, pattern),
		IDLab + "normalizeDateTime": each(readDate(localLayout, rdf.XSDString), date, pattern),
		GREL + "date_toDate": each(readDate(time.RFC3339Nano, xsdDateTime), value,
			parameter("p_string_pattern", "param_string_pattern")),
		GREL + "date_now": func() Function {
			now := []rdf.Term{rdf.Literal(time.Now().UTC().Format(time.RFC3339), xsdDateTime)}
			return Function{Unstable: true, Apply: func(Arguments) ([]rdf.Term, error) { return now, nil }}
		},
	}
}

// readDate reads a text by one of Java's patterns, and writes it by one of Go's layouts.
func readDate(output, datatype string) func([]rdf.Term) ([]rdf.Term, error) {
	return func(args []rdf.Term) ([]rdf.Term, error) {
		layout, err := goLayout(args[1].Value())
		text := strings.TrimSpace(args[0].Value())
		if err != nil || text == "" {
			return nil, err
		}
		moment, err := time.Parse(layout, text)
		if err != nil {
			return nil, fmt.Errorf("%.80q is not a date of the pattern %q", text, args[1].Value())
		}
		return []rdf.Term{rdf.Literal(moment.Format(output), datatype)}, nil
	}
}

var dateFields = map[string]string{
	"yyyy": "2006", "uuuu": "2006", "y": "2006", "yy": "06", "M": "1", "MM": "01", "MMM": "Jan", "MMMM": "January",
	"d": "2", "dd": "02", "E": "Mon", "EEE": "Mon", "EEEE": "Monday", "H": "15", "HH": "15", "h": "3", "hh": "03",
	"m": "4", "mm": "04", "s": "5", "ss": "05", "SSS": "000", "SSSSSS": "000000", "a": "PM",
	"X": "Z07", "XX": "Z0700", "XXX": "Z07:00", "Z": "-0700",
}

func goLayout(pattern string) (string, error) {
	var layout strings.Builder
	quoted := false
	for rest := pattern; rest != ""; {
		c, size := rest[0], 1
		switch {
		case c == '\'':
			quoted = !quoted
		case '0' <= c && c <= '9':
			// A layout would take it for a field.
			return "", usagef("the date pattern %q has a digit, which is not supported", pattern)
		case !quoted && 'a' <= c|0x20 && c|0x20 <= 'z':
			size = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			field, known := dateFields[rest[:size]]
			if !known {
				return "", usagef("the date pattern %q has the field %s, which is not supported", pattern, rest[:size])
			}
			layout.WriteString(field)
		default:
			layout.WriteByte(c)
		}
		rest = rest[size:]
	}
	return layout.String(), nil
}
