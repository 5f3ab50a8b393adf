package file

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/file/s3"
	"github.com/fedquery/fedquery/rdf/syntax"
)

const gzipMark = "\x1f\x8b"

// web is an HTTP location, which is always one file.
type web struct {
	*Member
	place location
	// bucket, unless nil, has the file under key.
	bucket *s3.Bucket
	key    string
}

func (w web) do(ctx context.Context, request access.Request) (*access.Response, error) {
	if w.bucket != nil {
		return w.bucket.Do(ctx, w.key, nil, request)
	}
	return w.client.Do(ctx, request)
}

func (m *Member) accept() string {
	if m.mapping == nil {
		return cmp.Or(m.settings.MediaType, syntax.Accept) + ", */*;q=0.1"
	}
	return strings.Join(append(m.mapping.MediaTypes(), "*/*;q=0.1"), ", ")
}

func (web) stat(context.Context) (entry, error) { return entry{}, nil }

func (web) entries(context.Context, string) ([]entry, error) { return nil, errors.ErrUnsupported }

func (web) close() {}

func (w web) request(method string) access.Request {
	// The store keeps files, which may be far larger than the replies that the client shares and caches.
	return access.Request{Method: method, URL: w.place.String(), Header: http.Header{"Accept": {w.accept()}}, Unrepeatable: true}
}

func (w web) version(ctx context.Context, _ *File) (string, error) {
	response, err := w.client.Do(ctx, w.request(http.MethodHead))
	if err != nil {
		return "", err
	}
	return condition(response.Header), response.Body.Close()
}

// get returns the whole file, or no reply if its ranges are wanted and can be had.
func (w web) get(ctx context.Context, f *File, known label) (*access.Response, error) {
	request := w.request(http.MethodGet)
	if name, value, ok := strings.Cut(known.Validator, ": "); ok {
		request.Header.Set(name, value)
	}
	parts := f.ranges
	if f.ranges = nil; parts == nil {
		return w.do(ctx, request)
	}
	response, err := w.do(ctx, ask(request, -tailSize, 0))
	switch statusOf(err) {
	case http.StatusBadRequest, http.StatusRequestedRangeNotSatisfiable, http.StatusNotImplemented:
		return w.get(ctx, f, known)
	}
	if err != nil || response.Status != http.StatusPartialContent {
		return response, err
	}
	usable, err := parts.probe(response)
	response.Body.Close()
	if !usable {
		return w.get(ctx, f, known)
	}
	f.ranges, parts.server = parts, w
	return nil, err
}

func (w web) download(ctx context.Context, f *File, known label, to *draft) (unchanged bool, err error) {
	response, err := w.get(ctx, f, known)
	if response == nil {
		return false, err
	}
	defer response.Body.Close()
	if response.Status == http.StatusNotModified && known.Validator != "" {
		to.label.Next = w.nextOfUnchanged(ctx, response, known)
		return true, nil
	}
	if response.Status == http.StatusAccepted {
		return false, errors.New("the server replied 202 Accepted, and not with the whole file; try again later")
	}
	l := label{Validator: condition(response.Header), Name: access.FileName(response.Header, w.place.Path), MediaType: response.Header.Get("Content-Type")}
	l.Next = new(nextOf(response))
	if w.bucket != nil {
		l.Name = f.Name
	}
	// Some servers call a .gz file's own compression its encoding, which the client has then undone.
	// Others compress it a second time.
	body := bufio.NewReader(response.Body)
	start, err := body.Peek(len(gzipMark))
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	if strings.Contains(response.Header.Get("Content-Encoding"), "gzip") && string(start) != gzipMark {
		l.Name = strings.TrimSuffix(l.Name, ".gz")
	}
	_, err = to.fill(l, body)
	return false, err
}

// nextOfUnchanged returns what has become known of the next page of a kept download, or nil. A list that grows can
// gain a page while its first stays the same.
func (w web) nextOfUnchanged(ctx context.Context, response *access.Response, known label) *string {
	if response.Header.Get("Link") != "" {
		return new(nextOf(response))
	}
	if known.Next != nil {
		return nil
	}
	request := w.request(http.MethodHead)
	request.NoRetry = true
	response.Body.Close() // It may hold the member's only slot.
	head, err := w.client.Do(ctx, request)
	if err != nil {
		return nil // not every server takes HEAD
	}
	defer head.Body.Close()
	return new(nextOf(head))
}

// condition returns the header line that asks whether a reply has changed, or "".
func condition(header http.Header) string {
	if strings.Contains(strings.ToLower(header.Get("Cache-Control")), "no-store") {
		return ""
	}
	if tag := header.Get("ETag"); tag != "" {
		return "If-None-Match: " + tag
	}
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	now, dateErr := http.ParseTime(header.Get("Date"))
	// A file may change again within the second in which it was sent.
	if err != nil || dateErr != nil || now.Sub(modified) < 2*time.Second {
		return ""
	}
	return "If-Modified-Since: " + header.Get("Last-Modified")
}
