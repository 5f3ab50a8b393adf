package main

import (
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/fedquery/fedquery/internal/diag"
)

// errClosedPipe says that the reader of the output has left, as "head" does. A broken connection to a member is not that.
var errClosedPipe = errors.New("the output was closed")

// stream is an output that is written in place and may be a pipe or a terminal.
type stream struct{ file io.Writer }

func (s stream) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		err = errClosedPipe
	}
	return n, err
}

func addOutputFlag(flags *pflag.FlagSet, path *string) {
	flags.StringVarP(path, "output-file", "o", "", "write to `FILE`, which is replaced only if the run succeeds")
}

// writeOutput gives write the target of -o, which is standard output for "" and "-". A file is replaced only if write
// succeeds; if it returns ErrPartial, its output goes to path + ".partial". Devices and pipes are written in place.
func writeOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(streamOf(os.Stdout))
	}
	path = withExecID(path)
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return replaceFile(path, nil, write)
	}
	if err != nil {
		return fileFault("write", path, err)
	}
	if standard := standardFile(old); standard != nil {
		return write(streamOf(standard))
	}
	// Opening finds a directory or a write-protected file before any work is done.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return fileFault("write", path, err)
	}
	if !old.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/") {
		return errors.Join(write(streamOf(file)), file.Close())
	}
	_ = file.Close()
	return replaceFile(path, old, write)
}

func streamOf(file *os.File) io.Writer {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file
	}
	if term.IsTerminal(int(file.Fd())) {
		return stream{&terminal{screen: file}}
	}
	return stream{file}
}

func isTerminal(w io.Writer) bool {
	s, _ := w.(stream)
	_, ok := s.file.(*terminal)
	return ok
}

// standardFile returns standard output or standard error if that is the given file.
func standardFile(target fs.FileInfo) *os.File {
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := file.Stat(); err == nil && os.SameFile(info, target) {
			return file
		}
	}
	return nil
}

func replaceFile(path string, old fs.FileInfo, write func(io.Writer) error) error {
	target, mode := path, fs.FileMode(0o666)
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	if old != nil {
		mode = old.Mode().Perm()
	}
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(target), ".fedquery-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fileFault("write", path, err)
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if old != nil {
		// The umask may have narrowed the mode. A file system that has no modes refuses, which does no harm.
		_ = draft.Chmod(mode)
	}
	outcome := write(draft)
	if outcome != nil {
		if exitCode(outcome) != exitPartial {
			return outcome
		}
		target = path + ".partial"
		outcome = fmt.Errorf("%w; it is in %s", outcome, target)
	}
	if err := draft.Close(); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), target); err != nil {
		return err
	}
	return outcome
}

// packed is write with gzip if the path ends in ".gz".
func packed(path string, write func(io.Writer) error) func(io.Writer) error {
	if isGzip(path) {
		return gzipped(write)
	}
	return write
}

func isGzip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

// gzipped is write with gzip. After a failure the archive is left unfinished.
func gzipped(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		archive := gzip.NewWriter(w)
		outcome := write(archive)
		if outcome == nil || exitCode(outcome) == exitPartial {
			if err := archive.Close(); err != nil {
				return err
			}
		}
		return outcome
	}
}

// spareInputs refuses outputs that would overwrite a file that the run reads.
func spareInputs(inputs []string, outputs ...string) error {
	for _, output := range outputs {
		target, err := os.Stat(output)
		if err != nil || !target.Mode().IsRegular() {
			continue
		}
		for _, input := range inputs {
			if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
				return diag.At(diag.Position{File: output}, "this run reads the file, and will not overwrite it; write to another")
			}
		}
	}
	return nil
}

// sideFiles are the reports of a run, such as its plan. Unlike its answer they are kept if it fails.
type sideFiles map[string]*os.File

// create returns one file for all reports that name the same path.
func (s sideFiles) create(path string) (io.Writer, error) {
	path = withExecID(path)
	if info, err := os.Stat(path); err == nil && standardFile(info) != nil {
		return standardFile(info), nil
	}
	path = filepath.Clean(path)
	if s[path] == nil {
		file, err := os.Create(path)
		if err != nil {
			return nil, fileFault("write", path, err)
		}
		s[path] = file
	}
	return s[path], nil
}

func (s sideFiles) close() {
	for _, file := range s {
		if err := file.Close(); err != nil {
			warn(err.Error())
		}
	}
}

func fileFault(verb, path string, err error) error {
	if detailed, ok := errors.AsType[*fs.PathError](err); ok {
		err = detailed.Err
	}
	return diag.At(diag.Position{File: path}, "cannot %s the file: %v", verb, err)
}
