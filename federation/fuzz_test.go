package federation_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
)

// FuzzLoad holds that a description, with its mappings, is loaded or refused as bad input.
func FuzzLoad(f *testing.F) {
	examples, _ := filepath.Glob("../examples/*/*.ttl")
	if len(examples) == 0 {
		f.Fatal("the examples have moved")
	}
	for _, path := range examples {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	path := filepath.Join(f.TempDir(), "federation.ttl")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := federation.Load(path)
		if _, ok := errors.AsType[*diag.Error](err); err != nil && !ok {
			t.Errorf("got %#v", err)
		}
	})
}
