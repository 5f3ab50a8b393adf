package file

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
)

// storeFormat changes when a stored download can no longer be read as before. Others are downloaded again.
const storeFormat = 1

// store keeps downloads. Each is one file, so that it is replaced at once: a label on one line, and then the bytes.
type store struct {
	cacheDir string

	mu        sync.Mutex
	temporary string
}

// label is what is known of a download.
type label struct {
	Format int `json:"version"`
	// Validator is the origin's version of the file. Without one the download is not kept.
	Validator string `json:"validator"`
	// Name and MediaType are what an HTTP server calls it.
	Name      string `json:"name,omitempty"`
	MediaType string `json:"mediaType,omitempty"`
	// Next is the digest of the address that the Link header gives for a next page, or "". The address may hold a
	// secret. Next is nil if the header was not looked at, as in the first release.
	Next *string `json:"next,omitempty"`
}

func (s *store) directory() (path string, err error) {
	if s.cacheDir != "" {
		path = filepath.Join(s.cacheDir, "files")
		return path, os.MkdirAll(path, 0o700)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.temporary == "" {
		s.temporary, err = os.MkdirTemp("", "fedquery-files-")
	}
	return s.temporary, err
}

func (s *store) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return os.RemoveAll(s.temporary)
}

// fetch puts a remote file on the disk, unless it is there and has not changed.
func (m *Member) fetch(ctx context.Context, server remote, f *File) error {
	directory, err := m.store.directory()
	if err != nil {
		return diag.Errorf("cannot keep downloads: %v", err)
	}
	credentials, err := m.client.Credentials(ctx)
	if err != nil {
		return err
	}
	if m.auth.Scheme == federation.OAuth2 {
		credentials.Token = "" // it changes with every run
	}
	// A server may show each of its users another file.
	key := sha256.Sum256(fmt.Appendf(nil, "%q", []string{m.client.Member(), f.Address, m.accept(), credentials.Username, credentials.Token}))
	kept := content{path: filepath.Join(directory, fmt.Sprintf("%x", key)), labelled: true}
	known := kept.label()

	d := &draft{directory: directory, meter: journal.DownloadsOf(ctx)}
	unchanged, err := server.download(ctx, f, known, d)
	switch {
	case err != nil:
		d.discard()
		return err
	case f.ranges != nil:
		return nil
	case unchanged:
		d.discard()
		f.content, known.Next = kept, cmp.Or(d.label.Next, known.Next)
	default:
		if f.content, err = d.finish(kept); err != nil {
			return fmt.Errorf("cannot keep the download: %w", err)
		}
		known = d.label
	}
	f.MediaType, f.Name = known.MediaType, cmp.Or(known.Name, f.Name)
	if known.Next != nil {
		f.next = *known.Next
	}
	return nil
}

// draft is a download under way.
type draft struct {
	directory string
	meter     io.Writer
	label     label
	file      *os.File
}

// fill writes the file from its start, over any earlier attempt.
func (d *draft) fill(l label, source io.Reader) (size int64, err error) {
	d.discard()
	if d.file, err = os.CreateTemp(d.directory, "draft-"); err != nil {
		return 0, err
	}
	l.Format = storeFormat
	d.label = l
	if err := json.NewEncoder(d.file).Encode(l); err != nil {
		return 0, err
	}
	return io.Copy(io.MultiWriter(d.file, d.meter), source)
}

func (d *draft) discard() {
	if d.file != nil {
		_ = errors.Join(d.file.Close(), os.Remove(d.file.Name()))
		d.file = nil
	}
}

// finish puts the download in the place of the kept one, if it can be told later whether it has changed.
func (d *draft) finish(kept content) (content, error) {
	defer d.discard()
	if d.label.Validator == "" {
		_ = os.Remove(kept.path)
		scratch := content{path: d.file.Name(), labelled: true, scratch: true}
		err := d.file.Close()
		d.file = nil
		return scratch, err
	}
	// A file that a crash has cut short would pass for unchanged.
	if err := d.file.Sync(); err != nil {
		return content{}, err
	}
	if err := d.file.Close(); err != nil {
		return content{}, err
	}
	return kept, os.Rename(d.file.Name(), kept.path)
}

// content is a file on the disk. A scratch one serves a single visit.
type content struct {
	path              string
	labelled, scratch bool
}

// open returns the label's line, and the bytes after it.
func (c content) open() (line []byte, rest *io.SectionReader, file *os.File, err error) {
	if file, err = os.Open(c.path); err != nil {
		return nil, nil, nil, withoutPath(err)
	}
	info, err := file.Stat()
	if err == nil && c.labelled {
		line, err = bufio.NewReader(file).ReadBytes('\n')
	}
	if err != nil {
		return nil, nil, nil, errors.Join(withoutPath(err), file.Close())
	}
	return line, io.NewSectionReader(file, int64(len(line)), info.Size()-int64(len(line))), file, nil
}

// label returns the zero label for a download that is missing or of no use.
func (c content) label() (l label) {
	line, _, file, err := c.open()
	if err != nil {
		return label{}
	}
	defer file.Close()
	if json.Unmarshal(line, &l) != nil || l.Format != storeFormat {
		return label{}
	}
	return l
}

// forget removes a download that could not be read. It may have been damaged on the way, and its validator would
// keep it from ever being fetched again.
func (c content) forget() {
	if c.labelled {
		_ = os.Remove(c.path)
	}
}

func (c content) release() {
	if c.scratch {
		_ = os.Remove(c.path)
	}
}
