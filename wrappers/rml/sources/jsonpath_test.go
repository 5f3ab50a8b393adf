package sources

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestJSONPathSpellings(t *testing.T) {
	const item = `{"a": {"b": 1, "x-y": [2, 3]}, "Price (USD)": 4, "@id": 5, "$ref": 6, "c.d": 7, "2024": 8, "it's": 9,
		"list": [{"n": 10, "k": "]"}, {"n": 11}]}`
	for expression, want := range map[string]string{
		"$.a.b": "1", "a.b": "1", "@.a.b": "1", "['a'].b": "1", "a.x-y[0]": "2", "$.a.x-y[*]": "2 3", "a.x-y.[1]": "3", "a.x-y.*": "2 3",
		"Price (USD)": "4", "@id": "5", "$ref": "6", "c.d": "7", "2024": "8", "it's": "9", "..x-y[-1]": "3",
		"list[?(@.k == ']')].n": "10", "list[?@.n > 10].n": "11", "missing.b": "",
	} {
		path, err := JSON{}.Compile(expression)
		if err != nil {
			t.Errorf("%s: %v", expression, err)
			continue
		}
		root, _ := JSON{}.Compile("")
		var got []string
		err = JSON{}.Read(Document{Reader: strings.NewReader(item)}, []Scan{{root, []Path{path}, []bool{true}, func(row *Row) error {
			for _, value := range row.Values[0] {
				got = append(got, value.Text)
			}
			return nil
		}}})
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s gave %q and %v, want %q", expression, got, err, want)
		}
	}
	for _, faulty := range []string{"a[", "a]", "a[*]]", "a.", "a[0]b", "a.length()"} {
		if _, err := (JSON{}).Compile(faulty); err == nil {
			t.Errorf("%q was accepted", faulty)
		}
	}
}

func FuzzJSONPath(f *testing.F) {
	for _, seed := range []string{"a.b-c[0]", "$..a[?@.b == '\\]']", "@", "a.[*]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if standard, ok := standardise(expression); ok && !strings.HasPrefix(standard, "$") {
			t.Errorf("%q became %q", expression, standard)
		}
		if path, err := (JSON{}).Compile(expression); err == nil {
			path.(*jsonPath).items(map[string]any{"a": []any{map[string]any{"b": "c"}}})
		}
	})
}

func TestJSONPathFilters(t *testing.T) {
	const document = `[
		{"n": "AT", "a": true, "b": false, "id": 9007199254740993}, {"n": "ATLANTIS", "a": [1.0], "b": [1]},
		{"n": "DE", "a": 2, "b": 1.5, "id": 9007199254740992}, {"n": "SWEDE"},
		{"n": "a<b", "a": null, "b": {"z": 1, "y": 2}}]`
	for expression, want := range map[string]string{
		`$[?match(@.n, 'AT|DE')].n`:             "AT DE",
		`$[?search(@.n, 'LA|WE')].n`:            "ATLANTIS SWEDE",
		`$[?match(@.n, 'AT)|(DE')].n`:           "",
		`$[?@.a > @.b].n`:                       "DE",
		`$[?@.a >= @.b].n`:                      "ATLANTIS DE SWEDE",
		`$[?@.a <= @.b].n`:                      "ATLANTIS SWEDE",
		`$[?@.id == 9007199254740993].n`:        "AT",
		`$[?@.a == null && @['n']=="a<b"].n`:    "a<b",
		`$[?!(length(@.n) != 2), 3].n`:          "AT DE SWEDE",
		`$[?count(@.b[?@ >= 1]) > 1||@.a==2].n`: "DE a<b",
		`$[2, 0].n`:                             "DE AT",
		`$[4].b.*`:                              "2 1",
	} {
		path, err := JSON{}.Compile(expression)
		if err != nil {
			t.Fatal(err)
		}
		root, _ := decodeJSON(jsontext.NewDecoder(strings.NewReader(document)))
		if got := strings.Trim(fmt.Sprintf("%s", path.(*jsonPath).items(root)), "[]"); got != want {
			t.Errorf("%s gave %q, want %q", expression, got, want)
		}
	}
}
