package yarrrml_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/yarrrml"
)

var files = map[string]string{
	"people.csv": "id,name,team,boss\n1,Ann,A,\n2,Bo,b,1\n",
	"more.csv":   "id;name;size (m)\n3;Cy;1,5\n",
	"teams.json": `{"teams": [{"code": "a", "tags": ["x", "y"]}, {"code": "b", "tags": []}]}`,
}

// head takes four lines, and leaves the mapping "people" open.
const head = "prefixes: {e: 'e:'}\nmappings:\n  people:\n    sources: [[people.csv~csv]]\n"

const teams = `
  teams:
    sources: [['teams.json~jsonpath', '$.teams[*]']]
    s: e:team/$(code)`

// run returns the sorted quads of a mapping, and then its faults and warnings.
func run(t testing.TB, text string) (quads []string, remarks string) {
	document := &resource.Document{}
	var mapping *rml.Mapping
	if yarrrml.Add(document, "m.yml", text) {
		mapping = rml.ParseAll(document)
	}
	for _, remark := range append(document.Problems(), document.Warnings()...) {
		remarks += remark.Error() + "\n"
	}
	if document.Err() != nil {
		return nil, remarks
	}
	shorten := strings.NewReplacer(rdf.XSDNamespace, "xsd:", "<"+rdf.RDFType+">", "a", "<e:", "", ">", "")
	err := mapping.Run(t.Context(), rml.Input{Base: "e:", Open: func(source rml.Source) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(files[source.Path])), nil
	}}, func(quad rdf.Quad) error {
		if quad.Subject.IsBlank() {
			quad.Subject = rdf.Blank("b")
		}
		quads = append(quads, shorten.Replace(quad.String()))
		return nil
	})
	if err != nil {
		remarks += err.Error()
	}
	slices.Sort(quads)
	return quads, remarks
}

var mappings = []struct{ name, text, want string }{
	{"short forms", head + `
    s: e:$(id)
    c: {expression: "?id = '1'"}
    po:
      - [a, [e:A, e:B]]
      - [[e:p, e:q], $(name), en~lang]
      - [e:r, [[$(id), xsd:integer], e:x~iri, "Note: {$(name)}", 5]]
      - [e:s, http://e.org/?n=$(name)~iri]`,
		`1 a A | 1 a B | 1 p "Ann"@en | 1 q "Ann"@en | 1 r "1"^^<xsd:integer | 1 r "5" | 1 r "Note: {Ann}" | 1 r x | ` +
			`1 s <http://e.org/?n=Ann`},
	{"blank subjects", head + "    po: [[e:p, $(name)]]", `_:b p "Ann" | _:b p "Bo"`},
	{"sources by subjects", `
external: {kind: Person}
sources:
  more: {access: more.csv, referenceFormulation: csv, delimiter: ';', 'csvw:decimalChar': ','}
m:
  people:
    sources: [more]
    s: [a$(id), b$(id)]
    g: g
    po:
      - [a, $(_kind)]
      - [size, $(size (m)), xsd:decimal]`,
		`a3 a Person g | a3 size "1.5"^^<xsd:decimal g | b3 a Person g | b3 size "1.5"^^<xsd:decimal g`},
	{"anchors", `
sources:
  first: &csv {access: people.csv, referenceFormulation: csv}
mappings:
  people: {sources: [{<<: *csv, access: more.csv}], s: $(id), po: [[p, $(name)]]}`, `3 p "Cy"`},
	{"an array gives its elements", "prefixes: {e: 'e:'}\nmappings:" + teams + "\n    po: [[e:p, $(tags)]]",
		`team/a p "x" | team/a p "y"`},
	{"an inverse", head + "    s: e:$(id)\n    po: [{p: e:boss, i: e:leads, o: e:$(boss)~iri}]",
		`1 leads 2 | 2 boss 1`},
	{"functions", head + `
    s: {function: grel:toLowerCase, parameters: [[grel:valueParameter, $(name)]]}
    po:
      - p: e:p
        o:
          function: grel:string_replace(valueParameter = grel:toUpperCase(valueParameter = $(name)), p_string_find = "O",
            p_string_replace = ", ")
        condition: {function: idlab-fn:notEqual, parameters: [[grel:valueParameter, $(boss)], [grel:valueParameter2, ""]]}`,
		`bo p "B, "`},
	{"an expression", head + `
    s: e:$(id)
    po:
      - p: e:p
        o: {expression: "?n * 2", variables: {n: [$(boss), xsd:integer]}}
      - p: e:q
        o: {expression: "IRI(CONCAT(STR(e:), ?boss))", condition: {expression: "?boss != ''"}}`,
		`2 p "2"^^<xsd:integer | 2 q 1`},
	{"joins", head + `
    s: e:$(id)
    po:
      - p: e:plain
        o: {mapping: teams, condition: {function: equal, parameters: [[str1, $(code), o], [str2, $(team), s]]}}
      - p: e:short
        o: {function: "join(teams, equal($(team), $(code)))"}
      - p: e:computed
        o:
          mapping: teams
          condition:
            function: grel:boolean_and
            parameters:
              - parameter: grel:param_rep_b
                value:
                  function: equal
                  parameters:
                    - {parameter: str1, value: {function: grel:toLowerCase(valueParameter = $(team))}}
                    - [str2, $(code)]
              - {parameter: grel:param_rep_b, value: {expression: "?id = '1'"}}
      - p: e:self
        o: {mapping: people}
        condition: {function: equal, parameters: [[str1, $(id)], [str2, 2]]}` + teams,
		`1 computed team/a | 2 plain team/b | 2 self 2 | 2 short team/b`},
}

