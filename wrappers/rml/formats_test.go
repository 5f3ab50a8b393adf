package rml_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func TestJSONDocuments(t *testing.T) {
	const v = `rml:reference "v"`
	at := func(iterator string) string {
		return `rml:referenceFormulation rml:JSONPath; rml:iterator "` + iterator + `"`
	}
	checkObjects(t, []objectCase{
		{"a nested array", at("$.a.b[*]"), v, `{"x":{"b":[{"v":"no"}]},"a":{"c":1,"b":[{"v":"a"},{"v":"b"}]},"z":[]}`, `"a" "b"`, ""},
		{"the values of an object", at("$.*"), v, `{"y":{"v":"b"},"x":{"v":"a"}}`, `"a" "b"`, ""},
		{"descendants", at("$..n"), v, `{"y":{"n":{"v":"b"}},"x":{"n":{"v":"a"}}}`, `"a" "b"`, ""},
		{"a filter", at("$[?@.n > 9]"), v, `[{"n":10,"v":"a"},{"n":9,"v":"b"}]`, `"a"`, ""},
		{"scalars", jsonItems, `rml:reference "$"`, `["a"]`, `"a"`, ""},
		{"JSON Lines with a BOM", at("$"), v, "\uFEFF{\"v\":\"a\"}\r\n{\"v\":\"b\"}\r\n", `"a" "b"`, ""},
		{"an iterator without [*]", at("$.a"), v, `{"a":[{"v":"a"}]}`, "", "end the iterator with [*]"},
		{"a body that stops", jsonItems, v, `[{"v":"a"},`, `"a"`, "error: invalid JSON"},
		{"text after the end", jsonItems, v, `[{"v":"a"}] Internal error`, `"a"`, "error: invalid JSON at byte 13"},
		{"an empty body", jsonItems, v, " ", "", "error: it is empty"},
		{"another encoding", jsonItems, v, "[{\"v\":\"\xe9\"}]", "", "set rml:encoding"},
		{"deep nesting", jsonItems, v, strings.Repeat("[", 100_000), "", "max depth"},
	})
}

func TestXMLDocuments(t *testing.T) {
	const (
		items = `rml:referenceFormulation rml:XPath; rml:iterator "//i"`
		named = `rml:iterator "/s:Envelope/d:i"; rml:referenceFormulation [ rml:namespace
			[ rml:namespacePrefix "s"; rml:namespaceURL "e:soap" ], [ rml:namespacePrefix "d"; rml:namespaceURL "e:data" ] ]`
	)
	utf16 := "\xff\xfe" + strings.Join(strings.Split(`<?xml version="1.0" encoding="UTF-16"?><i>a</i>`, ""), "\x00") + "\x00"
	checkObjects(t, []objectCase{
		{"prefixes differ from the document's", named, `rml:reference "d:v"`,
			`<x:Envelope xmlns:x="e:soap"><i xmlns="e:data"><v>a</v><v xmlns="e:other">b</v></i></x:Envelope>`, `"a"`, ""},
		{"a default namespace that the mapping ignores", items, `rml:reference "v"`, `<r xmlns="e:data"><i><v>a</v></i></r>`, `"a"`, ""},
		{"a path from the root", items, `rml:template "e:{/r/@id}/{@id}"`, `<r id="0"><i id="1"/><i id="2"/></r>`, `<e:0/1> <e:0/2>`, ""},
		{"CDATA", items, `rml:reference "text()"`, `<i><![CDATA[<a>]]></i>`, `"<a>"`, ""},
		{"functions", items, `rml:reference "count(v)"`, `<r><i><v/><v/></i><i/></r>`, `"2"^^<xsd:integer> "0"^^<xsd:integer>`, ""},
		{"a declared encoding", items, `rml:reference "."`, "<?xml version='1.0' encoding='ISO-8859-1'?><i>\xe9</i>", `"é"`, ""},
		{"UTF-16", items, `rml:reference "."`, utf16, `"a"`, ""},
		{"a body that stops", items, `rml:reference "."`, "<r>\n<i>a</i>", "", "error: line 2: invalid XML"},
		{"no XML", items, `rml:reference "."`, `{"error": "no"}`, "", "error: invalid XML"},
		{"a login page", items, `rml:reference "."`, "<!DOCTYPE html><html><p>Sign in</p></html>", "", "it is a web page"},
		{"deep nesting", items, `rml:reference "."`, strings.Repeat("<a>", 1001) + strings.Repeat("</a>", 1001), "", "limit of 1000"},
	})
}

