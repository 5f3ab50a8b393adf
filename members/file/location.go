package file

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// location is a file or a directory. A local one has only a Path.
type location struct{ url.URL }

func parseLocation(text string) (location, error) {
	if text == "" {
		return location{}, errors.New("it has no location")
	}
	if !strings.Contains(text, "://") {
		absolute, err := filepath.Abs(text)
		return location{url.URL{Path: absolute}}, err
	}
	// As in Amazon's own tools, a key is written as it is, without percent-encoding.
	if scheme, rest, _ := strings.Cut(text, "://"); strings.EqualFold(scheme, "s3") {
		name, key, _ := strings.Cut(rest, "/")
		if !lexical.IsBucket(name) {
			return location{}, errors.New("an S3 location must be s3://bucket or s3://bucket/prefix")
		}
		return location{url.URL{Scheme: "s3", Host: name, Path: "/" + key}}, nil
	}
	address, err := url.Parse(text)
	if err != nil || address.User != nil || address.Hostname() == "" || !slices.Contains([]string{"http", "https", "ftp", "sftp"}, address.Scheme) {
		return location{}, errors.New("a location must be a path, or an HTTP(S), S3, FTP or SFTP address without credentials")
	}
	address.Fragment, address.RawFragment = "", ""
	return location{*address}, nil
}

// shown leaves out the query, which may hold a signature.
func (l location) shown() string {
	if l.Scheme == "" {
		return l.Path
	}
	return l.Scheme + "://" + l.Host + l.Path
}

func (l location) hostPort(usual string) string {
	return net.JoinHostPort(l.Hostname(), cmp.Or(l.Port(), usual))
}

// fileAt returns the file at a path in the location, or the location itself for "".
func (l location) fileAt(relative string) *File {
	f := &File{Name: path.Base(filepath.ToSlash(l.Path)), relative: relative}
	if relative != "" {
		f.Name, l.Path, l.RawPath = strings.TrimPrefix(path.Join(f.Name, relative), "/"), strings.TrimSuffix(l.Path, "/")+"/"+relative, ""
	}
	f.Address, f.shown = l.String(), l.shown()
	return f
}

// File is one of a member's files.
type File struct {
	// Name is its own name or, in a directory, the directory's name and then its path there.
	Name string
	// Address is its URL, and the base of its relative IRIs.
	Address string
	// MediaType is what an HTTP server calls it.
	MediaType string
	// Partial is set if it is a page, and the member lacks the next.
	Partial bool

	// relative is its path in its location, and shown names it in messages.
	relative, shown string
	origin          origin
	// listedVersion is set by an origin whose listing tells it.
	listedVersion string
	// next is the digest of the address that its Link header gives for a next page, or "".
	next string
	// content is where it is on the disk, and failed is set once it has been left out.
	content content
	failed  bool
	// ranges, unless nil, takes the place of content.
	ranges *ranges
}

// Open returns the file's bytes, as they came. They are also a [sources.Ranged], and have the file's Path.
func (f *File) Open() (io.ReadCloser, error) {
	if f.ranges != nil {
		return f.open(f.ranges.ctx)
	}
	return f.open(context.Background())
}

// open is Open for a reading whose requests end with ctx.
func (f *File) open(ctx context.Context) (io.ReadCloser, error) {
	if f.ranges != nil {
		section, err := f.ranges.open(ctx)
		if err != nil {
			return nil, err
		}
		return &opened{Ranged: section, Closer: io.NopCloser(nil), path: f.shown, step: rangeStep}, nil
	}
	_, section, file, err := f.content.open()
	if err != nil {
		return nil, err
	}
	return &opened{Ranged: section, Closer: file, path: f.shown, step: 64 << 10}, nil
}

type opened struct {
	sources.Ranged
	io.Closer
	path string
	// inOrder is made by the first Read, with a buffer of step bytes.
	inOrder *bufio.Reader
	step    int
}

func (o *opened) Read(into []byte) (int, error) {
	if o.inOrder == nil {
		o.inOrder = bufio.NewReaderSize(io.NewSectionReader(o.Ranged, 0, o.Size()), o.step)
	}
	return o.inOrder.Read(into)
}

func (o *opened) Path() string { return o.path }

func intact(files []*File) []*File {
	return slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return f.failed })
}

// origin reaches one location. It is used by one goroutine at a time.
type origin interface {
	// stat returns the entry of the location itself, and entries those of a directory in it.
	stat(ctx context.Context) (entry, error)
	entries(ctx context.Context, directory string) ([]entry, error)
	// version returns a text that changes with the file, or "" if there is none to rely on.
	version(ctx context.Context, f *File) (string, error)
	close()
}

// remote is an origin whose files must be downloaded.
type remote interface {
	origin
	// download writes the file to the draft, or reports that it is still as the known label says.
	download(ctx context.Context, f *File, known label, to *draft) (unchanged bool, err error)
}

type entry struct {
	name, version     string
	isDirectory, link bool
}

// coarseVersion is the version of a file whose time is kept in seconds. A fresh file has none: it may change again
// within the same second.
func coarseVersion(size int64, modified time.Time) string {
	if modified.Unix() <= 0 || time.Since(modified) < 2*time.Second {
		return ""
	}
	return fmt.Sprintf("%d %d", size, modified.Unix())
}
