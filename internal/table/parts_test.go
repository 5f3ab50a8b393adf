package table

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/limits"
)

// transcript reads a text whole or in parts, and lists its rows, warnings and first fault.
func transcript(text string, dialect Dialect, inParts bool) string {
	var rows, warnings strings.Builder
	reader, err := CSV(strings.NewReader(text), Options{Dialect: dialect, Warn: func(message string) {
		fmt.Fprintln(&warnings, message)
	}})
	if err != nil {
		return err.Error()
	}
	read := func(r *Reader) error {
		for {
			row, err := r.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			fmt.Fprintf(&rows, "%d %q\n", row.Line, row.Cells)
		}
	}
	if reader.Peek(2, 1<<10); inParts {
		err = reader.Split(read)
	} else {
		err = read(reader)
	}
	return fmt.Sprint(&rows, &warnings, err)
}

func TestPartsHaveTheRowsOfTheWhole(t *testing.T) {
	defer func(usual int) { limits.PartBytes = usual }(limits.PartBytes)
	dialects := []Dialect{{Delimiter: ','}, {Delimiter: '\t'}, {Delimiter: ',', Backslash: true},
		{Delimiter: ';', Comment: "#"}, {Delimiter: ',', Quote: None}, {Delimiter: '¦', Quote: '\''}}
	clean := []string{"1", "", "a longer cell of text", `"q"`, "\"two\nlines\"", `"a ""b"""`, "é", "'x\ny'", `a\` + "\n", "Total"}
	whole := 0
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		dialect := dialects[random.IntN(len(dialects))]
		limits.PartBytes = 1 + random.IntN(60)
		cells := append([]string{"x"}, clean[random.IntN(len(clean))], clean[random.IntN(len(clean))])
		cell := func() string {
			if random.IntN(60) == 0 {
				return []string{`a"b`, `"open`, "\xff", "\n", `# "`}[random.IntN(5)]
			}
			return cells[random.IntN(len(cells))]
		}
		text := "a" + string(dialect.Delimiter) + "b\n"
		for range random.IntN(20) {
			text += cell() + string(dialect.Delimiter) + cell() + []string{"\n", "\n", "\r\n", "\n\n"}[random.IntN(4)]
		}
		text = text[:len(text)-random.IntN(2)]
		want := transcript(text, dialect, false)
		if got := transcript(text, dialect, true); got != want {
			t.Fatalf("seed %d: %q in parts of %d gives\n%s\nwant\n%s", seed, text, limits.PartBytes, got, want)
		}
		if strings.HasSuffix(want, "<nil>") {
			whole++
		}
	}
	if whole < 500 {
		t.Errorf("only %d texts have no fault", whole)
	}
}
