package table_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/table"
)

// read returns the cells of the named columns, with "|" between cells and "/" between rows.
func read(text string, options table.Options, names ...string) (string, error) {
	reader, err := table.CSV(strings.NewReader(text), options)
	if err != nil {
		return "", err
	}
	columns := make([]int, len(names))
	for i, name := range names {
		if columns[i], err = reader.Column(name); err != nil {
			return "", err
		}
	}
	var rows []string
	for {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(rows, "/"), nil
		} else if err != nil {
			return "", err
		}
		var cells []string
		for _, column := range columns {
			cells = append(cells, row.Cells[column])
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
}

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	const clean = "id,city name\n1,\"a, b\"\n2,c\n"
	for name, text := range map[string]string{
		"clean":            clean,
		"semicolons":       "id;city name\n1;a, b\n2;c",
		"tabs":             "id\tcity name\n1\ta, b\n2\tc\n",
		"bars":             "id|city name\n1|a, b\n2|c\n",
		"BOM and CRLF":     "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"empty rows":       "\n,\nid,city name\n\n1,\"a, b\"\n , \n2,c\n,\n",
		"title":            "The \"big\" cities\n\n" + clean,
		"padded title":     "ID;\n;\nid;city name\n1;a, b\n2;c\n",
		"sep line":         "sep=;\nid;city name\n1;a, b\n2;c\n",
		"header case":      " ID ,City  Name\n1,\"a, b\"\n2,c\n",
		"typed spaces":     "id, city name\n1, \"a, b\"\n2, c\n",
		"unnamed columns":  ",id,city name,\n0,1,\"a, b\",\n1,2,c,,\n",
		"joined to itself": "id,city name\n1,\"a, b\"\nid,city name\n2,c\n",
	} {
		for _, expected := range [][]string{nil, {"id", "city name"}} {
			if got, err := read(text, table.Options{Columns: expected}, "id", "city name"); got != "1|a, b/2|c" || err != nil {
				t.Errorf("%s, expecting %q: got %q and %v", name, expected, got, err)
			}
		}
	}
}

func TestExpectedColumnsDecide(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"Made by,me\nOn,Monday\nid,name\n1,a\n", "a"},
		{"Title\nname\na\nname\n", "a/name"},
		{"name\na;b\nc;d\n", "a;b/c;d"},
		{"name,NAME\na,b\n", "a"},
	} {
		if got, err := read(c.text, table.Options{Columns: []string{"name"}}, "name"); got != c.want || err != nil {
			t.Errorf("%q: got %q and %v, want %q", c.text, got, err, c.want)
		}
	}
}

// An expected name may be a value too, and the rows above that value are still data.
func TestValuesAreNotTakenForTheHeader(t *testing.T) {
	options := table.Options{Columns: []string{"code", "s", "o"}}
	if got, err := read("code,x,y\n1,a,b\n2,s,o\n", options, "code"); got != "1/2" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	options := table.Options{File: "t.csv", Remedies: table.Remedies{Delimiter: "use -d"}}
	for text, want := range map[string]string{
		"":                       "t.csv: the table has no header row",
		"id,name\n\n1\n":         "t.csv:3: the row has 1 cells but the header on line 1 has 2",
		"id,name\n1,a,b\n":       "t.csv:2: the row has 3 cells",
		"id,name\n1,\"a\n2,b\n":  `t.csv:2: a cell starts with a quote, but does not end with one`,
		"id,name\n1,\xe9\n":      `t.csv:2: "\xe9" is not UTF-8`,
		"id,nme\n":               `t.csv:1: there is no column "name"; the nearest is "nme"`,
		"id:name\n":              `If the delimiter is not ',', use -d`,
		"name,name\n":            `columns 1 and 2 are both named "name"`,
		"n\x00a\x00m\x00e\x00\n": "not UTF-8 text",
	} {
		_, err := read(text, options, "name")
		if _, ok := errors.AsType[*diag.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestOnlyALastRowIsSuspectedOfTotals(t *testing.T) {
	for text, want := range map[string]string{"id,n\n1,2\nTotal:,2\n\n": "line 3 looks like a row of totals", "id,n\nTotal,2\n1,2\n": ""} {
		warning := ""
		_, err := read(text, table.Options{Warn: func(message string) { warning = message }})
		if err != nil || !strings.HasPrefix(warning, want) || want == "" && warning != "" {
			t.Errorf("%q: got %q and %v, want %q", text, warning, err, want)
		}
	}
}
