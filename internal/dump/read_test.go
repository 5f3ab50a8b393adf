package dump_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"github.com/fedquery/fedquery/internal/dump"
	"github.com/fedquery/fedquery/rdf"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// counting gives so many triples, and then the error.
func counting(name string, count int, err error) dump.File {
	return dump.File{Read: func(emit func(rdf.Quad) error) error {
		for i := range count {
			triple := rdf.Triple{Subject: rdf.IRI(fmt.Sprint(name, i)), Predicate: rdf.IRI("p"), Object: rdf.IRI(name)}
			if err := emit(rdf.Quad{Triple: triple}); err != nil {
				return err
			}
		}
		return err
	}}
}

func stop(_ int, err error) error { return err }

func TestFilesGiveAllTheirTriplesInTheSameOrderEachTime(t *testing.T) {
	files := []dump.File{counting("a", 5000, nil), counting("b", 0, nil), counting("c", 2048, nil), counting("d", 7000, nil)}
	var first []rdf.Triple
	for range 3 {
		dataset, err := dump.Read(t.Context(), files, stop)
		if err != nil {
			t.Fatal(err)
		}
		got := slices.Collect(dataset.Default.Match(rdf.Triple{}))
		if len(got) != 14_048 || first != nil && !slices.Equal(got, first) {
			t.Fatalf("got %d triples, or another order", len(got))
		}
		first = got
	}
}

func TestAFailureLeavesNoDataset(t *testing.T) {
	fault := errors.New("fault")
	files := []dump.File{counting("a", 3000, fault), counting("b", 20_000, nil), counting("c", 1, fault)}
	if dataset, err := dump.Read(t.Context(), files, stop); dataset != nil || !errors.Is(err, fault) {
		t.Errorf("got %v, %v", dataset, err)
	}
	var failed []int
	dataset, err := dump.Read(t.Context(), files, func(number int, _ error) error {
		failed = append(failed, number)
		return nil
	})
	if slices.Sort(failed); dataset != nil || err != nil || !slices.Equal(failed, []int{0, 2}) {
		t.Errorf("got %v, %v, and the failures %v", dataset, err, failed)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if dataset, err := dump.Read(ctx, files[1:2], stop); dataset != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", dataset, err)
	}
}

func TestAFileMayBeReplacedWhileItIsReadButNotOverwritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.nt")
	overwrite := func() error { return os.WriteFile(path, []byte("longer"), 0o600) }
	replace := func() error { return errors.Join(os.WriteFile(path+".new", nil, 0o600), os.Rename(path+".new", path)) }
	for _, test := range []struct {
		meanwhile func() error
		want      error
	}{
		{overwrite, dump.ErrChanged},
		{func() error { return errors.Join(overwrite(), errors.New("half a line")) }, dump.ErrChanged},
		{replace, nil},
	} {
		if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		files := []dump.File{{Path: path, Read: func(func(rdf.Quad) error) error { return test.meanwhile() }}}
		before := dump.Stamps(files)
		if _, err := dump.Read(t.Context(), files, stop); !errors.Is(err, test.want) || dump.Unchanged(before, dump.Stamps(files)) {
			t.Errorf("got %v, want %v and a new stamp", err, test.want)
		}
	}
}
