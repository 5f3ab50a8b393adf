package fedquery_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
)

func TestTheViewOfATableFollowsItsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orders.csv")
	save := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	save("id,code\n1,5\n")
	engine, err := fedquery.Open(fedquery.Options{Data: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	for _, step := range [][2]string{
		{"id,code\n1,5\n", "?code\n5\n"},
		{"id,code\n1,5\n2,A1\n", "?code\n\"5\"\n\"A1\"\n"},
		{"id,code\n1\n", "cannot be read"},
		{"id,code\n1,2.5\n", "?code\n2.5\n"},
	} {
		save(step[0])
		var out strings.Builder
		result, err := engine.Query(t.Context(), "SELECT ?code { [] :code ?code } ORDER BY ?code")
		if err == nil {
			err = result.Write(&out, "tsv")
		}
		if out.String() != step[1] && (err == nil || !strings.Contains(err.Error(), step[1])) {
			t.Errorf("%q gives %q and %v, not %q", step[0], out.String(), err, step[1])
		}
	}
}
