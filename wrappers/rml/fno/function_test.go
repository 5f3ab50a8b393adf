package fno_test

import (
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/fno"
)

// none is an argument without a value. The values of a list, and the results, have ¦ between them.
const none = "∅"

var namespaces = strings.NewReplacer("grel:", fno.GREL, "idlab:", fno.IDLab, "morph:", fno.Morph, "old:", fno.OldIDLab)

// Each case is a function, its arguments and its result.
var cases = [][]string{
	{"grel:toUpperCase", "straße", "STRASSE"},
	{"grel:toUpperCase", "a¦b", "A¦B"},
	{"grel:toUpperCase", none, none},
	{"grel:toLowerCase", "ÉA", "éa"},
	{"grel:string_toTitlecase", "o'NEIL de élan", "O'neil De Élan"},
	{"grel:string_trim", " a b\t", "a b"},
	{"grel:string_strip", " a ", "a"},
	{"grel:string_toString", "1", "1"},
	{"grel:string_chomp", "a.csv.csv", ".csv", "a.csv"},
	{"grel:string_length", "né", "2"},
	{"grel:string_startsWith", "abc", "ab", "true"},
	{"grel:string_endsWith", "abc", "ab", "false"},
	{"grel:string_contains", "abc", "b", "true"},
	{"grel:string_indexOf", "éaa", "a", "1"},
	{"grel:string_indexOf", "é", "a", "-1"},
	{"grel:string_lastIndexOf", "éaa", "a", "2"},
	{"grel:string_substring", "éabc", "1", "-1", "ab"},
	{"grel:string_substring", "abc", "-2", none, "bc"},
	{"grel:string_substring", "abc", "2", "1", ""},
	{"grel:string_substring", "abc", "1", "9", "bc"},
	{"grel:string_substring", "abc", "4", none, none},
	{"grel:string_substring", "abc", "x", none, `error: the place "x" is not a whole number`},
	{"grel:string_replace", "a.b", ".", "$", "a$b"},
	{"grel:string_replace", "12-34", `/(\d+)-(\d+)/`, `$2a\$$1`, "34a$12"},
	{"grel:string_replaceChars", "abé", "aé", "bc", "bbc"},
	{"grel:string_match", "a-1", `/(\w)-(\d)/`, "a¦1"},
	{"grel:string_match", "a-1x", `/(\w)-(\d)|y/`, none},
	{"grel:string_split", "a|b||c", "|", "a¦b¦c"},
	{"grel:string_split", "a|b", `\|`, "a¦b"},
	{"grel:string_split", "a, b;c", `/[,;] ?/`, "a¦b¦c"},
	{"morph:string_split_explode", "a.b", ".", "a¦b"},
	{"grel:escape", `<a b='é'>&`, "xml", "&lt;a b=&apos;é&apos;&gt;&amp;"},
	{"grel:escape", "a b/é(+)", "URL", "a%20b%2F%C3%A9(%2B)"},
	{"grel:escape", "a", "tex", `error: the mode "tex" is not html, xml or url`},
	{"grel:string_unescape", "&eacute;&amp;", "html", "é&"},
	{"grel:string_unescape", "a%20b", "url", "a b"},
	{"grel:string_md5", "abc", "900150983cd24fb0d6963f7d28e17f72"},
	{"grel:string_sha1", "abc", "a9993e364706816aba3e25717850c26c9cd0d89d"},
	{"morph:hash", "abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
	{"idlab:concat", "a", "b", none, "ab"},
	{"morph:concat", "a", "b", "-", "a-b"},
	{"idlab:slugify", " São Paulo, BR! ", "sao-paulo-br"},
	{"old:toUpperCaseURL", "a.org", "http://A.ORG"},
	{"idlab:alwaysReturnsABC", "ABC"},
	{"idlab:stringContainsOtherString", "ab,c", ",", "a", "false"},
	{"grel:array_join", "a¦b", ", ", "a, b"},
	{"grel:array_get", "a¦b¦c", "-1", none, "c"},
	{"grel:array_get", "a¦b", "2", none, none},
	{"grel:array_slice", "a¦b¦c", "1", none, "b¦c"},
	{"grel:array_length", none, "0"},
	{"grel:array_reverse", "a¦b", "b¦a"},
	{"grel:array_sort", "b¦a", "a¦b"},
	{"grel:array_uniques", "b¦a¦b", "b¦a"},
	{"grel:array_sum", "0.1¦0.2¦", "0.3"},
	{"idlab:listContainsElement", "a¦b", "b", "true"},
	{"grel:boolean_and", "true¦false", "false"},
	{"grel:boolean_or", "true¦false", "true"},
	{"grel:boolean_xor", "true¦true", "false"},
	{"grel:boolean_not", "maybe", `error: "maybe" is neither true nor false`},
	{"grel:controls_if", "false", "a", none, none},
	{"grel:other_coalesce", "¦a¦b", "a"},
	{"morph:other_coalesce", none, none},
	{"idlab:trueCondition", "true", "a", "a"},
	{"idlab:equal", none, "", "true"},
	{"idlab:notEqual", none, "a", "true"},
	{"idlab:isNull", "", "true"},
	{"idlab:decide", "a", "a", "b", "b"},
	{"grel:string_toNumber", " 1.50", "1.50"},
	{"grel:string_toNumber", "", none},
	{"grel:string_toNumber", "1,5", `error: "1,5" is not a number such as 1234.5`},
	{"grel:math_abs", "-2", "2"},
	{"grel:math_floor", "-1.5", "-2"},
	{"grel:math_ceil", "1.2", "2"},
	{"grel:math_round", "2.5", "3"},
	{"grel:math_min", "10", "9", "9"},
	{"grel:math_max", "10", "9", "10"},
	{"grel:math_mod", "-7", "3", "2"},
	{"grel:math_mod", "7", "0", "error: there is no result for 7 and 0"},
	{"grel:math_quotient", "-7", "2", "-3"},
	{"grel:math_pow", "2", "3", "8.0E0"},
	{"grel:math_exp", "0", "1.0E0"},
	{"grel:math_ln", "1", "0.0E0"},
	{"grel:math_log", "1000", "3.0E0"},
	{"idlab:inRange", "10", "9", none, "true"},
	{"idlab:inRange", "10", "9", "10", "false"},
	{"idlab:normalizeDate", "3 March 2026", "d MMMM yyyy", "2026-03-03"},
	{"idlab:normalizeDate", "30/02/2026", "dd/MM/yyyy", `error: "30/02/2026" is not a date of the pattern "dd/MM/yyyy"`},
	{"idlab:normalizeDateTime", "20260314T0830", "yyyyMMdd'T'HHmm", "2026-03-14T08:30:00"},
	{"grel:date_toDate", "14.03.2026 8:30 PM +0100", "dd.MM.yyyy h:mm a Z", "2026-03-14T20:30:00+01:00"},
	{"grel:date_toDate", "1", "w", `error: the date pattern "w" has the field w, which is not supported`},
}

func TestFunctions(t *testing.T) {
	tested := map[string]bool{}
	for _, c := range cases {
		iri, args, want := namespaces.Replace(c[0]), c[1:len(c)-1], c[len(c)-1]
		tested[strings.Replace(iri, fno.OldIDLab, fno.IDLab, 1)] = true
		function, known := fno.Lookup(iri)
		if !known || len(function.Parameters) != len(args) {
			t.Fatalf("%q: there is no such function", c)
		}
		results, err := function.Apply(func(i int) (terms []rdf.Term) {
			for text := range strings.SplitSeq(args[i], "¦") {
				if text != none {
					terms = append(terms, rdf.String(text))
				}
			}
			return terms
		})
		var got []string
		for _, result := range results {
			got = append(got, result.Value())
		}
		if err != nil {
			got = append(got, "error: "+err.Error())
		} else if got == nil {
			got = []string{none}
		}
		if strings.Join(got, "¦") != want {
			t.Errorf("%q: got %q", c, got)
		}
	}
	for _, iri := range fno.IRIs() {
		if function, _ := fno.Lookup(iri); !tested[iri] && !function.Unstable {
			t.Errorf("%s has no case", iri)
		}
	}
}
