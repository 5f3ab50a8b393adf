package syntax

import (
	"bytes"
	"io"
	"runtime"
	"slices"
	"unsafe"

	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/rdf"
)

// chunkSize is about how much of a document one goroutine parses. Tests lower it.
var chunkSize = 256 << 10

// chunk is some whole lines of a document. Once done is closed, it has their quads up to the first fault.
type chunk struct {
	done  chan struct{}
	quads []rdf.Quad
	err   error
}

// readLines parses chunks of N-Triples or N-Quads side by side, and emits their quads in order.
func readLines(r io.Reader, format Format, options Options, emit func(rdf.Quad) error) error {
	var queue []*chunk
	defer func() {
		for _, c := range queue {
			<-c.done
		}
	}()
	const maxAhead = 8 // more would only wait for emit
	ahead := min(runtime.GOMAXPROCS(0), maxAhead)
	var spare []rdf.Quad
	for lines := (lineReader{reader: r}); lines.err == nil || len(queue) > 0; {
		if lines.err == nil && len(queue) <= ahead {
			c := &chunk{done: make(chan struct{}), quads: spare[:0]}
			queue, spare = append(queue, c), nil
			p := newParser(nil, format, options, func(quad rdf.Quad) error {
				c.quads = append(c.quads, quad)
				return nil
			})
			p.line = lines.count
			p.window = lines.next()
			p.shared = unsafe.String(unsafe.SliceData(p.window), len(p.window))
			if lines.err != io.EOF { //nolint:errorlint // An error that wraps io.EOF tells of a broken connection.
				p.readErr = lines.err
			}
			panics.Go(p.document, func(err error) {
				c.err = err
				close(c.done)
			})
			continue
		}
		c := queue[0]
		<-c.done
		for _, quad := range c.quads {
			if err := emit(quad); err != nil {
				return err
			}
		}
		if c.err != nil {
			return c.err
		}
		queue, spare = slices.Delete(queue, 0, 1), c.quads
	}
	return nil
}

// lineReader cuts a document at line breaks.
type lineReader struct {
	reader io.Reader
	// count is the number of lines given so far, and rest is the start of the next.
	count int
	rest  []byte
	// err is set once all that could be read has been given.
	err error
}

// next returns some lines, in memory of their own.
func (l *lineReader) next() []byte {
	text := append(make([]byte, 0, len(l.rest)+chunkSize), l.rest...)
	for {
		for len(text) < cap(text) && l.err == nil {
			var n int
			n, l.err = l.reader.Read(text[len(text):cap(text)])
			text = text[:len(text)+n]
		}
		if len(text) > int(limits.Record) && !bytes.ContainsAny(text[:limits.Record], "\r\n") {
			l.err = limits.Record.Refuse("a statement")
			return nil
		}
		if l.err != nil {
			return text
		}
		// A carriage return at the very end may be the first half of a line break.
		if end := bytes.LastIndexAny(bytes.TrimSuffix(text, []byte("\r")), "\r\n") + 1; end > 0 {
			l.count, l.rest = l.count+countLines(text[:end]), text[end:]
			return text[:end]
		}
		text = slices.Grow(text, chunkSize)
	}
}
