package rml_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/wrappers/rml"
)

// columnCase is a column's cells and the lexical forms that they give, each with | between them.
// Unless remark is part of a warning or the error, there must be neither.
type columnCase struct{ datatype, settings, cells, want, remark string }

var literal = regexp.MustCompile(`"([^"]*)"\^\^`)

func (c columnCase) check(t *testing.T, source, objectMap, data string) {
	t.Helper()
	objectMap = `rml:reference "v"; rml:datatype xsd:` + c.datatype + objectMap
	got := runOver(t, mappingOf(t, oneObject(source, objectMap)), data, rml.Input{})
	var forms []string
	for _, match := range literal.FindAllStringSubmatch(got.objects(), -1) {
		forms = append(forms, match[1])
	}
	// Of a long column, only the end is compared.
	if all := strings.Join(forms, "|"); all != c.want && (len(forms) < 1000 || !strings.HasSuffix(all, "|"+c.want)) {
		t.Errorf("%.60s as %s: got %s, want %s", c.cells, c.datatype, all[max(0, len(all)-200):], c.want)
	}
	if !strings.Contains(got.remarks(), c.remark) || c.remark == "" && got.remarks() != "" {
		t.Errorf("%.60s as %s: got the remarks %q, want %q", c.cells, c.datatype, got.remarks(), c.remark)
	}
}

func checkColumns(t *testing.T, cases []columnCase) {
	t.Helper()
	for _, c := range cases {
		data := "k;v\n1;" + strings.ReplaceAll(c.cells, "|", "\n1;") + "\n"
		c.check(t, csvRows+";"+c.settings, "", data)
		if c.settings != "" && !strings.Contains(c.settings, "rml:null") {
			c.check(t, csvRows+"; rml:source ["+c.settings+"]", "", data)
			c.check(t, csvRows, ";"+c.settings, data)
		}
	}
}

// firstRows fills the rows that decide a column's spelling.
func firstRows(cell string) string { return strings.Repeat(cell+"|", 1000) }

func TestNumbersInOtherSpellings(t *testing.T) {
	const german, setting = `csvw:decimalChar ","; csvw:groupChar "."`, "csvw:decimalChar"
	checkColumns(t, []columnCase{
		{"decimal", "", "1.200|980|1200,50|-,5", "1200|980|1200.50|-.5", ""},
		{"decimal", "", "1,200|1,234,567|12,34,567.5", "1200|1234567|1234567.5", ""},
		{"decimal", "", "1.200|0.125", "1.200|0.125", ""},
		{"decimal", "", "1 200|1\u202F200,5|1'000", "1200|1200.5|1000", ""},
		{"decimal", "", "(1,200.00)|5.5-|−2", "-1200.00|-5.5|-2", ""},
		{"decimal", "", "$1,200.00|-$3.00|4", "1200.00|-3.00|4", ""},
		{"decimal", "", "12,50 €|1.000 €", "12.50|1000", ""},
		{"decimal", "", "$1|€2", "$1|€2", "is not a valid xsd:decimal"},
		{"decimal", "", `\N|NULL|1`, "1", ""},
		{"decimal", "", "１２．５", "12.5", ""},
		{"double", "", "1,5E-3|Infinity|-inf|NaN", "1.5E-3|INF|-INF|NaN", ""},
		{"integer", "", "1.200|25.000", "1200|25000", ""},
		{"integer", "", "1,200|3", "1200|3", ""},
		{"integer", "", "25.0|1234.000|25.000", "25|1234|25", ""},
		{"integer", "", "3,0|1,5", "3|1,5", `"1,5" is not a valid xsd:integer`},
		{"decimal", `rml:null "-1.0"`, "-1.0|2,5", "2.5", ""},

		{"decimal", "", "1.200|980|12.500", "1.200|980|12.500", `line 2: "1.200" may be 1.200 or 1200`},
		{"decimal", "", "1,200", "1,200", setting},
		{"integer", "", "25.000", "25.000", setting},
		{"decimal", "", "1.5|2,5", "1.5|2,5", `"2,5" is not spelt like other values in its column`},
		{"decimal", "", "1,2,3", "1,2,3", "is not a valid xsd:decimal"},

		{"decimal", german, "1.200|980|12.500,5", "1200|980|12500.5", ""},
		{"decimal", `csvw:groupChar "."`, "1.200", "1200", ""},
		{"decimal", `csvw:decimalChar "."`, "1.200|1,200", "1.200|1200", ""},
		{"decimal", `csvw:groupChar " "`, "1.200|1\u00A0200", "1.200|1200", ""},
		{"decimal", german, "1|1.5", "1", `error: line 3: "1.5" is not spelt as the mapping declares`},

		{"decimal", "", firstRows("1,5") + "1.200", "1.5|1200", ""},
		{"decimal", "", firstRows("1,5") + "2.5", "1.5", `error: line 1002: "2.5" is not spelt like the values above it`},
		{"decimal", "", firstRows("1.5") + "2,5", "1.5", "error: line 1002"},
		{"decimal", "", firstRows("1.200") + "2,5", "1.200", "error: line 1002"},
		{"decimal", "", firstRows("1.200") + "2.5|1.300", "1.200|2.5|1.300", ""},
		{"decimal", "", firstRows("1") + "2,5", "1|2.5", ""},
		{"decimal", "", firstRows("1") + "2,5|1.200", "1|2.5", "error: line 1003"},
		{"decimal", "", firstRows("1") + "2.5|2,5", "1|2.5", "error: line 1003"},
	})
}

