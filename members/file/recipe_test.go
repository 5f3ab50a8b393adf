package file_test

import (
	"os"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
)

func TestSpreadsheetRecipe(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile("../../" + path)
		must(t, err)
		return strings.ReplaceAll(string(text), "\r", "")
	}
	engine := openWith(t, fedquery.Options{Descriptions: []string{"../../examples/spreadsheet/federation.ttl"}})
	result, err := engine.Query(t.Context(), read("examples/spreadsheet/query.rq"))
	must(t, err)
	var answer strings.Builder
	must(t, result.Write(&answer, "csv"))
	if warnings := append(engine.Warnings(), result.Warnings()...); len(warnings) > 0 {
		t.Error(warnings)
	}
	_, members, _ := strings.Cut(read("examples/spreadsheet/federation.ttl"), "\n\n")
	for _, block := range []string{"```turtle\n" + members + "```", "```csv\n" + strings.ReplaceAll(answer.String(), "\r", "") + "```"} {
		if !strings.Contains(read("docs/files.md"), block) {
			t.Errorf("the manual lacks\n%s", block)
		}
	}
}
