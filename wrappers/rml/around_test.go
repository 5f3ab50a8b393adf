package rml_test

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

const parquetRows = `rml:referenceFormulation fq:Parquet`

func sampleParquet(t *testing.T) string {
	content, err := os.ReadFile("sources/testdata/duckdb.parquet")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestParquetReferences(t *testing.T) {
	data := sampleParquet(t)
	var cases []objectCase
	for column, objects := range map[string]string{
		"id": `"7"^^<xsd:integer>`, "name": `"Köln"`, "price": `"12.5"^^<xsd:decimal>`, "share": `"1.0E-1"^^<xsd:double>`,
		"open": `"true"^^<xsd:boolean>`, "day": `"2026-01-31"^^<xsd:date>`, "opens": `"08:30:00.25"^^<xsd:time>`,
		"local": `"2026-01-31T08:30:00"^^<xsd:dateTime>`, "instant": `"2026-01-31T07:30:00Z"^^<xsd:dateTime>`,
		"term": `"P1Y2M3DT1.5S"^^<xsd:duration>`, "bytes": `"6869"^^<xsd:hexBinary>`, "nothing": ``,
		"address.city": `"Bonn"`, "tags": `"a" "b"`, "counts.key": `"k"`, "counts.value": `"1"^^<xsd:integer>`,
	} {
		cases = append(cases, objectCase{column, parquetRows, `rml:reference "` + column + `"`, data, objects, ""})
	}
	checkObjects(t, append(cases, []objectCase{
		{"bytes as text", parquetRows + `; rml:encoding rml:UTF-8`, `rml:reference "bytes"`, data, `"hi"`, ""},
		{"declared", parquetRows, `rml:reference "share"; rml:datatype xsd:decimal`, data, `"0.1"^^<xsd:decimal>`, ""},
		{"not midnight", parquetRows, `rml:reference "local"; rml:datatype xsd:date`, data,
			`"2026-01-31T08:30:00"^^<xsd:date>`, "is not a valid xsd:date"},
		{"misspelt", parquetRows, `rml:reference "nams"`, data, ``, `no column "nams"; the nearest is "name"`},
		{"struct", parquetRows, `rml:reference "address"`, data, ``, `one of its fields, such as "address.city"`},
		{"as CSV", csvRows, `rml:reference "id"`, data, ``, "this is a Parquet file"},
		{"as JSON", jsonItems, `rml:reference "id"`, data, ``, "this is a Parquet file"},
		{"a column named as the mark", csvRows, `rml:reference "PAR1"`, "PAR1,b\n1,2\n", `"1"`, ""},
	}...))
}

type fileAt struct {
	io.ReadCloser
	path string
}

func (f fileAt) Path() string { return f.path }

func TestReferencesToTheFile(t *testing.T) {
	const path = "/in/year=1999/year=2026/city=S%C3%A3o%2FP/none=__HIVE_DEFAULT_PARTITION__/day=31.01.2026/a=b.x"
	const xmlItems = `rml:referenceFormulation rml:XPath; rml:iterator "/r"`
	parquet := sampleParquet(t)
	for _, c := range []objectCase{
		{"name", csvRows, `rml:template "e:{fq:fileName}/{n}"`, "n\n1\n2\n", `<e:a%3Db.x/1> <e:a%3Db.x/2>`, ""},
		{"path", jsonItems, `rml:reference "fq:filePath"`, "[1]", `"` + path + `"`, ""},
		{"innermost", xmlItems, `rml:reference "fq:folder.year"; rml:datatype xsd:integer`, "<r/>", `"2026"^^<xsd:integer>`, ""},
		{"escaped", jsonItems, `rml:reference "fq:folder.city"`, "[1]", `"São/P"`, ""},
		{"null", jsonItems, `rml:reference "fq:folder.none"`, "[1]", ``, ""},
		{"respelt", csvRows, `rml:reference "fq:folder.day"; rml:datatype xsd:date`, "n\n1\n", `"2026-01-31"^^<xsd:date>`, ""},
		{"as a column", parquetRows, `rml:template "e:{year}/{id}"`, parquet, `<e:2026/7>`, ""},
		{"missing", csvRows, `rml:reference "fq:folder.a"`, "n\n1\n", ``, "in no folder named a="},
	} {
		var objects []string
		err := mappingOf(t, oneObject(c.source, c.objectMap)).Run(t.Context(), rml.Input{
			Open: func(rml.Source) (io.ReadCloser, error) {
				return fileAt{io.NopCloser(strings.NewReader(c.data)), path}, nil
			},
		}, func(quad rdf.Quad) error {
			objects = append(objects, shorten.Replace(quad.Object.String()))
			return nil
		})
		remarks := outcome{err: err}.remarks()
		if got := strings.Join(objects, " "); got != c.objects || !strings.Contains(remarks, c.remark) || c.remark == "" && err != nil {
			t.Errorf("%s: got %s and the error %v", c.name, got, err)
		}
	}
	checkObjects(t, []objectCase{{"no file", jsonItems, `rml:reference "fq:fileName"`, "[1]", ``, "the source is not a file"}})
}

func TestReferencesAroundAJSONItem(t *testing.T) {
	over := func(iterator string) string {
		return `rml:referenceFormulation rml:JSONPath; rml:iterator "` + iterator + `"`
	}
	const data = `{"orders": [{"lines": [{"n": 1}, {"n": 2}], "id": "a"}, {"id": "b", "lines": [{"n": 3, "^x": 0}]}], "shop": "s"}`
	lines := over("$.orders[*].lines[*]")
	checkObjects(t, []objectCase{
		{"parent", lines, `rml:template "e:{^.id}/{n}"`, data, `<e:a/1> <e:a/2> <e:b/3>`, ""},
		{"grandparent", lines, `rml:reference "^^['shop']"`, data, `"s" "s" "s"`, ""},
		{"after the array", over("$.orders[*]"), `rml:reference "^.shop"`, data, `"s" "s"`, ""},
		{"filter", over("$..lines[?@.n > 1]"), `rml:reference "^.id"`, data, `"a" "b"`, ""},
		{"above the top", lines, `rml:reference "^^^.shop"`, data, ``, ""},
		{"a key with a caret", lines, `rml:reference "^x"`, data, `"0"^^<xsd:integer>`, ""},
		{"place", over("$.*"), `rml:reference "fq:place"`, `{"b": 1, "a/": 2} [3]`, `"1/a~1" "1/b" "2/0"`, ""},
		{"parent's place", lines, `rml:reference "^.fq:place"`, data, `"1/orders/0" "1/orders/0" "1/orders/1"`, ""},
		{"spread", `rml:referenceFormulation ql:JSONPath; rml:iterator "$.orders"`, `rml:reference "^.shop"`, data, `"s" "s"`, ""},
	})
}