func TestDatesInOtherSpellings(t *testing.T) {
	const march = "2026-03-02|2026-03-14"
	checkColumns(t, []columnCase{
		{"date", "", "02.03.2026|14.03.2026", march, ""},
		{"date", "", "3/2/2026|3/14/2026", march, ""},
		{"date", "", "2026/3/2|20260314", march, ""},
		{"date", "", "2-Mar-2026|Saturday, March 14th, 2026", march, ""},
		{"date", "", "2. März 2026|14 de marzo de 2026", march, ""},
		{"date", "", "2026-03-02 00:00:00|0000-00-00|2026-03-14", march, ""},
		{"date", "", "03/03/2026", "2026-03-03", ""},
		{"date", "", "2026-03-02 10:00:00|31/02/2026", "2026-03-02 10:00:00|31/02/2026", "is not a valid xsd:date"},
		{"dateTime", "", "2026-03-01 10:00:00+00|2026-03-02 08:30:00.25-0130|2026-03-03 08:30:00 UTC",
			"2026-03-01T10:00:00+00:00|2026-03-02T08:30:00.25-01:30|2026-03-03T08:30:00Z", ""},
		{"dateTime", "", "3/14/2026 12:05 AM|3/2/2026 1:05:09 pm|3/2/2026|2026-03-02T8:00:00",
			"2026-03-14T00:05:00|2026-03-02T13:05:09|2026-03-02T00:00:00|2026-03-02T08:00:00", ""},
		{"dateTime", "", "Sat, 14 Mar 2026 10:00:00 GMT|Sat Mar 14 10:00:00 2026", "2026-03-14T10:00:00Z|2026-03-14T10:00:00", ""},
		{"dateTime", "", "2026-03-01 10:00:00 CST", "2026-03-01 10:00:00 CST", "is not a valid xsd:dateTime"},
		{"time", "", "8:30|12:00 PM|10:00:00+01|24:00:00", "08:30:00|12:00:00|10:00:00+01:00|24:00:00", ""},
		{"time", "", "25:00:00", "25:00:00", "is not a valid xsd:time"},

		{"date", "", "01/02/2026", "01/02/2026", "may be 2026-02-01 or 2026-01-02"},
		{"date", "", "14/03/2026|03/14/2026", "14/03/2026|03/14/2026", "fq:dateFormat"},
		{"date", "", "46083", "46083", "a spreadsheet's number for a date"},
		{"date", "", "14/03/26", "14/03/26", "has a year of two digits"},

		{"date", `fq:dateFormat "dd/MM/yyyy"`, "02/03/2026|2026-03-14", march, ""},
		{"date", `fq:dateFormat "%m-%d-%y"`, "03-02-26|03-14-69", "2026-03-02|1969-03-14", ""},
		{"date", `fq:dateFormat "ddMMyyyy"`, "02032026", "2026-03-02", ""},
		{"date", `fq:dateFormat "yyyy-dd-MM"`, "2026-02-03", "2026-03-02", ""},
		{"dateTime", `fq:dateFormat "HH:mm dd.MM.yyyy"`, "10:00 02.03.2026", "2026-03-02T10:00:00", ""},
		{"date", `fq:dateFormat "dd/MM/yyyy"`, "03/14/2026", "", "error: line 2"},

		{"date", "", firstRows("14/03/2026") + "03/14/2026", "2026-03-14", "error: line 1002"},
		{"date", "", firstRows("01/02/2026") + "14/03/2026", "01/02/2026|14/03/2026", "fq:dateFormat"},
	})
}

func TestTruthValuesAndNulls(t *testing.T) {
	checkColumns(t, []columnCase{
		{"boolean", "", `t|F|Yes|no|WAHR|1|0|\N`, "true|false|true|false|true|1|0", ""},
		{"boolean", "", "maybe", "maybe", "is not a valid xsd:boolean"},
	})
	checkObjects(t, []objectCase{
		{"a null mark as text", csvRows, `rml:reference "v"`, "v\n\\N\n", `"\\N"`, `add rml:null "\\N"`},
		{"a template", csvRows, `rml:template "{d} {t}"; rml:datatype xsd:dateTime`, "d,t\n2.3.2026,8:00\n14.3.2026,9:00\n",
			`"2026-03-02T08:00:00"^^<xsd:dateTime> "2026-03-14T09:00:00"^^<xsd:dateTime>`, ""},
	})
}

func TestSpellingsOutsideCSV(t *testing.T) {
	columnCase{datatype: "decimal", want: "1200|1.200"}.
		check(t, jsonItems, `; csvw:decimalChar ","`, `[{"v":"1.200"},{"v":1.200}]`)
	columnCase{datatype: "decimal", want: "1.200"}.check(t, jsonItems, "", `[{"v":"1.200"}]`)

	sheet := func(a, b any) string {
		return workbook(t, []cell{{"A", "A1", "v", ""}, {"A", "A2", a, ""}, {"A", "A3", b, ""}})
	}
	const source = "rml:referenceFormulation fq:XLSX"
	columnCase{datatype: "decimal", want: "1.234|5"}.check(t, source, "", sheet(1.234, 5))
	columnCase{datatype: "decimal", want: "2.25|1200.5"}.check(t, source, "", sheet(2.25, "1.200,5"))
	columnCase{datatype: "decimal", want: "1.5", remark: "may be a number, or text"}.check(t, source, "", sheet("1,5", 1.234))
}
