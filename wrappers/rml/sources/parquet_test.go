package sources_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// digestsFile records what PyArrow reads. "make parquet ARGS=-update" writes it.
const digestsFile = "testdata/parquet.sums"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contentOf(t testing.TB, file string) []byte {
	t.Helper()
	content, err := os.ReadFile(file)
	must(t, err)
	return content
}

// table has, by column, the values of each row.
type table map[string][][]string

func (t table) digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", map[string][][]string(t))))
}

// scanOfAll needs every column of a file.
func scanOfAll(content []byte) (document sources.Document, columns []sources.Column, scan sources.Scan, err error) {
	document = sources.Document{Ranged: bytes.NewReader(content)}
	columns, err = sources.Parquet{}.Columns(document)
	for _, column := range columns {
		path, _ := sources.Parquet{}.Compile(column.Name)
		scan.References, scan.Needed = append(scan.References, path), append(scan.Needed, true)
	}
	return document, columns, scan, err
}

func readTable(content []byte) (table, error) {
	document, columns, scan, err := scanOfAll(content)
	if err != nil {
		return nil, err
	}
	read, rows := table{}, 0
	scan.Visit = func(row *sources.Row) error {
		if rows++; row.Number != rows {
			return fmt.Errorf("row %d has the number %d", rows, row.Number)
		}
		for i, column := range columns {
			read[column.Name] = append(read[column.Name], textsOf(row.Values[i]))
		}
		return nil
	}
	return read, sources.Read(sources.Parquet{}, document, []sources.Scan{scan})
}

func textsOf(values []sources.Value) (texts []string) {
	for _, value := range values {
		texts = append(texts, value.Text)
	}
	return texts
}

func recordedFiles(t *testing.T) []string {
	files, err := filepath.Glob(suite.Dir(t, "suites", "parquet") + "/*.parquet")
	must(t, err)
	return append(files, "testdata/groups.parquet", "testdata/delta.parquet", "testdata/rare.parquet")
}

func TestParquetGivesWhatPyArrowDid(t *testing.T) {
	digests := string(contentOf(t, digestsFile))
	for _, file := range recordedFiles(t) {
		got, err := readTable(contentOf(t, file))
		if err != nil || !strings.Contains(digests, got.digest()+" "+filepath.Base(file)+"\n") {
			t.Errorf("%s has other values than were recorded, which make parquet shows, or the error %v", file, err)
		}
	}
}

// partsOf returns a file's parts, each with the values of each reference.
func partsOf(t *testing.T, file string) (columns []sources.Column, parts []sources.Bounded, values [][][]string) {
	document, columns, scan, err := scanOfAll(contentOf(t, file))
	must(t, err)
	must(t, sources.Split(sources.Parquet{}, document, scan, func(part sources.Part) error {
		own := make([][]string, len(columns))
		parts, values = append(parts, part.(sources.Bounded)), append(values, own)
		return part.Read(scan.Needed, func(row *sources.Row) error {
			for i := range own {
				own[i] = append(own[i], textsOf(row.Values[i])...)
			}
			return nil
		})
	}))
	return columns, parts, values
}

// meets compares as SPARQL does.
func meets(value, comparison, datatype, constant string) bool {
	name := strings.TrimPrefix(datatype, rdf.XSDNamespace)
	order, ok := strings.Compare(value, constant), true
	if xsd.KindOf(name) != xsd.NoNumber {
		a, b := xsd.ParseNumber(value, name), xsd.ParseNumber(constant, name)
		if ok = a.Valid() && b.Valid(); ok {
			order, ok = xsd.Compare(a, b)
		}
	} else if xsd.MomentKindOf(name) != 0 {
		a, aOK := xsd.ParseMoment(value, name)
		b, bOK := xsd.ParseMoment(constant, name)
		order, ok = a.Compare(b), aOK && bOK
	}
	return ok && strings.Contains(comparison, "<=>"[order+1:order+2])
}

func TestParquetStatisticsExcludeNoRowThatMatches(t *testing.T) {
	random, excluded := rand.New(rand.NewPCG(1, 2)), 0
	for _, file := range recordedFiles(t) {
		columns, parts, values := partsOf(t, file)
		for range 600 {
			p, q, c := random.IntN(len(parts)), random.IntN(len(parts)), random.IntN(len(columns))
			own, other := values[p][c], values[q][c]
			shared := slices.ContainsFunc(other[:min(len(other), 50)], func(v string) bool { return slices.Contains(own, v) })
			if shared && parts[p].Apart(c, parts[q]) {
				t.Fatalf("%s: %s is said to be apart in the parts %d and %d", file, columns[c].Name, p, q)
			}
			if len(other) == 0 {
				continue
			}
			datatypes := []string{"", rdf.XSDString, rdf.XSDInteger, rdf.XSDDouble, rdf.XSDNamespace + "float", columns[c].Kind.Datatype()}
			r := sources.Restriction{
				Reference: c, Comparison: []string{"=", "<", "<=", ">", ">="}[random.IntN(5)],
				Datatype: datatypes[random.IntN(len(datatypes))], Values: []string{other[random.IntN(len(other))]},
			}
			if !parts[p].Excludes(r) {
				continue
			}
			excluded++
			if slices.ContainsFunc(own, func(v string) bool { return meets(v, r.Comparison, r.Datatype, r.Values[0]) }) {
				t.Fatalf("%s: part %d is excluded for %s by %+v", file, p, columns[c].Name, r)
			}
		}
	}
	if excluded < 100 {
		t.Errorf("only %d restrictions excluded a part", excluded)
	}
}

