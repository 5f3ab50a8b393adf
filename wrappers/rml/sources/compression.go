package sources

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/ulikunitz/xz"

	"github.com/fedquery/fedquery/internal/limits"
)

// Compressions are the local names of the values of rml:compression, in lower case.
var Compressions = []string{"none", "gzip", "zip", "targz", "targzip", "tarxz"}

// CompressionOf returns the compression that a file's name tells, or "".
func CompressionOf(name string) string {
	_, compression := Unpacked(name)
	return compression
}

// Unpacked splits a name such as "cities.csv.gz" into that of the file inside, and its compression.
func Unpacked(name string) (inside, compression string) {
	for _, kind := range [...][2]string{
		{".tar.gz", "targz"}, {".tgz", "targz"}, {".tar.xz", "tarxz"}, {".gz", "gzip"}, {".bz2", "bzip2"}, {".xz", "xz"}, {".zip", "zip"},
	} {
		if end := len(name) - len(kind[0]); end >= 0 && strings.EqualFold(name[end:], kind[0]) {
			return name[:end], kind[1]
		}
	}
	return name, ""
}

// Unpack returns the one file that input holds.
func Unpack(input io.Reader, compression string) (io.Reader, error) {
	return limits.Unpack(input, func(packed io.Reader) (io.Reader, error) { return unpack(packed, compression) })
}

func unpack(input io.Reader, compression string) (io.Reader, error) {
	var err error
	switch compression {
	case "gzip", "targz", "targzip":
		input, err = gzip.NewReader(input)
	case "bzip2":
		input = bzip2.NewReader(input)
	case "xz", "tarxz":
		input, err = xz.NewReader(bufio.NewReader(&wholeXZ{input: input}))
	case "zip":
		input, err = unzip(input)
	}
	if err == nil && strings.HasPrefix(compression, "tar") {
		file := &tarFile{archive: tar.NewReader(input)}
		if file.name, err = file.nextName(); errors.Is(err, io.EOF) {
			err = errEmptyArchive
		}
		input = file
	}
	if err != nil {
		return nil, fmt.Errorf("cannot unpack it as %s: %w", compression, err)
	}
	return input, nil
}

// wholeXZ fails at the end of a file that lacks its footer. The decoder takes a cut at the start of a block for the end.
type wholeXZ struct {
	input io.Reader
	// last holds the last two bytes that were not padding.
	last [2]byte
}

func (w *wholeXZ) Read(into []byte) (int, error) {
	n, err := w.input.Read(into)
	data := bytes.TrimRight(into[:n], "\x00")
	for _, b := range data[max(len(data)-2, 0):] {
		w.last = [2]byte{w.last[1], b}
	}
	if errors.Is(err, io.EOF) && string(w.last[:]) != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

var errEmptyArchive = errors.New("the archive holds no file")

func severalFiles(first, second string) error {
	return fmt.Errorf("the archive holds both %q and %q, but a source is one file; unpack it first", first, second)
}

// isData leaves out what macOS adds to the archives that it makes.
func isData(name string) bool {
	return !strings.HasPrefix(path.Base(name), "._") && path.Base(name) != ".DS_Store"
}

func unzip(input io.Reader) (io.Reader, error) {
	content, err := limits.MappedFile.ReadAll(input, "the archive")
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	var only *zip.File
	for _, file := range archive.File {
		if !file.Mode().IsRegular() || !isData(file.Name) {
			continue
		}
		if only != nil {
			return nil, severalFiles(only.Name, file.Name)
		}
		only = file
	}
	if only == nil {
		return nil, errEmptyArchive
	}
	return only.Open()
}

// tarFile reads an archive's first file, and fails at its end if there is a second.
type tarFile struct {
	archive *tar.Reader
	name    string
	end     error
}

func (t *tarFile) Read(p []byte) (int, error) {
	if t.end != nil {
		return 0, t.end
	}
	n, err := t.archive.Read(p)
	if errors.Is(err, io.EOF) {
		var second string
		if second, t.end = t.nextName(); t.end == nil {
			t.end = severalFiles(t.name, second)
		}
		err = t.end
	}
	return n, err
}

func (t *tarFile) nextName() (string, error) {
	for {
		header, err := t.archive.Next()
		if err != nil {
			return "", err
		}
		if header.Typeflag == tar.TypeReg && isData(header.Name) {
			return header.Name, nil
		}
	}
}
