package payload

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/rdf"
)

// escaper writes a value, which may be the zero term, for its place. Its error completes "the value of x".
type escaper func(value rdf.Term, enclosed bool) (string, error)

func escapePlain(value rdf.Term, _ bool) (string, error) { return value.Value(), nil }

func (t *Template) escapeForm(value rdf.Term, _ bool) (string, error) {
	encoded, err := t.encode(value.Value())
	return url.QueryEscape(encoded), err
}

func escapeXML(value rdf.Term, inCDATA bool) (string, error) {
	if strings.ContainsFunc(value.Value(), func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
	}) {
		return "", errors.New("has a control character, which XML cannot hold")
	}
	var escaped strings.Builder
	err := xml.EscapeText(&escaped, []byte(value.Value()))
	if inCDATA {
		return "]]>" + escaped.String() + "<![CDATA[", err
	}
	return escaped.String(), err
}

const cdt = "http://w3id.org/awslabs/neptune/SPARQL-CDTs/"

var (
	numberTypes = []string{
		"integer", "decimal", "double", "float", "long", "int", "short", "byte", "nonNegativeInteger", "positiveInteger",
		"nonPositiveInteger", "negativeInteger", "unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte",
	}
	number = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\+|(-))?(\d*)(?:\.(\d*))?([eE][+-]?\d+)?$`) })
)

// escapeJSON writes a whole value of the JSON type that fits the datatype, or, inside a string, a piece of text.
func escapeJSON(value rdf.Term, inString bool) (string, error) {
	text, datatype := value.Value(), ""
	if value.IsLiteral() {
		datatype = value.Datatype()
	}
	local, isXSD := strings.CutPrefix(datatype, rdf.XSDNamespace)
	switch {
	case inString:
		quoted := quote(text)
		return quoted[1 : len(quoted)-1], nil
	case value.IsZero():
		return "null", nil
	case isXSD && local == "boolean":
		if truth, ok := map[string]string{"true": "true", "1": "true", "false": "false", "0": "false"}[text]; ok {
			return truth, nil
		}
		return "", errors.New("is neither true nor false")
	case isXSD && slices.Contains(numberTypes, local):
		return jsonNumber(text)
	case datatype == rdf.RDFNamespace+"JSON", datatype == cdt+"List", datatype == cdt+"Map", datatype == listType:
		if !json.Valid([]byte(text)) {
			return "", errors.New("is not JSON")
		}
		return text, nil
	}
	return quote(text), nil
}

// jsonNumber respells "+007." as 7 without going through a float, which would lose digits.
func jsonNumber(text string) (string, error) {
	parts := number().FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return "", errors.New("is not a number that JSON can hold")
	}
	whole := strings.TrimLeft(parts[2], "0")
	if whole == "" {
		whole = "0"
	}
	return parts[1] + strings.TrimSuffix(whole+"."+parts[3], ".") + parts[4], nil
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}
