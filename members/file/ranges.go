package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

const (
	// tailSize is asked for first. It holds most footers, and small files whole.
	tailSize = 64 << 10
	// rangeStep is asked for at a time if a file is read from start to end after all.
	rangeStep = 8 << 20
)

func (m *Member) readsParquet() bool {
	return m.mapping != nil && slices.Contains(m.mapping.MediaTypes(), sources.ParquetMediaType)
}

// wantsRanges reports whether a query is likely to need only parts of a file.
func (m *Member) wantsRanges(f *File) bool {
	if strings.EqualFold(path.Ext(f.Name), ".parquet") {
		return true
	}
	return m.readsParquet() && len(m.mapping.MediaTypes()) == 1 && sources.CompressionOf(f.Name) == ""
}

// ranges reads a file on an HTTP server in parts, for one visit. It is safe for concurrent use.
type ranges struct {
	server web
	// ctx is that of the download, for whoever opens the file without one.
	ctx context.Context
	// probed is the file's end, if that has been read to learn whether the server gives ranges.
	probed []byte

	mu sync.Mutex
	// seen is what the first reply said, and every other must.
	seen *edition
}

// edition tells one state of a file from another.
type edition struct {
	size      int64
	validator string
}

// ask makes a request one for the bytes from start to end or, if start is negative, for the last ones.
func ask(request access.Request, start, end int64) access.Request {
	span := fmt.Sprint(start)
	if start >= 0 {
		span += fmt.Sprintf("-%d", end-1)
	}
	request.Header.Set("Range", "bytes="+span)
	// A range of the compressed form would be of no use.
	request.Header.Set("Accept-Encoding", "identity")
	request.Await = end - start + 1
	return request
}

// rangeOf returns which bytes of which edition a reply has. It is not ok if it is no plain range.
func rangeOf(response *access.Response) (start, end int64, e edition, ok bool) {
	_, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &start, &end, &e.size)
	e.validator = cmp.Or(response.Header.Get("ETag"), response.Header.Get("Last-Modified"))
	isPlain := cmp.Or(response.Header.Get("Content-Encoding"), "identity") == "identity"
	ok = err == nil && isPlain && response.Status == http.StatusPartialContent && 0 <= start && start <= end
	return start, end + 1, e, ok
}

// probe takes the reply to a request for the tail, and reports whether the rest can be read by ranges too.
func (r *ranges) probe(response *access.Response) (usable bool, err error) {
	start, _, e, ok := rangeOf(response)
	// Without a validator, parts of two editions of one size could not be told apart.
	if !ok || start != max(e.size-tailSize, 0) || start > 0 && access.Validator(response.Header) == "" {
		return false, nil
	}
	r.probed, _, err = r.tailOf(response)
	return true, err
}

func (r *ranges) tailOf(response *access.Response) (tail []byte, size int64, err error) {
	_, _, e, _ := rangeOf(response)
	tail = make([]byte, min(max(e.size, 0), tailSize))
	return tail, e.size, r.take(response, tail, e.size-int64(len(tail)))
}

// take checks that a reply has the bytes that were asked for, and reads them.
func (r *ranges) take(response *access.Response, into []byte, offset int64) error {
	start, end, e, ok := rangeOf(response)
	r.mu.Lock()
	if r.seen == nil && ok {
		r.seen = &e
	}
	changed := ok && *r.seen != e
	r.mu.Unlock()
	if changed {
		return errChanged
	}
	if !ok || start != offset || end-start != int64(len(into)) {
		return fmt.Errorf("the server replied to a request for a range with status %d and the Content-Range %.80q",
			response.Status, response.Header.Get("Content-Range"))
	}
	if n, err := io.ReadFull(response.Body, into); err != nil {
		return fmt.Errorf("the server sent %d of the %d bytes of a range: %s", n, len(into), err.Error())
	}
	return nil
}

func (r *ranges) request(ctx context.Context, start, end int64) (*access.Response, error) {
	response, err := r.server.do(ctx, ask(r.server.request(http.MethodGet), start, end))
	if statusOf(err) == http.StatusRequestedRangeNotSatisfiable {
		return nil, errChanged
	}
	return response, err
}

// statusOf returns the status with which a server refused, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*access.StatusError](err); ok {
		return refusal.Status
	}
	return 0
}

// open holds the tail only while the file is open, since a bucket may have a great many files.
func (r *ranges) open(ctx context.Context) (*io.SectionReader, error) {
	if r.probed != nil {
		return io.NewSectionReader(rangeReader{r, ctx, r.probed, r.seen.size}, 0, r.seen.size), nil
	}
	response, err := r.request(ctx, -tailSize, 0)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	tail, size, err := r.tailOf(response)
	return io.NewSectionReader(rangeReader{r, ctx, tail, size}, 0, size), err
}

// rangeReader is asked only for bytes within the size.
type rangeReader struct {
	*ranges
	ctx  context.Context
	tail []byte
	size int64
}

func (r rangeReader) ReadAt(into []byte, offset int64) (int, error) {
	tailStart := r.size - int64(len(r.tail))
	before := into[:min(max(tailStart-offset, 0), int64(len(into)))]
	if len(before) > 0 {
		response, err := r.request(r.ctx, offset, offset+int64(len(before)))
		if err != nil {
			return 0, err
		}
		defer response.Body.Close()
		if err := r.take(response, before, offset); err != nil {
			return 0, err
		}
	}
	return len(before) + copy(into[len(before):], r.tail[max(offset-tailStart, 0):]), nil
}
