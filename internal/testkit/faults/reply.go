package faults

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// framing is the way in which a body's end is shown.
type framing int

const (
	byLength framing = iota
	byChunks
	byClose
)

const (
	errorText = "\n<b>Fatal error</b>: out of \"memory\" in {worker} 7 \x1b[31m\"\n"
	loginPage = `<!DOCTYPE html><html><head><title>Sign in</title></head><body><p>Please sign in.</p></body></html>`
)

// reply is an upstream's reply on its way to the client.
type reply struct {
	request *http.Request
	random  *rand.Rand
	status  int
	header  http.Header
	body    []byte
	framing framing
	gzipped bool
}

func newReply(request *http.Request, recorded *httptest.ResponseRecorder, random *rand.Rand) *reply {
	r := &reply{request: request, random: random, status: recorded.Code, header: recorded.Header(), body: recorded.Body.Bytes()}
	r.header.Del("Content-Length")
	if r.hasBody() {
		r.framing = pick(random, byLength, byLength, byChunks, byChunks, byClose)
		r.gzipped = random.IntN(2) == 0 && strings.Contains(request.Header.Get("Accept-Encoding"), "gzip")
	}
	return r
}

func (r *reply) hasBody() bool { return r.request.Method != http.MethodHead && len(r.body) > 0 }

// closes reports whether the document shows its own end.
func (r *reply) closes() bool {
	mediaType := r.header.Get("Content-Type")
	return slices.ContainsFunc([]string{"json", "xml", "zip"}, func(name string) bool { return strings.Contains(mediaType, name) })
}

// canShow reports whether a client could notice the fault in this reply.
func (r *reply) canShow(fault Fault) bool {
	switch fault {
	case Truncate:
		return r.framing != byClose || r.gzipped || r.closes()
	case Cut:
		return r.hasBody() && (r.gzipped || r.closes())
	case ErrorText, Range:
		return r.hasBody()
	case FlippedBit:
		return r.gzipped
	}
	return true
}

// spoil applies the faults that change the message, as opposed to its delivery, and compresses the body.
func (r *reply) spoil(fault Fault) {
	switch fault {
	case ErrorText:
		r.body = slices.Concat(r.start(), []byte(errorText))
	case Range:
		whole := len(r.body)
		r.status, r.body = http.StatusPartialContent, r.body[:bytes.LastIndexByte(r.start(), '\n')+1]
		r.header.Set("Content-Range", fmt.Sprintf("bytes 0-%d/%d", len(r.body)-1, whole))
	case WebPage:
		r.replace(http.StatusOK, loginPage, "Content-Type", "text/html")
	case Throttle:
		r.replace(pick(r.random, 429, 503), "slow down", "Retry-After", pick(r.random, "0", "0.005"))
	case Refuse:
		r.replace(pick(r.random, 500, 502, 504, 400, 403), errorText, "Content-Type", "text/plain")
		if r.request.Header.Get("If-None-Match")+r.request.Header.Get("If-Modified-Since") == "" && r.random.IntN(6) == 0 {
			r.replace(http.StatusNotModified, "", "Content-Type", "text/plain")
		}
	case Redirect:
		r.replace(pick(r.random, 301, 302, 307, 308), "", "Location", moved+strings.TrimPrefix(r.request.RequestURI, moved))
	case Loop:
		r.replace(http.StatusFound, "", "Location", looping+r.request.RequestURI)
	}
	if r.gzipped {
		r.body = compressed(r.body)
		r.header.Set("Content-Encoding", "gzip")
	}
	switch fault {
	case Cut:
		// An empty body with a length of 0 is an empty document, whatever its encoding is said to be.
		if r.body = r.start(); len(r.body) == 0 && !r.closes() {
			r.framing = byClose
		}
	case FlippedBit:
		r.body[r.random.IntN(len(r.body))] ^= 1 << r.random.IntN(8)
	}
}

// start returns a part of the body. The ends, where readers go wrong most, get more than their share.
func (r *reply) start() []byte { return r.body[:placeIn(r.random, len(r.body))] }

func placeIn(random *rand.Rand, size int) int {
	anywhere := random.IntN(size)
	return pick(random, anywhere, anywhere, anywhere, 0, max(size-1-random.IntN(12), 0))
}

func (r *reply) replace(status int, body, name, value string) {
	r.status, r.header, r.body = status, http.Header{name: {value}}, []byte(body)
	r.framing, r.gzipped = byLength, false
}

var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	return compressor
}}

func compressed(plain []byte) []byte {
	var packed bytes.Buffer
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&packed)
	_, _ = compressor.Write(plain) // A buffer takes everything.
	_ = compressor.Close()
	return packed.Bytes()
}

// sendWhole leaves the connection open for the next request.
func (r *reply) sendWhole(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	if r.framing == byLength {
		w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	} else {
		w.Header().Set("Transfer-Encoding", "chunked")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // The client may have left.
}

// wire returns the reply as it goes over the connection.
func (r *reply) wire() (head, body []byte) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "HTTP/1.1 %d %s\r\nConnection: close\r\n", r.status, http.StatusText(r.status))
	_ = r.header.Write(&out)
	switch body = r.body; r.framing {
	case byLength:
		fmt.Fprintf(&out, "Content-Length: %d\r\n", len(body))
	case byChunks:
		out.WriteString("Transfer-Encoding: chunked\r\n")
		body = nil
		for chunk := range slices.Chunk(r.body, 500) {
			body = fmt.Appendf(body, "%x\r\n%s\r\n", len(chunk), chunk)
		}
		body = append(body, "0\r\n\r\n"...)
	case byClose:
	}
	if r.request.Method == http.MethodHead {
		body = nil
	}
	return append(out.Bytes(), "\r\n"...), body
}

// sendRaw applies the faults of delivery.
func (r *reply) sendRaw(client *connection, fault Fault) {
	head, body := r.wire()
	sent := slices.Concat(head, body)
	cut := placeIn(r.random, len(head))
	if len(body) > 0 && r.random.IntN(4) > 0 {
		cut = len(head) + placeIn(r.random, len(body))
	}
	switch {
	case fault == Noise && r.framing == byChunks && len(r.body) > 0:
		sent = slices.Concat(sent[:len(sent)-len("0\r\n\r\n")], []byte(errorText))
	case fault == Noise:
		sent = slices.Concat([]byte(errorText), sent)
	case fault == Reset, fault == Stall, fault == Truncate:
		sent = sent[:cut]
	}
	deliver(client, sent, fault)
}

// deliver writes the last bytes of a connection, and ends it as the fault says.
func deliver(client *connection, sent []byte, fault Fault) {
	if fault == Drip {
		drip(client, sent)
	} else {
		_, _ = client.Write(sent) // The client may have left.
	}
	switch fault {
	case Reset:
		time.Sleep(time.Millisecond) // An RST may overtake what has not been read.
		client.reset()
		return
	case Stall:
	default:
		_ = client.CloseWrite()
	}
	client.awaitClient()
}

func drip(client *connection, sent []byte) {
	for piece := range slices.Chunk(sent, len(sent)/7+1) {
		_, _ = client.Write(piece)
		time.Sleep(time.Millisecond)
	}
}