func TestCSVSettings(t *testing.T) {
	const v = `rml:reference "value"`
	checkObjects(t, []objectCase{
		{"a delimiter and a header row", csvRows + `; fq:delimiter ":"; fq:headerRow 2`, v, "value:k\nk:value\n1:a\n", `"a"`, ""},
		{"a CSVW dialect", csvRows + `; rml:source [ csvw:url "a"; csvw:null "-"; csvw:dialect [ csvw:delimiter "^"; csvw:encoding "latin1" ] ]`,
			v, "k^value\n1^\xe9\n2^-\n", `"é"`, ""},
		{"an undeclared encoding", csvRows, v, "value\n\xe9\n", "", `line 2: "\xe9" is not UTF-8; save the file as UTF-8, or set rml:encoding`},
		{"a missing column", csvRows, v, "key,valeu\n", "", `error: line 1: there is no column "value"; the nearest is "valeu"`},
		{"a workbook", csvRows, v, workbook(t, nil), "", "fq:XLSX"},
	})
}

func TestCSVWDialects(t *testing.T) {
	const v = `rml:reference "v"`
	dialect := func(settings string) string { return csvRows + "; rml:source [ csvw:dialect [ " + settings + " ] ]" }
	checkObjects(t, []objectCase{
		{"comments", dialect(`csvw:commentPrefix "#"`), v, "#k,v\nk,v\n1,a\n#2,\"b\n3,\"c\n#d\"\n", `"a" "c\n#d"`, ""},
		{"trim", dialect(`csvw:trim true`), v, "k,v\n1, a \n2, \"b,c\" \n", `"a" "b,c"`, ""},
		{"trim the end", dialect(`csvw:trim "end"`), v, "k, v\n1, a \n", `" a"`, ""},
		{"initial space", dialect(`csvw:skipInitialSpace true`), v, "k,v\n1, a \n", `"a "`, ""},
		{"two header rows", dialect(`csvw:headerRowCount 2`), v, "k,v\nkey,value\n1,a\n", `"a"`, ""},
		{"names in the second", dialect(`csvw:headerRowCount 2`), v, "key,value\nk,v\n1,a\n", `"a"`, ""},
		{"an empty second", dialect(`csvw:headerRowCount 2; csvw:skipRows 1`), v, "v\nk,v\n,\n1,a\n", `"a"`, ""},
		{"no header", dialect(`csvw:header false`), `rml:reference "_col.2"`, "1,a\n2,b\n", `"a" "b"`, ""},
		{"skipped columns", dialect(`csvw:skipColumns 1`), v, "v,v\n1,a\n", `"a"`, ""},
		{"another quote", dialect(`csvw:quoteChar "'"`), v, "k,v\n1,'a,''b'\n2,\"\n", `"a,'b" "\""`, ""},
		{"no quote", dialect(`csvw:quoteChar ""`), v, "k,v\n1,\"a\n2,b\"\n", `"\"a" "b\""`, ""},
		{"backslashes", dialect(`csvw:doubleQuote false`) + `; rml:null "\\N"`, v,
			"k,v\n1,\"a\\\"b\"\n2,c\\,d\n3,\\N\n4,e\\\nf\n", `"a\"b" "c,d" "e\nf"`, ""},
		{"a repeated header", csvRows, v, "k,v\n1,a\nk,v\n2,b\n", `"a" "b"`, "line 3 repeats the header"},
	})
}

func TestQuotesInTSV(t *testing.T) {
	const v, strays = `rml:reference "v"`, "k\tv\n1\t\"a\n2\tb\"\n"
	checkObjects(t, []objectCase{
		{"bare", csvRows, v, "k\tv\n1\t36\" a\n2\t\"b\" c\n", `"36\" a" "\"b\" c"`, ""},
		{"a quoted cell", csvRows, v, "k\tv\n1\t\"a\t\"\"b\"\n", `"a\t\"b"`, ""},
		{"a cell of two lines", csvRows, v, "k\tv\n1\t\"a\nb\"\n", `"a\nb"`, "csvw:quoteChar"},
		{"one cell or two rows", csvRows, v, strays, "", "error: line 2: a quote opens a cell that goes on to line 3"},
		{"two rows", csvRows + `; csvw:quoteChar ""`, v, strays, `"\"a" "b\""`, ""},
		{"one cell", csvRows + `; csvw:quoteChar '"'`, v, strays, `"a\n2\tb"`, ""},
		{"never closed", csvRows, v, "k\tv\n1\t\"a\n2\tb\n", "", `set csvw:quoteChar ""`},
	})
}

