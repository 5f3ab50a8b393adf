package main

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestQueriesAsWindowsSavesThem(t *testing.T) {
	const query = "ASK { ?s ?p 'Zürich' }\r\n"
	for _, saved := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		path := filepath.Join(t.TempDir(), "query.rq")
		content, _ := saved.NewEncoder().Bytes([]byte(query))
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readText(t.Context(), path); got != query {
			t.Errorf("%v: got %q, %v", saved, got, err)
		}
	}
}
