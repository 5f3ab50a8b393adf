package bootstrap

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/rdf"
)

// triplesMap holds pieces of Turtle, except for table, which is an SQL identifier.
type triplesMap struct {
	comment, name, table, subject string
	pairs                         []predicateObject
}

type predicateObject struct{ predicate, object string }

func (t triplesMap) write(out *strings.Builder) {
	if t.comment != "" {
		out.WriteString("\n# " + t.comment)
	}
	fmt.Fprintf(out, "\n%s a rr:TriplesMap ;\n    rr:logicalTable [ rr:tableName %s ] ;\n    rr:subjectMap [ %s ]",
		t.name, quoted(t.table), t.subject)
	width, before := 0, " ;\n    rr:predicateObjectMap"
	for _, pair := range t.pairs {
		width = max(width, utf8.RuneCountInString(pair.predicate+" ;"))
	}
	for _, pair := range t.pairs {
		fmt.Fprintf(out, "%s\n        [ rr:predicate %-*s rr:objectMap [ %s ] ]", before, width, pair.predicate+" ;", pair.object)
		before = " ,"
	}
	out.WriteString(" .\n")
}

// quoted writes a string, in single quotes if that saves escaping the double quotes of SQL.
func quoted(text string) string {
	literal := rdf.String(text).String()
	if !strings.Contains(text, `"`) || strings.Contains(text, "'") {
		return literal
	}
	return "'" + strings.NewReplacer(`\\`, `\\`, `\"`, `"`).Replace(literal[1:len(literal)-1]) + "'"
}
