package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fedquery/fedquery/rdf/syntax"
)

// local is a location on this machine. Its files are read in place.
type local struct{ root string }

func (l local) stat(context.Context) (entry, error) { return localEntry(l.root) }

func localEntry(path string) (entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return entry{}, withoutPath(err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return entry{}, errors.New("it is a pipe or a device, which cannot be read more than once; save the data in a file")
	}
	return entry{isDirectory: info.IsDir(), version: fmt.Sprintf("%d %d", info.Size(), info.ModTime().UnixNano())}, nil
}

func (l local) entries(_ context.Context, directory string) (entries []entry, err error) {
	listed, err := os.ReadDir(filepath.Join(l.root, directory))
	for _, item := range listed {
		if item.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			continue
		}
		e, _ := localEntry(filepath.Join(l.root, directory, item.Name())) // a broken link fails if it is read
		e.name, e.link = item.Name(), item.Type()&fs.ModeSymlink != 0
		entries = append(entries, e)
	}
	return entries, withoutPath(err)
}

// place points a file at its bytes. Links are resolved, so that a file with two names is read once.
func (l local) place(f *File) {
	path := filepath.Join(l.root, f.relative)
	f.Address, f.content.path = syntax.FileURL(path), path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		f.content.path = target
	}
}

func (local) version(_ context.Context, f *File) (string, error) { return f.listedVersion, nil }

func (local) close() {}

// withoutPath drops the path from an error, which is named by whoever reports it.
func withoutPath(err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.Err
	}
	return err
}
