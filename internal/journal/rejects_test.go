package journal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
)

func TestRejectWritesLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		j := new(Journal)
		j.WriteRejectsTo(&out)
		ctx, file := With(t.Context(), j), filepath.Join(t.TempDir(), "5xx.jsonl")
		for _, row := range []Rejection{
			{Member: "m", Reason: "unbound"},
			{Member: "m", Parameters: map[string]string{"a": "1"}, Status: 500, Reply: "<no>\n", Reason: "r", File: file},
		} {
			if err := Reject(ctx, row); err != nil {
				t.Fatal(err)
			}
		}
		const start = `{"version":1,"time":"2000-01-01T00:00:00Z","member":"m",`
		first, second := start+`"parameters":{},"reason":"unbound"}`+"\n", start+`"parameters":{"a":"1"},"status":500,"reply":"<no>\n","reason":"r"}`+"\n"
		if saved, _ := os.ReadFile(file); out.String() != first+second || string(saved) != second {
			t.Errorf("wrote %s and saved %s", &out, saved)
		}
		if Reject(ctx, Rejection{File: filepath.Join(file, "below")}) == nil {
			t.Error("a row that cannot be recorded must be an error")
		}
	})
}
