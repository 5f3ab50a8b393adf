package expr

import (
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

func TestIllFormedConstants(t *testing.T) {
	warnings := IllFormedConstants(parseSelect(t, `?x > "2026-01-01"^^xsd:dateTime || ?y = "a"^^:type ||
		EXISTS { ?s :p "yes"^^xsd:boolean, "yes"^^xsd:boolean, "a"^^xsd:token VALUES ?v { "300"^^xsd:byte "01"^^xsd:int } }`))
	all := strings.Join(warnings, "\n")
	for _, want := range []string{`"2026-01-01"^^xsd:dateTime is ill-formed`, `"yes"^^xsd:boolean`, `"300"^^xsd:byte`} {
		if len(warnings) != 3 || !strings.Contains(all, want) {
			t.Errorf("want three warnings, one of %s; got\n%s", want, all)
		}
	}
}

func TestCause(t *testing.T) {
	row := []rdf.Term{termOf(t, `"2026-03-01"^^xsd:date`), termOf(t, ":a")}
	for condition, want := range map[string]string{
		`?x >= "2026"`:                   `(of type xsd:date) cannot be compared with "2026" (a string)`,
		`?x >= "1/3/26"^^xsd:date`:       `"1/3/26"^^xsd:date is ill-formed`,
		`false || STRLEN(UCASE(?y)) > 1`: `UCASE is not defined for <http://example.org/a>`,
		`?y`:                             `<http://example.org/a> is neither true nor false`,
	} {
		if got := Cause(parse(t, condition), newEnv(nil), row); !strings.Contains(got, want) {
			t.Errorf("%s: %s", condition, got)
		}
	}
}

func TestResembles(t *testing.T) {
	for pair, want := range map[string]bool{
		`true "1"^^xsd:boolean`: true, `true "1"`: true, `true "true"`: true, `5 05`: true, `5 5.0`: true, `5 "05"`: true,
		`5 "5.0"`: true, `"a" "a"@en`: true, `"a" "a"^^xsd:token`: true, `"2026"^^xsd:gYear 2026`: true,
		`5 5`: false, `5 6`: false, `"05" "5"`: false, `"a"@de "a"@en`: false, `true "0"`: false, `"a" "b"@en`: false,
	} {
		a, b, _ := strings.Cut(pair, " ")
		if Resembles(termOf(t, a), termOf(t, b)) != want || Resembles(termOf(t, b), termOf(t, a)) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}
