//go:build interop

package sources_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fedquery/fedquery/testbed/install"
)

var update = flag.Bool("update", false, "write the digests of what PyArrow reads")

func peer(t *testing.T, arguments ...string) []byte {
	t.Helper()
	packages, err := install.PyPI(t.Context(), "pyarrow==27.0.0", "duckdb==2.0.1")
	must(t, err)
	command := exec.CommandContext(t.Context(), "python3", append([]string{"testdata/parquet_peer.py"}, arguments...)...)
	command.Env, command.Stderr = append(os.Environ(), "PYTHONPATH="+packages), os.Stderr
	output, err := command.Output()
	must(t, err)
	return output
}

func TestParquetBesidePyArrow(t *testing.T) {
	folder, recorded := t.TempDir(), recordedFiles(t)
	peer(t, "variants", folder)
	variants, err := filepath.Glob(folder + "/*")
	must(t, err)
	files := slices.Concat(recorded, variants)
	answers := json.NewDecoder(bytes.NewReader(peer(t, append([]string{"read"}, files...)...)))
	var digests []byte
	for i, file := range files {
		var want table
		must(t, answers.Decode(&want))
		if i < len(recorded) {
			digests = fmt.Appendf(digests, "%s %s\n", want.digest(), filepath.Base(file))
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			got, err := readTable(contentOf(t, file))
			must(t, err)
			if len(got) != len(want) {
				t.Errorf("got %d columns, want %d", len(got), len(want))
			}
			for name, rows := range want {
				if len(got[name]) != len(rows) {
					t.Fatalf("%s: got %d rows, want %d", name, len(got[name]), len(rows))
				}
				for r, values := range rows {
					if !slices.Equal(got[name][r], values) {
						t.Fatalf("%s in row %d: got %q, want %q", name, r+1, got[name][r], values)
					}
				}
			}
		})
	}
	if *update {
		must(t, os.WriteFile(digestsFile, digests, 0o644))
	}
}
