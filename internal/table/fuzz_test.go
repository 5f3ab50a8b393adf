package table_test

import (
	"errors"
	"io"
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
