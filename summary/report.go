package summary

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// listed is how many classes and predicates of a member the report shows. VoID has them all.
const listed = 50

// WriteReport describes members for people, with the most frequent classes and predicates first.
func WriteReport(w io.Writer, members map[string]*Member, prefixes map[string]string) error {
	short := func(iri string) string {
		if !sparql.Printable(rdf.IRI(iri)) {
			return strconv.QuoteToASCII(iri)
		}
		return strings.Trim(strconv.QuoteToGraphic(sparql.PrintExpr(&algebra.Term{Term: rdf.IRI(iri)}, prefixes)), `"`)
	}
	buffered := bufio.NewWriter(w)
	out := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	for i, name := range slices.Sorted(maps.Keys(members)) {
		member := members[name]
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "%s: %d triples\n", short(name), member.all().Count)
		writeTable(out, "class\tinstances", member.classes(), func(n int64) int64 { return n }, func(class string, n int64) string {
			return fmt.Sprintf("%s\t%d", short(class), n)
		})
		predicates := maps.Clone(member.triples)
		delete(predicates, AllPredicates)
		writeTable(out, "predicate\ttriples\tsubjects\tobjects", predicates, func(t *Triples) int64 { return t.Count },
			func(predicate string, t *Triples) string {
				return fmt.Sprintf("%s\t%d\t%s\t%s", short(predicate), t.Count, t.Subjects.describe(), t.Objects.describe())
			})
	}
	return cmp.Or(out.Flush(), buffered.Flush())
}

func writeTable[T any](out io.Writer, header string, rows map[string]T, size func(T) int64, line func(string, T) string) {
	if len(rows) == 0 {
		return
	}
	names := slices.SortedFunc(maps.Keys(rows), func(a, b string) int {
		return cmp.Or(cmp.Compare(size(rows[b]), size(rows[a])), cmp.Compare(a, b))
	})
	fmt.Fprintf(out, "\n  %s\n", header)
	for _, name := range names[:min(len(names), listed)] {
		fmt.Fprintf(out, "  %s\n", line(name, rows[name]))
	}
	if len(names) > listed {
		fmt.Fprintf(out, "  and %d more\n", len(names)-listed)
	}
}

func (t *Terms) describe() string {
	const shown = 3
	var kinds []string
	for _, authority := range t.authorities() {
		kinds = append(kinds, strings.Trim(strconv.QuoteToGraphic(authority), `"`))
	}
	if len(kinds) > shown || t.has(AnyIRI) {
		kinds = append(kinds[:min(len(kinds), shown)], "other IRIs")
	}
	if t.has(Strings) || t.has(Others) {
		kinds = append(kinds, "literals")
	}
	if t.Blanks {
		kinds = append(kinds, "blank nodes")
	}
	return fmt.Sprintf("%d (%s)", t.Distinct, strings.Join(kinds, ", "))
}

func (t *Terms) authorities() []string {
	return slices.DeleteFunc(slices.Clone(t.Families), func(family string) bool {
		return family == Strings || family == Others || family == AnyIRI
	})
}
