package table_test

import (
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/table"
)

// FuzzCSV holds that a text gives rows as wide as its header, or a fault that names the file.
func FuzzCSV(f *testing.F) {
	for _, text := range []string{"code,name\nAT,\"a\"\"\nb\"\n", "\uFEFFsep=;\r\nTitle;\r\n\r\nCode;Name\r\nAT;1,5\r\nTotal;1,5", "code\tname\rAT\t\r"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reader, err := table.CSV(strings.NewReader(text), table.Options{File: "t.csv", Columns: []string{"code"}, Warn: func(string) {}})
		for err == nil {
			var row table.Row
			if row, err = reader.Next(); err == nil && len(row.Cells) != len(reader.Header) {
				t.Fatalf("%q is below %q", row.Cells, reader.Header)
			}
		}
		if fault, ok := errors.AsType[*diag.Error](err); !errors.Is(err, io.EOF) && (!ok || fault.File != "t.csv") {
			t.Fatalf("got %#v", err)
		}
	})
}

func TestCellsThatGoWritesComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", " ", ",", "\t", `"`, "\n", `\`, "#"}
	for _, delimiter := range ",\t§" {
		want := [][]string{{"x", "y", "z"}}
		for range 500 {
			cells := []string{"", "", ""}
			for range 8 {
				cells[random.IntN(3)] += pieces[random.IntN(len(pieces))]
			}
			cells[random.IntN(3)] += "b"
			want = append(want, cells)
		}
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = delimiter
		if err := writer.WriteAll(want); err != nil {
			t.Fatal(err)
		}
		dialect := table.Dialect{Delimiter: delimiter, Quote: '"'}
		reader, err := table.CSV(strings.NewReader(text.String()), table.Options{Dialect: dialect})
		if err != nil {
			t.Fatal(err)
		}
		reader.Peek(100, 1<<20)
		for _, cells := range want[1:] {
			if row, err := reader.Next(); err != nil || !slices.Equal(row.Cells, cells) {
				t.Fatalf("got %q and %v, want %q", row.Cells, err, cells)
			}
		}
	}
}
