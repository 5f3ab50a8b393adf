package lexical_test

import (
	"testing"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

func TestAbbreviate(t *testing.T) {
	prefixes := map[string]string{"z": "a:", "e": "a:", "long": "a:b", "1bad": "c:", "none": ""}
	for iri, want := range map[string]string{
		"a:": "e:", "a:1.é": "e:1.é", "a:bc": "long:c", "a:b-c": "e:b-c", "a:x.": "", "a:x/y": "", "c:x": "",
	} {
		if got, ok := lexical.Abbreviate(iri, prefixes); got != want || ok != (want != "") {
			t.Errorf("<%s>: got %q, want %q", iri, got, want)
		}
	}
}

func TestUnescape(t *testing.T) {
	for text, want := range map[string]rune{`\n`: '\n', `\\`: '\\', `\u00e9`: 'é', `\U0001F600`: '😀'} {
		if got, length := lexical.Unescape(text + "0"); got != want || length != len(text) {
			t.Errorf("%s: got %q of length %d", text, got, length)
		}
	}
	for _, text := range []string{`\`, `\a`, `\u00e`, `\u+0e9`, `\uD800`, `\U00110000`, `\UFFFFFFFF`} {
		if got, length := lexical.Unescape(text); length != 0 {
			t.Errorf("%s: got %q, want a refusal", text, got)
		}
	}
}

func TestIsBare(t *testing.T) {
	for term, want := range map[rdf.Term]bool{
		rdf.Literal("+05", rdf.XSDInteger):  true,
		rdf.Literal(".5", rdf.XSDDecimal):   true,
		rdf.Literal("1.e-3", rdf.XSDDouble): true,
		rdf.Literal("true", rdf.XSDBoolean): true,
		rdf.Literal("5", rdf.XSDDecimal):    false,
		rdf.Literal("5.", rdf.XSDDecimal):   false,
		rdf.Literal(".e3", rdf.XSDDouble):   false,
		rdf.Literal("1", rdf.XSDBoolean):    false,
		rdf.IRI(""):                         false,
	} {
		if lexical.IsBare(term.Value(), term.Datatype()) != want {
			t.Errorf("IsBare(%s) is not %v", term, want)
		}
	}
}
