package vocab

import (
	_ "embed" // for fq.ttl
	"strings"
)

// FQ is the namespace of fedquery's own terms.
const FQ = "https://w3id.org/fedquery/ns#"

// Terms for members. fq.ttl says what each means.
const (
	FQBindJoin          = FQ + "bindJoin"
	FQAlways            = FQ + "Always"
	FQNever             = FQ + "Never"
	FQBatchSize         = FQ + "batchSize"
	FQPassService       = FQ + "passService"
	FQNormalizeIntegers = FQ + "normalizeIntegers"
	FQFullPushdown      = FQ + "fullPushdown"
	FQTypedStrings      = FQ + "typedStrings"
)

// Terms for interfaces.
const (
	FQConnectTimeout = FQ + "connectTimeout"
	FQReadTimeout    = FQ + "readTimeout"
	FQHeader         = FQ + "header"
	FQName           = FQ + "name"
	FQValue          = FQ + "value"
	FQEnvar          = FQ + "envar"
	FQUserAgent      = FQ + "userAgent"
	FQMethod         = FQ + "method"
	FQDatabase       = FQ + "database"
)

// FQTurtle is the definition of fq:, in Turtle.
//
//go:embed fq.ttl
var FQTurtle string

// FQTerms returns every term that fq.ttl defines. Each definition starts a line with its term.
func FQTerms() (terms []string) {
	for line := range strings.Lines(FQTurtle) {
		if rest, ok := strings.CutPrefix(line, "fq:"); ok {
			name, _, _ := strings.Cut(rest, " ")
			terms = append(terms, FQ+name)
		}
	}
	return terms
}