func TestMappings(t *testing.T) {
	for _, c := range mappings {
		t.Run(c.name, func(t *testing.T) {
			quads, remarks := run(t, c.text)
			if got := strings.Join(quads, " | "); got != c.want || remarks != "" {
				t.Errorf("got  %s\nwant %s\n%s", got, c.want, remarks)
			}
		})
	}
}

func TestFaultsNameTheirPlaces(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for want, text := range map[string]string{
		`m.yml: a YARRRML file is a map`:                                              "# nothing",
		`m.yml:5:5: the key "subjcts" has no meaning here; the nearest is "subjects"`: head + "    subjcts: e:x",
		`m.yml:6:5: the key "subject" is given twice`:                                 head + "    s: e:x\n    subject: e:y",
		`m.yml:5:3: the key "people" is given twice`:                                  head + "  people: {}",
		`m.yml:5:11: the prefix ex: is not declared`:                                  head + "    po: [[ex:p, x]]",
		`m.yml:5:10: a rule is written as`:                                            head + "    po: [[e:p]]",
		`m.yml:5:16: a $( is not closed`:                                              head + "    po: [[e:p, $(a]]",
		`m.yml:5:26: there is no mapping "peple"; the nearest`:                        head + "    po: [[e:p, {mapping: peple}]]",
		`m.yml:5:19: the function grel:upper is unknown`:                              head + "    s: {function: grel:upper}",
		`m.yml:5:21: in the expression, at 1:3`:                                       head + "    s: {expression: 1+}",
		`m.yml:5:17: quoted triples are not supported`:                                head + "    s: {quoted: people}",
		`m.yml:5:19: "english" is not a language tag`:                                 head + "    po: [[e:p, x, english~lang]]",
		`m.yml:6: this is not YAML: from here on`:                                     head + "    po:\n      - [e:p, $(a[0])]\n",
		`m.yml:5: this is not YAML: found character that`:                             head + "    s: @x",
		`m.yml:5: a second YAML document`:                                             head + "---\na: b",
		`m.yml:2:20: there is no source "x"`:                                          "mappings:\n  people: {source: x}",
		`or holds itself`:                                                             "a: &a [*a]",
		`has more than 1000000 values`:                                                bomb,
		`can only say that two values are equal`: head + "    po: [[e:p, {mapping: people, condition: " +
			"{function: idlab-fn:notEqual, pms: [[str1, $(id), s], [str2, $(id), o]]}}]]",
	} {
		if _, remarks := run(t, text); !strings.Contains(remarks, want) {
			t.Errorf("got %s, want %s", remarks, want)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	for _, c := range mappings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) { run(t, text) })
}
