package sparql

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/diag"
)

type arity struct{ least, most int }

func (a arity) String() string {
	switch {
	case a.least != a.most:
		return fmt.Sprintf("%d or %d arguments", a.least, a.most)
	case a.least == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", a.least)
}

// arities holds the built-in functions by keyword.
var arities = sync.OnceValue(func() map[string]arity {
	table := map[string]arity{}
	for takes, names := range map[arity]string{
		{0, 0}: "NOW RAND STRUUID UUID",
		{0, 1}: "BNODE",
		{1, 1}: `ABS BOUND CEIL DATATYPE DAY ENCODE_FOR_URI FLOOR HASLANG HASLANGDIR HOURS IRI ISBLANK ISIRI ISLITERAL
			ISNUMERIC ISTRIPLE ISURI LANG LANGDIR LCASE MD5 MINUTES MONTH OBJECT PREDICATE ROUND SECONDS SHA1 SHA256
			SHA384 SHA512 STR STRLEN SUBJECT TIMEZONE TZ UCASE URI YEAR`,
		{2, 2}:           "ADJUST CONTAINS LANGMATCHES SAMETERM STRAFTER STRBEFORE STRDT STRENDS STRLANG STRSTARTS",
		{2, 3}:           "REGEX SUBSTR",
		{3, 3}:           "IF STRLANGDIR TRIPLE",
		{3, 4}:           "REPLACE",
		{0, math.MaxInt}: "COALESCE CONCAT",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = takes
		}
	}
	return table
})

var aggregateNames = []string{"AVG", "COUNT", "FOLD", "GROUP_CONCAT", "MAX", "MIN", "SAMPLE", "SUM"}

func isAggregate(word string) bool { return slices.Contains(aggregateNames, word) }

// isCallable reports whether a keyword starts an expression other than a literal.
func isCallable(word string) bool {
	_, isFunction := arities()[word]
	return isFunction || isAggregate(word) || word == "EXISTS" || word == "NOT"
}

func (p *parser) failUnknownWord() {
	if ahead := p.lexer; ahead.next().text != "(" {
		p.expected("an expression")
		return
	}
	known := append(slices.Sorted(maps.Keys(arities())), aggregateNames...)
	p.fail("there is no function %s; the nearest is %s", p.found(), diag.Nearest(p.token.text, known))
}
