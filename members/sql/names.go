package sql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/diag"
)

const identifierSyntax = `"(?:[^"]|"")+"|` + "`(?:[^`]|``)+`" + `|\[[^\]]+\]|[\pL_][\pL\pN_$]*`

var qualifiedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(` + identifierSyntax + `)\s*\.\s*)?(` + identifierSyntax + `)$`)
})

// splitName parts a table's name, as written, from that of its schema.
func splitName(written string) (schema, name string) {
	if parts := qualifiedName().FindStringSubmatch(written); parts != nil {
		return parts[1], parts[2]
	}
	return "", written
}

// unquote returns the name that an identifier stands for.
func unquote(written string) (name string, delimited bool) {
	for _, quotes := range []string{`""`, "``", "[]"} {
		if len(written) > 2 && written[0] == quotes[0] && written[len(written)-1] == quotes[1] {
			return strings.ReplaceAll(written[1:len(written)-1], quotes[1:]+quotes[1:], quotes[1:]), true
		}
	}
	return written, false
}

// findName returns the index of the name that an identifier stands for, or -1. Letter case matters only to choose
// among several, unless the dialect folds it. Then it also matters in quotes and, if strict is set, a name without
// quotes is one in all capitals, as in standard SQL, or in all small letters.
func (d *dialect) findName(names []string, written string, strict bool) int {
	if at := slices.Index(names, written); at >= 0 && (!strict || !d.foldsCase) {
		return at
	}
	name, delimited := unquote(written)
	candidates := []string{name}
	if !delimited && d.foldsCase {
		candidates = []string{strings.ToLower(name), strings.ToUpper(name)}
	}
	for _, candidate := range candidates {
		if at := slices.Index(names, candidate); at >= 0 {
			return at
		}
	}
	if d.foldsCase && (delimited || strict) {
		return -1
	}
	return slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
}

// suggestion names what was probably meant.
func suggestion(written string, names []string) string {
	name, _ := unquote(written)
	if at := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) }); at >= 0 {
		return fmt.Sprintf(`; there is "%s", whose name needs that letter case and the double quotes`, names[at])
	}
	if len(names) == 0 {
		return "; it has none that this user may read"
	}
	lower := make([]string, len(names))
	for i, known := range names {
		lower[i] = strings.ToLower(known)
	}
	return fmt.Sprintf(`; the nearest is "%s"`, names[slices.Index(lower, diag.Nearest(strings.ToLower(name), lower))])
}

// simpleQuery matches a query that takes some columns and rows of one table. Its groups are the columns, the table
// and the condition.
var simpleQuery = sync.OnceValue(func() *regexp.Regexp {
	id := `(?:` + identifierSyntax + `)`
	return regexp.MustCompile(`(?is)^SELECT\s+(\*|` + id + `(?:\s*,\s*` + id + `)*)\s+FROM\s+((?:` + id + `\.)?` + id +
		`)(\s+WHERE\s.*)?$`)
})

// tableOfQuery returns the name of the table whose keys also hold in a query, or "". Whole says that they are the same.
func tableOfQuery(query string) (name string, whole bool) {
	parts := simpleQuery().FindStringSubmatch(query)
	if parts == nil {
		return "", false
	}
	for _, word := range []string{"UNION", "EXCEPT", "INTERSECT", "GROUP", "LIMIT", "OFFSET", "FETCH"} {
		if strings.Contains(strings.ToUpper(parts[3]), word) {
			return "", false
		}
	}
	return parts[2], parts[1] == "*" && parts[3] == ""
}
