package results

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// typed reads "5^integer", "<iri", "" for no term, and any other text as a string.
func typed(text string) rdf.Term {
	lexical, name, ok := strings.Cut(text, "^")
	switch {
	case ok:
		return rdf.Literal(lexical, rdf.XSDNamespace+name)
	case text == "":
		return rdf.Term{}
	case text[0] == '<':
		return rdf.IRI(text[1:])
	}
	return rdf.String(text)
}

func writeColumn(format Format, cells ...string) (*bytes.Buffer, error) {
	var out bytes.Buffer
	w := NewWriter(&out, format, []string{"v"}, nil)
	for _, cell := range cells {
		_ = w.Row([]rdf.Term{typed(cell)})
	}
	return &out, w.Close()
}

func readParquetColumn(t *testing.T, file *bytes.Buffer) (cells []string) {
	t.Helper()
	column, _ := sources.Parquet{}.Compile("v")
	err := sources.Parquet{}.Read(sources.Document{Reader: file}, []sources.Scan{{
		References: []sources.Path{column}, Needed: []bool{true},
		Visit: func(row *sources.Row) error {
			cell := ""
			for _, v := range row.Values[0] {
				cell = strings.TrimSuffix(v.Text+"^"+strings.TrimPrefix(v.Kind.Datatype(), rdf.XSDNamespace), "^string")
			}
			cells = append(cells, cell)
			return nil
		},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return cells
}

func TestAParquetColumnFitsAllItsValues(t *testing.T) {
	huge := strings.Repeat("9", 39)
	for given, want := range map[string]string{
		"05^integer||-9223372036854775808^long":   "5^integer||-9223372036854775808^integer",
		"1^integer|-2.25^decimal":                 "1^decimal|-2.25^decimal",
		"-9223372036854775809^integer|.5^decimal": "-9223372036854775809^decimal|0.5^decimal",
		huge + "^integer":                         huge,
		"1^integer|0.1^float|INF^double":          "1.0E0^double|1.0E-1^double|INF^double",
		"1^integer|x^integer":                     "1|x",
		"1^boolean||false^boolean":                "true^boolean||false^boolean",
		"1969-12-31+02:00^date|2026-01-14^date":   "1969-12-31^date|2026-01-14^date",
		"2026-01-14T01:00:00+02:00^dateTime":      "2026-01-13T23:00:00Z^dateTime",
		"2026-01-14T01:00:00.000000001^dateTime":  "2026-01-14T01:00:00.000000001^dateTime",
		"08:30:00.5^time":                         "08:30:00.5^time",
		"<urn:a|=1+1|7^integer":                   "urn:a|=1+1|7",
		"|":                                       "|",

		"2026-01-14T01:00:00Z^dateTime|2026-01-14T01:00:00^dateTime": "2026-01-14T01:00:00Z|2026-01-14T01:00:00",
	} {
		file, err := writeColumn(Parquet, strings.Split(given, "|")...)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(readParquetColumn(t, file), "|"); got != want {
			t.Errorf("%s is read back as %s, not %s", given, got, want)
		}
	}
}

func TestParquetOfSeveralPagesAndGroups(t *testing.T) {
	cells := make([]string, groupRows+5000)
	for i := range cells {
		if i%3 > 0 {
			cells[i] = fmt.Sprint(1e12+i, "^integer")
		}
	}
	cells[len(cells)-1] = "late text"
	file, err := writeColumn(Parquet, cells...)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.ReplaceAll(strings.Join(cells, "|"), "^integer", "")
	if strings.Join(readParquetColumn(t, file), "|") != want {
		t.Error("the rows are not read back as they were written")
	}
}

func TestCellsOfASheet(t *testing.T) {
	const number, text, truth = excelize.CellTypeUnset, excelize.CellTypeInlineString, excelize.CellTypeBool
	for _, c := range []struct {
		given, shown string
		kind         excelize.CellType
	}{
		{"=1+1", "=1+1", text}, {"007", "007", text}, {" _x0041_\n<&", " _x0041_\n<&", text}, {"<urn:a", "urn:a", text},
		{"123456789012345^integer", "123456789012345", number}, {"1234567890123456^integer", "1234567890123456", text},
		{"2.50^decimal", "2.5", number}, {"NaN^double", "NaN", text}, {"1^boolean", "TRUE", truth},
		{"2026-01-14^date", "2026-01-14", number}, {"1815-12-10^date", "1815-12-10", text},
		{"2026-01-14T01:00:00+02:00^dateTime", "2026-01-13 23:00:00", number}, {"08:30:00^time", "08:30:00", number},
	} {
		file, err := writeColumn(XLSX, c.given)
		if err != nil {
			t.Fatal(err)
		}
		book, err := excelize.OpenReader(file)
		if err != nil {
			t.Fatal(err)
		}
		shown, _ := book.GetCellValue(sheetName, "A2")
		kind, _ := book.GetCellType(sheetName, "A2")
		if formula, _ := book.GetCellFormula(sheetName, "A2"); shown != c.shown || kind != c.kind || formula != "" {
			t.Errorf("%q is shown as %q, of the type %d and with the formula %q", c.given, shown, kind, formula)
		}
	}
}

func TestLimitsOfASheet(t *testing.T) {
	defer func(before int) { maxSheetRows = before }(maxSheetRows)
	maxSheetRows = 3
	if _, err := writeColumn(XLSX, "a", strings.Repeat("é", 32767)); err != nil {
		t.Error(err)
	}
	for want, cells := range map[string][]string{
		"a sheet holds 2 rows": {"a", "b", "c"}, "?v has more in row 2": {"a", strings.Repeat("😀", 16384)},
	} {
		if file, err := writeColumn(XLSX, cells...); err == nil || !strings.Contains(err.Error(), want) || file.Len() > 0 {
			t.Errorf("got %v and %d bytes, want %q and none", err, file.Len(), want)
		}
	}
}
