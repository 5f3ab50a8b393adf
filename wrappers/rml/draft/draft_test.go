package draft

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

func viewOf(t *testing.T, contents map[string]string) *View {
	t.Helper()
	var files []File
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		files = append(files, File{Name: name, Path: name, Shown: name, Open: func(context.Context) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(contents[name])), nil
		}})
	}
	survey, err := Read(t.Context(), files)
	if err != nil {
		t.Fatal(err)
	}
	var view View
	view.Add(survey, Options{})
	return &view
}

// objects runs the default view of a file, and returns its literals as "name=lexical^type". It allows no warning.
func objects(t *testing.T, name, content string) (found []string, doubts string) {
	t.Helper()
	view := viewOf(t, map[string]string{name: content})
	mapping, err := rml.ParseTurtle("view", view.Turtle())
	if err != nil {
		t.Fatalf("%v in\n%s", err, view.Turtle())
	}
	err = mapping.Run(t.Context(), rml.Input{
		Open: func(rml.Source) (io.ReadCloser, error) { return namedReader{strings.NewReader(content)}, nil },
		Warn: func(message string) { t.Errorf("%.60q: %s", content, message) },
	}, func(q rdf.Quad) error {
		if datatype := q.Object.Datatype(); q.Object.IsLiteral() {
			text := q.Predicate.Value()[len(Namespace):] + "=" + q.Object.Value() + "^" + datatype[strings.Index(datatype, "#")+1:]
			found = append(found, strings.TrimSuffix(text, "^string"))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found, strings.Join(view.Doubts, "\n")
}

type namedReader struct{ io.Reader }

func (namedReader) Close() error { return nil }
func (namedReader) Path() string { return "file" }

func TestATypeFitsEveryRow(t *testing.T) {
	// Each first value fills more rows than a mapping looks at before the other comes.
	for _, c := range []struct{ first, last, want, doubt string }{
		{"1", "-2", "1^integer -2^integer", ""},
		{"1", "2.5", "1^decimal 2.5^decimal", ""},
		{"1", "2e3", "1^double 2e3^double", ""},
		{"1", "-Infinity", "1^double -INF^double", ""},
		{"12345", "01234", "12345 01234", ""},
		{"1", "+4366012345", "1 +4366012345", ""},
		{"1", "A1", "1 A1", `holds "A1"`},
		{"1", "NA", "1^integer", ""},
		{"AT", "NA", "AT NA", ""},
		{"AT", `\N`, "AT", ""},
		{"1.200", "3,5", "1200^decimal 3.5^decimal", ""},
		{"1.200", "3.5", "1.200^decimal 3.5^decimal", ""},
		{"1,200", "1,000,000", "1200^integer 1000000^integer", ""},
		{"1,200", "7", "1,200 7", "commas may group digits"},
		{"1.5", "1,5", "1.5 1,5", "not all of one kind"},
		{"$5", "$1,000.50", "5^decimal 1000.50^decimal", ""},
		{"5", "$5", "5 $5", `holds "$5"`},
		{"01/02/2026", "13/02/2026", "2026-02-01^date 2026-02-13^date", ""},
		{"01/02/2026", "02/13/2026", "2026-01-02^date 2026-02-13^date", ""},
		{"01/02/2026", "03/02/2026", "01/02/2026 03/02/2026", "the day or the month first"},
		{"13/02/26", "14/02/26", "13/02/26 14/02/26", "years of two digits"},
		{"2026-01-02", "2026-01-02 08:30:00", "2026-01-02T00:00:00^dateTime 2026-01-02T08:30:00^dateTime", ""},
		{"2026-01-02", "2026-02-30", "2026-01-02 2026-02-30", `holds "2026-02-30"`},
		{"8:30", "20:00:01", "08:30:00^time 20:00:01^time", ""},
		{"TRUE", "TRUE", "true^boolean", ""},
		{"yes", "no", "true^boolean false^boolean", ""},
		{"NO", "NO", "NO", ""},
	} {
		found, doubts := objects(t, "a.csv", "v;w\n"+strings.Repeat(c.first+";\n", 1100)+c.last+";\n")
		got := strings.ReplaceAll(strings.Join(slices.Compact(found), " "), "v=", "")
		if got != c.want || !strings.Contains(doubts, c.doubt) || c.doubt == "" && doubts != "" {
			t.Errorf("%s and then %s give %s and the doubt %q; want %s and %q", c.first, c.last, got, doubts, c.want, c.doubt)
		}
	}
}

func TestNoValueOfADocumentIsLost(t *testing.T) {
	for content, want := range map[string]string{
		`[{"a":1},{"a":1.5,"late key":"007"}]`:                 "a=1^decimal a=1.5^decimal late_key=007",
		`[{"a":1},{"a":"x"},{"a":null}]`:                       "a=1^integer a=x",
		`[{"a":"2026-01-02"},{"a":""}]`:                        "a=2026-01-02^date",
		`[{"a":[1,2]},{"a":3}]`:                                "a=[1,2] a=3",
		`[{"a":[[1],[2]],"b":[true]}]`:                         "a=[[1],[2]]^JSON b=true^boolean",
		`[{"a":{"b":1},"a.b":2,"a_b":3,"":4,"^":5}]`:           "a_b=1^integer a_b_2=2^integer a_b_3=3^integer value=4^integer value_2=5^integer",
		`[{"it's \"{x}\"\\":1}]`:                               "it_s_x=1^integer",
		`[1,2]`:                                                "value=1^integer value=2^integer",
		`[[1,2]]`:                                              "value=[1,2]",
		`{"n":1,"items":[{"a":[{"b":[{"c":1}]}]}]}`:            "n=1^integer c=1^integer",
		`<r><i a="1"><b>x</b><b>y</b><c/></i></r>`:             "a=1^integer b=x b=y",
		`<r><p>1</p><p><b>2</b><b>x</b></p></r>`:               "value=1 value=2x b=2 b=x",
		`<r xmlns:d="urn:d"><d:t l="en">T</d:t><n> 5 </n></r>`: "d_t_l=en d_t=T n=5^integer",
	} {
		name := map[bool]string{true: "a.xml", false: "a.json"}[content[0] == '<']
		if found, _ := objects(t, name, content); strings.Join(found, " ") != want {
			t.Errorf("%s gives %q, not %s", content, found, want)
		}
	}
}

func TestTablesOfAFolder(t *testing.T) {
	view := viewOf(t, map[string]string{
		"x/sales_2025.csv": "a,b\n1,2\n", "x/sales_2026.csv": "b,a\n1.5,2\n", "x/sales_notes.txt": "Just a note.\n",
		"x/cities/Austria.csv": "city,n\n", "x/cities/Australia.csv": "city,n\n",
		"x/log/day1.jsonl": `{"a":1}`, "x/log/day2.jsonl": `{"b":1}`,
		"x/open.csv": "c,d\n", "x/closed.csv": "c,d\n", "x/stops.txt": "e,f\n",
	})
	var got []string
	for _, triples := range view.Maps {
		got = append(got, triples.Name+" "+strings.Split(triples.Source, `"`)[1])
	}
	want := []string{
		"_:cities x/cities/*.csv", "_:x x/closed.csv", "_:x_2 x/open.csv", "_:day x/log/*.jsonl",
		"_:sales x/sales_*.csv", "_:stops x/stops.txt",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !strings.Contains(view.Turtle(), `"b" ; rml:datatype xsd:decimal`) {
		t.Errorf("a type does not fit both files:\n%s", view.Turtle())
	}
}
