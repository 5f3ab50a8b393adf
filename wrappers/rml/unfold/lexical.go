package unfold

import (
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// DateTimeLayout writes a DateTime. Databases keep no more than microseconds.
const DateTimeLayout = "2006-01-02T15:04:05.999999"

var uuidPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
})

// IsCanonical reports whether text is the lexical form of a value of the type.
func (t Type) IsCanonical(text string) bool {
	isTime := func(layout string) bool {
		moment, err := time.Parse(layout, text)
		return err == nil && moment.Year() > 0 && moment.Format(layout) == text
	}
	switch t {
	case Integer, Decimal:
		n := xsd.ParseNumber(text, xsdName(t.Datatype()))
		return n.Valid() && n.Plain() == text
	case ComputedDecimal, Double:
		n := xsd.ParseNumber(text, xsdName(t.Datatype()))
		return n.Valid() && n.String() == text && text != "-0.0E0"
	case Boolean:
		return text == "true" || text == "false"
	case Date:
		return isTime(time.DateOnly)
	case DateTime:
		return isTime(DateTimeLayout)
	case Instant:
		return isTime(DateTimeLayout + "Z")
	case Binary:
		return len(text)%2 == 0 && strings.Trim(text, "0123456789ABCDEF") == ""
	case UUID:
		return uuidPattern().MatchString(text)
	default:
		return utf8.ValidString(text)
	}
}

// xsdName returns the name of a datatype of XML Schema, and "" for any other.
func xsdName(datatype string) string {
	if name, ok := strings.CutPrefix(datatype, rdf.XSDNamespace); ok {
		return name
	}
	return ""
}

// isSafeInIRI reports whether percent-encoding leaves every value of an expression as it is.
func isSafeInIRI(e *Expr) bool {
	switch e.Type {
	case Integer, Decimal, ComputedDecimal, Double, Boolean, Binary, UUID:
		return e.purity() != Loose
	case Date:
		return e.purity() == Pure
	default:
		return false
	}
}