type cell struct {
	sheet, place string
	value        any
	format       string
}

func workbook(t *testing.T, cells []cell) string {
	file := excelize.NewFile()
	for _, c := range cells {
		_, err := file.NewSheet(c.sheet)
		err = errors.Join(err, file.SetCellValue(c.sheet, c.place, c.value))
		if c.format != "" {
			style, styleErr := file.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
			err = errors.Join(err, styleErr, file.SetCellStyle(c.sheet, c.place, c.place, style))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	content, err := file.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestSheets(t *testing.T) {
	const sheet, v = `rml:referenceFormulation fq:XLSX`, `rml:reference "value"`
	cells := []cell{{"Notes", "A1", "About", ""}, {"Data", "A1", "A title", ""}, {"Data", "B3", "Value", ""}}
	for i, c := range []cell{
		{value: 1234.5678, format: `#,##0.0 "days"`}, {value: 0.25, format: "0%"}, {value: 1e21}, {value: 1234567890123456},
		{value: "007", format: "0.00"}, {value: "45000", format: "d/m/yy"}, {value: true},
		{value: 45322, format: "[$-407]d. mmm"}, {value: time.Date(2024, 1, 31, 8, 30, 0, 0, time.UTC)},
		{value: 0.5, format: "h:mm AM/PM"}, {value: 1.5, format: "[h]:mm"},
	} {
		cells = append(cells, cell{"Data", fmt.Sprint("B", 5+i), c.value, c.format})
	}
	twins := workbook(t, []cell{{"A", "A1", "value", ""}, {"B", "A1", "value", ""}, {"B", "A2", "b", ""}})
	checkObjects(t, []objectCase{
		{"values, not formats", sheet, v, workbook(t, cells), `"1234.5678" "0.25" "1000000000000000000000" "1234567890123456" ` +
			`"007" "45000" "true" "2024-01-31" "2024-01-31T08:30:00" "12:00:00" "1.5"`, ""},
		{"two sheets fit", sheet, v, twins, "", `the sheets ["A" "B"] all have the mapping's columns; name one with fq:sheet`},
		{"a named sheet", csvRows + `; fq:sheet "b"`, v, twins, `"b"`, ""},
		{"a missing sheet", sheet + `; fq:sheet "Date"`, v, workbook(t, cells), "", `there is no sheet "Date"; the nearest is "Data"`},
		{"no workbook", sheet, v, "value\n", "", "save it as .xlsx"},
	})
}

func TestArchives(t *testing.T) {
	const content = "v\na\n"
	pack := func(names ...string) (zipped, tarred string) {
		var zipBytes, tarBytes bytes.Buffer
		zipFile, compressor := zip.NewWriter(&zipBytes), gzip.NewWriter(&tarBytes)
		tarFile := tar.NewWriter(compressor)
		for _, name := range names {
			entry, err := zipFile.Create(name)
			if err = errors.Join(err, tarFile.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})); err != nil {
				t.Fatal(err)
			}
			_, _ = entry.Write([]byte(content))
			_, _ = tarFile.Write([]byte(content))
		}
		if err := errors.Join(zipFile.Close(), tarFile.Close(), compressor.Close()); err != nil {
			t.Fatal(err)
		}
		return zipBytes.String(), tarBytes.String()
	}
	macZip, macTar := pack("__MACOSX/._a.csv", "a.csv")
	twoZip, twoTar := pack("a.csv", "b.csv")
	const v, asZip, asTar = `rml:reference "v"`, csvRows + "; rml:source [ rml:compression rml:zip ]", csvRows + "; rml:source [ rml:compression rml:targz ]"
	checkObjects(t, []objectCase{
		{"a zip from macOS", asZip, v, macZip, `"a"`, ""},
		{"a tar from macOS", asTar, v, macTar, `"a"`, ""},
		{"a zip with two files", asZip, v, twoZip, "", `error: cannot unpack it as zip: the archive holds both "a.csv" and "b.csv"`},
		{"a tar with two files", asTar, v, twoTar, "", `error: the archive holds both "a.csv" and "b.csv"`},
		{"no archive", asTar, v, content, "", "error: cannot unpack it"},
	})
}
