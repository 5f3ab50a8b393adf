package results_test

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/results"
)

// A document that arrives a byte at a time never has a whole row at hand, so the decoder reads all of it.
func TestRowsOfKnownShapesReadAsTheDecoderReadsThem(t *testing.T) {
	layouts := []string{
		`{"a":{"type":"uri","value":"$"},"b":{"type":"literal","value":"$","xml:lang":"EN"}}`,
		`{"a":{"type":"uri","value":"$"},"b":{"type":"literal","value":"$","xml:lang":"de"}}`,
		`{ "b" : { "value" : "$", "datatype" : "a:t", "type" : "typed-literal" }, "a" : null }`,
		`{"a":{"type":"bnode","value":"$","value":"$"},"other":{"type":"uri","value":"$"}}`,
		`{"a":{"type":"literal","value":"$"},"a":{"type":"uri","value":"$"}}`,
		`{"a":{"type":"literal","value":12},"b":{"type":"uri","value":"$"}}`,
		`{"a":{"type":"triple","value":{"subject":{"type":"uri","value":"$"},"predicate":{"type":"uri","value":"$"},` +
			`"object":{"type":"literal","value":"$"}}}}`,
		`{}`, `null`,
	}
	pieces := []string{"x", "1234567", "é😀", "}", " !#[]", `\"`, `\\`, `\n`, `\u00e9`, `\ud83d\ude00`, `\ud83d`, "\xff", "\x7f\xa2\xdc"}
	faults := []string{"\n", "\x1f", `\`, `\x`, `\u12`, `"`, ",", "}", "]", ""}
	value := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		var rows []string
		used := rapid.SliceOfN(rapid.SampledFrom(layouts), 1, 3).Draw(t, "layouts")
		for _, row := range rapid.SliceOfN(rapid.SampledFrom(used), 5, 60).Draw(t, "rows") {
			for strings.Contains(row, "$") {
				row = strings.Replace(row, "$", strings.Join(value.Draw(t, "value"), ""), 1)
			}
			rows = append(rows, row)
		}
		text := `{"results":{"bindings":[` + strings.Join(rows, rapid.SampledFrom([]string{",", " ,\r\n\t"}).Draw(t, "comma")) + "]}}"
		if rapid.Bool().Draw(t, "faulty") {
			at := len(text) - rapid.IntRange(1, len(text)).Draw(t, "at")
			text = text[:at] + rapid.SampledFrom(faults).Draw(t, "fault") + text[at+rapid.IntRange(0, 1).Draw(t, "lost"):]
		}
		read := func(in io.Reader) (seen []any) {
			observe := func(s results.Spelling) { seen = append(seen, s) }
			err := results.ReadObserved(in, results.JSON, []string{"a", "b"}, observe, func(row []rdf.Term) error {
				seen = append(seen, slices.Clone(row))
				return nil
			})
			// How much text an error quotes depends on how it arrived.
			message, _, _ := strings.Cut(fmt.Sprint(err), ", near")
			return append(seen, message)
		}
		if got, want := read(strings.NewReader(text)), read(iotest.OneByteReader(strings.NewReader(text))); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q\nwant %q", got, want)
		}
	})
}
