package rml_test

import (
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

func TestExpressionsThatNeverMatch(t *testing.T) {
	// The pages of one query have | between them.
	for _, c := range []struct{ iterator, reference, pages, want string }{
		{"$.items[*]", "id", `{"item":[{"id":1}],"next":1}|{"item":[]}`,
			`the iterator "$.items[*]" at m.ttl:2:37 never matched: there is no key "items"; the nearest is "item"`},
		{"$.a[*].b[*]", "id", `{"a":[{"bb":[1]}]}`, `the nearest is "bb"`},
		{"$.items[*]", "id", `[{"items":[]}]`, `put [*] before it`},
		{"$.a[*]", "idd", `{"a":[]}|{"a":[{"name":1},{"id":1}]}|{"a":[{"id":1}]}`, `the reference "idd"`},
		{"$.a[*]", "b.idd", `{"a":[{"b":{"id":1}}]}`, `there is no key "idd"; the nearest is "id"`},
		{"$.a[*]", "b[*]", `{"a":[{"b":1}]}`, "no array"},
		{"$.a[*]", "id", `{"a":[]}`, ""},
		{"$.a.b[*]", "id", `{"a":null}`, ""},
		{"$.a[?@.id > 5]", "id", `{"a":[{"id":1}]}`, ""},
		{"$.a[*]", "id", `{"a":[{"id":null}]}`, ""},
		{"$.a[*]", "b[*].id", `{"a":[{"b":[]}]}`, ""},
		{"$.a[*]", "id", `{"a":[{"x":1}]}|{"b":1}|{"a":[{"id":1}]}|{"a":[{"x":1}]}`, ""},
		{"$.a[*]", "id", `{"b":1}|{"a":[]}`, ""},

		{"/r/items", "id", `<r><item/><other/></r>`, `there is no element "items"; the nearest is "item"`},
		{"//items", "id", `<r><item/></r>`, `the nearest is "item"`},
		{"/r/i", "id", `<r><i id="1"><name/></i></r>`, `there is no element "id"; the nearest is "@id"`},
		{"/r/i", "@idd", `<r><i id="1"/></r>`, `there is no attribute "@idd"; the nearest is "@id"`},
		{"/r/i", "id", `<r><i><a><id/></a></i></r>`, "at other places"},
		{"/data/i", "id", `<r/>`, `there is no element "data"`},
		{"/r/i", "id", `<r n="0"/>`, ""},
		{"//i", "id", `<r/>`, ""},
		{"/r/i[@id > 5]", "@id", `<r><i id="1"/></r>`, ""},
		{"/r/i", "v/text()", `<r><i><v/></i></r>`, ""},
	} {
		mapping := mappingOf(t, oneObject(`rml:iterator "`+c.iterator+`"`, `rml:reference "`+c.reference+`"`))
		log := &journal.Journal{}
		for page := range strings.SplitSeq(c.pages, "|") {
			err := mapping.Run(journal.With(t.Context(), log), rml.Input{
				Open:       func(rml.Source) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(page)), nil },
				WarnUnless: func(matched *atomic.Bool, message string) { log.WarnUnless(matched, "%s", message) },
			}, func(rdf.Quad) error { return nil })
			if err != nil {
				t.Fatal(err)
			}
		}
		if got := log.Warnings(); len(got) != min(len(c.want), 1) || len(got) == 1 && !strings.Contains(got[0], c.want) {
			t.Errorf("%s and %s over %s: got %q, want %q", c.iterator, c.reference, c.pages, got, c.want)
		}
	}
}