func TestParquetStatisticsExclude(t *testing.T) {
	columns, parts, _ := partsOf(t, "testdata/groups.parquet") // The ids are 0 to 5, 6 to 11, and so on.
	for _, c := range []struct{ column, comparison, datatype, values, kept string }{
		{"id", "=", "", "7", "1"},
		{"id", "=", rdf.XSDInteger, "+05 18 99", "03"},
		{"id", "<", rdf.XSDInteger, "6", "0"},
		{"id", "<=", rdf.XSDDecimal, "6.0", "01"},
		{"id", ">", rdf.XSDDouble, "1.7E1", "3"},
		{"id", ">=", rdf.XSDInteger, "17", "23"},
		{"id", ">", rdf.XSDString, "3", "0123"},
		{"id", "=", rdf.XSDBoolean, "true", "0123"},
		{"uint64", "<", rdf.XSDInteger, "0", ""},
		{"wide", ">", rdf.XSDDecimal, "1" + strings.Repeat("0", 30), ""},
		{"double", "=", "", "NaN", "0123"},
		{"text", "<", rdf.XSDString, "", ""},
		{"text", "<", rdf.XSDInteger, "0", "0123"},
		{"date", ">", rdf.XSDNamespace + "date", "99999-01-01", ""},
		{"local", ">", rdf.XSDNamespace + "dateTime", "2300-01-01T00:00:00Z", ""},
	} {
		reference, kept := slices.IndexFunc(columns, func(other sources.Column) bool { return other.Name == c.column }), ""
		for i, part := range parts {
			restriction := sources.Restriction{Reference: reference, Comparison: c.comparison, Datatype: c.datatype}
			if restriction.Values = strings.Split(c.values, " "); !part.Excludes(restriction) {
				kept += fmt.Sprint(i)
			}
		}
		if kept != c.kept {
			t.Errorf("%+v: kept the parts %q", c, kept)
		}
	}
	if !parts[0].Apart(0, parts[1]) || !parts[3].Apart(0, parts[2]) || parts[1].Apart(0, parts[1]) {
		t.Error("the ids of different parts, and only those, are apart")
	}
}

func TestDamagedParquet(t *testing.T) {
	whole := contentOf(t, "testdata/groups.parquet")
	changed := func(at int, to ...byte) []byte { return slices.Concat(whole[:at], to, whole[at+len(to):]) }
	for want, content := range map[string][]byte{
		"it is empty":                    {},
		"is truncated: it ends after 90": whole[:90],
		"is truncated: it ends after 4":  whole[:4],
		`not a Parquet file: it starts`:  []byte("id,name\n1,a\n"),
		"is encrypted":                   []byte("PARE....PARE"),
		"claims a footer of":             changed(len(whole)-6, 0xff),
		"footer of the Parquet file is":  changed(len(whole)-8, 9, 0),
		"nested too deeply":              []byte("PAR1" + strings.Repeat("\xfc", 256) + "\x00\x01\x00\x00PAR1"),
		`"id" in row group 1 of the Parquet file is damaged: a page does not match its checksum`: changed(50, 0xff),
	} {
		if _, err := readTable(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

// checkChanged reads a file that may be damaged. That may change a value, but never the number of rows.
func checkChanged(t *testing.T, content []byte, rows int) {
	got, err := readTable(content)
	if _, panicked := errors.AsType[*panics.Error](err); panicked {
		t.Fatal(err)
	}
	for name, column := range got {
		if err == nil && len(column) != rows {
			t.Fatalf("%s has %d rows, and no error", name, len(column))
		}
	}
}

func TestChangedParquetIsNeverShort(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for file, rows := range map[string]int{"groups": 24, "delta": 24, "duckdb": 1} {
		whole := contentOf(t, "testdata/"+file+".parquet")
		for range 150 {
			content := slices.Clone(whole)
			content[random.IntN(len(content))] = byte(random.Uint32())
			checkChanged(t, content, rows)
		}
	}
}

func FuzzParquet(f *testing.F) {
	for _, file := range []string{"delta", "duckdb", "rare"} {
		f.Add(contentOf(f, "testdata/"+file+".parquet"))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		document, _, scan, _ := scanOfAll(content)
		scan.Visit = func(row *sources.Row) error {
			if row.Number > 10_000 {
				return errors.New("enough")
			}
			return nil
		}
		err := sources.Read(sources.Parquet{}, document, []sources.Scan{scan})
		if _, panicked := errors.AsType[*panics.Error](err); panicked {
			t.Fatal(err)
		}
	})
}

// BenchmarkParquet reads each column of the file in $FEDQUERY_PARQUET.
func BenchmarkParquet(b *testing.B) {
	file := os.Getenv("FEDQUERY_PARQUET")
	if file == "" {
		b.Skip("set FEDQUERY_PARQUET to a large file")
	}
	document, columns, scan, err := scanOfAll(contentOf(b, file))
	must(b, err)
	for i, column := range columns {
		b.Run(column.Name, func(b *testing.B) {
			cells := 0
			clear(scan.Needed)
			scan.Needed[i], scan.Visit = true, func(*sources.Row) error { cells++; return nil }
			for b.Loop() {
				must(b, sources.Read(sources.Parquet{}, document, []sources.Scan{scan}))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(cells), "ns/cell")
		})
	}
}
