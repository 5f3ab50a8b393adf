package server

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/internal/spool"
)

const (
	partialHeader = "Fedquery-Partial"
	warningHeader = "Fedquery-Warning"

	// The start of an answer is held back this long and up to this size. Most answers end before that, and so go out
	// in one piece with a length, or fail with a status.
	holdTime  = 20 * time.Millisecond
	holdBytes = 64 << 10
	// A shorter answer fits in one packet as it is.
	leastToCompress = 1400
	// Proxies refuse a response whose headers are larger than a few thousand bytes.
	maxWarnings, maxWarningLength = 5, 400
)

var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	return compressor
}}

// answer runs a query and sends its answer.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, result *fedquery.Result, chosen offer) {
	out := &response{w: w, r: r, result: result, offer: chosen, allowPartial: s.options.AllowPartial}
	if !r.ProtoAtLeast(1, 1) {
		out.sendWhole()
		return
	}
	out.end(out.run(out))
}

// response carries an answer to the client. It holds the start back, and streams the rest.
type response struct {
	w            http.ResponseWriter
	r            *http.Request
	result       *fedquery.Result
	offer        offer
	allowPartial bool

	// mu is shared with the timer that ends the holding back.
	mu    sync.Mutex
	timer *time.Timer
	held  bytes.Buffer
	// body is nil until the status has been sent.
	body       io.Writer
	compressor *gzip.Writer
	ended      bool
	// broken is the failure of the timer's write.
	broken error
}

// run writes the answer to w. It returns nil for a partial answer that may be delivered.
func (o *response) run(w io.Writer) error {
	err := panics.Call(func() error { return o.result.Write(w, o.offer.format) })
	switch {
	case !errors.Is(err, fedquery.ErrPartial):
		return err
	case o.allowPartial:
		return nil
	}
	return notWhole(o.result)
}

func (o *response) Write(data []byte) (int, error) {
	// The document of a partial answer would be closed like a whole one.
	if !o.allowPartial && o.result.Partial() {
		return 0, fedquery.ErrPartial
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.broken != nil {
		return 0, o.broken
	}
	if o.body == nil && o.held.Len()+len(data) <= holdBytes {
		if o.timer == nil {
			o.timer = time.AfterFunc(holdTime, o.release)
		}
		return o.held.Write(data)
	}
	return len(data), o.stream(data)
}

func (o *response) release() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.body == nil && !o.ended {
		o.broken = panics.Call(func() error { return o.stream(nil) })
	}
}

// stream delivers data at once, after the status and what was held back.
func (o *response) stream(data []byte) error {
	if o.body == nil {
		if o.allowPartial {
			o.w.Header().Set("Trailer", partialHeader+", "+warningHeader)
		}
		o.begin(acceptsGzip(o.r))
		data = append(o.held.Bytes(), data...)
	}
	_, err := o.body.Write(data)
	if err == nil && o.compressor != nil {
		err = o.compressor.Flush()
	}
	if err == nil {
		err = http.NewResponseController(o.w).Flush()
	}
	if err != nil && !errors.Is(err, http.ErrNotSupported) {
		return errClientLeft
	}
	return nil
}

// begin sends the status and the headers.
func (o *response) begin(compress bool) {
	header := o.w.Header()
	header.Set("Content-Type", o.offer.contentType())
	header.Set("X-Content-Type-Options", "nosniff")
	if o.offer.isFile() {
		header.Set("Content-Disposition", "attachment; filename=results."+o.offer.format)
	}
	o.noteWarnings("")
	o.body = o.w
	if compress {
		header.Set("Content-Encoding", "gzip")
		o.compressor = compressors.Get().(*gzip.Writer)
		o.compressor.Reset(o.w)
		o.body = o.compressor
	}
	o.w.WriteHeader(http.StatusOK)
}

// noteWarnings sets the headers, or with [http.TrailerPrefix] the trailers, that say what is known to be amiss.
func (o *response) noteWarnings(prefix string) {
	header := o.w.Header()
	header.Del(partialHeader)
	header.Del(warningHeader)
	if o.result.Partial() {
		header[prefix+partialHeader] = []string{"true"}
	}
	warnings := o.result.Warnings()
	if more := len(warnings) - maxWarnings; more > 0 {
		warnings = append(warnings[:maxWarnings], "and "+strconv.Itoa(more)+" more")
	}
	for _, warning := range warnings {
		header[prefix+warningHeader] = append(header[prefix+warningHeader], quoted(warning))
	}
}

// quoted returns text as a short quoted string of printable ASCII.
func quoted(text string) string {
	text = strconv.QuoteToASCII(text)
	if len(text) > maxWarningLength {
		return strings.TrimRight(text[:maxWarningLength], `\`) + `..."`
	}
	return text
}

func (o *response) end(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended, err = true, cmp.Or(err, o.broken)
	if o.timer != nil {
		o.timer.Stop()
	}
	switch {
	case err != nil && o.body == nil:
		fail(o.w, o.r, err)
	case err != nil:
		o.abort(causeOf(o.r.Context(), err))
	case o.body == nil:
		compress := o.held.Len() >= leastToCompress && acceptsGzip(o.r)
		if !compress {
			o.w.Header().Set("Content-Length", strconv.Itoa(o.held.Len()))
		}
		o.begin(compress)
		_, _ = o.held.WriteTo(o.body)
	default:
		o.noteWarnings(http.TrailerPrefix)
	}
	if o.compressor != nil {
		_ = o.compressor.Close()
		o.compressor.Reset(nil)
		compressors.Put(o.compressor)
	}
}

// abort breaks off a response that has begun. For whoever keeps the bytes and misses the broken connection, it first
// names the cause after a quotation mark that is never closed, which no format allows.
func (o *response) abort(cause error) {
	v := visitOf(o.r)
	v.failure, v.aborted = cause, !errors.Is(cause, errClientLeft)
	if !v.aborted {
		v.status = statusClientLeft
	}
	plain := strings.NewReplacer(`\"`, "'", `"`, "").Replace(strconv.Quote(cause.Error()))
	_ = o.stream([]byte("\n\"fedquery: the answer is incomplete: " + plain + "\n"))
	panic(http.ErrAbortHandler)
}

// sendWhole serves HTTP/1.0, which some proxies speak. There a broken connection looks like the end of the answer, so
// nothing is sent until all is known.
func (o *response) sendWhole() {
	whole := spool.NewPipe()
	defer whole.Close()
	counted := &countingWriter{Writer: whole}
	if err := o.run(counted); err != nil {
		fail(o.w, o.r, err)
		return
	}
	whole.Finish(nil)
	o.w.Header().Set("Content-Length", strconv.FormatInt(counted.bytes, 10))
	o.begin(false)
	// After a failure the length tells the client.
	_, _ = io.Copy(o.body, whole)
}

type countingWriter struct {
	io.Writer
	bytes int64
}

func (c *countingWriter) Write(data []byte) (int, error) {
	n, err := c.Writer.Write(data)
	c.bytes += int64(n)
	return n, err
}
