package access

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/internal/spool"
)

// smallBody is the declared size up to which a body is read before Do returns. That saves a goroutine, and lets a
// broken one be retried, since none of it has gone out.
const smallBody = 32 << 10

var errAbandoned = errors.New("the reply was closed")

var (
	spareBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}
	spareGunzips = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

// body is a reply's content, decompressed and with secrets masked.
type body struct {
	io.Reader
	close func()
}

func (b *body) Close() error {
	if b.close != nil {
		b.close()
	}
	return nil
}

// takeBody returns the content of a reply, and ends the exchange as soon as all of it has arrived.
func (x *exchange) takeBody(await int64) (io.ReadCloser, error) {
	if size := x.reply.ContentLength; 0 <= size && size <= smallBody && x.reply.Request.Method != http.MethodHead {
		content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err := content.ReadFrom(x)
		x.finish(err)
		if err != nil {
			return nil, err
		}
		return &body{Reader: x.masked(x.decoded(content))}, nil
	}
	pipe, drained := spool.NewPipe(), make(chan struct{})
	if err := drain(pipe, io.LimitReader(x, await)); err != nil {
		x.finish(err)
		pipe.Close()
		return nil, err
	}
	go func() {
		defer close(drained)
		err := drain(pipe, x)
		if errors.Is(err, io.ErrClosedPipe) {
			err = errAbandoned
		}
		pipe.Finish(panics.Call(func() error {
			x.finish(err)
			return err
		}))
	}()
	stop := context.AfterFunc(x.ctx, func() { pipe.Abort(context.Cause(x.ctx)) })
	return &body{x.masked(x.decoded(pipe)), func() {
		stop()
		x.cancel(errAbandoned)
		pipe.Close()
		<-drained
	}}, nil
}

func drain(target io.Writer, source io.Reader) (err error) {
	defer panics.Catch(&err)
	buffer := spareBuffers.Get().(*[32 << 10]byte)
	defer spareBuffers.Put(buffer)
	_, err = io.CopyBuffer(target, source, buffer[:])
	return err
}

func (x *exchange) masked(content io.Reader) io.Reader {
	return x.client.secrets.masked(content, func() {
		x.echoed.Store(true)
		x.client.warnOfEcho(x.ctx)
	})
}

func (c *Client) warnOfEcho(ctx context.Context) {
	journal.From(ctx).Warn("%s sent its own credentials back; they are shown as asterisks", c.member)
}

// decoded decompresses on the reader's side, so that the buffer holds the smaller form.
func (x *exchange) decoded(content io.Reader) io.Reader {
	if isGzipped(x.reply.Header) {
		return &gunzipper{source: content, mayBeEmpty: x.reply.ContentLength == 0 || x.reply.Request.Method == http.MethodHead}
	}
	return content
}

func isGzipped(header http.Header) bool {
	encoding := header.Get("Content-Encoding")
	return strings.EqualFold(encoding, "gzip") || encoding == "x-gzip"
}

// gunzipper borrows a gzip.Reader from its first Read to its last.
type gunzipper struct {
	// mayBeEmpty is set if the headers say that there is no body. Otherwise one that is missing has been cut off.
	mayBeEmpty bool
	source     io.Reader
	reader     *gzip.Reader
	content    io.Reader
	err        error
}

func (g *gunzipper) Read(into []byte) (n int, err error) {
	if g.err != nil {
		return 0, g.err
	}
	if g.reader == nil {
		g.reader = spareGunzips.Get().(*gzip.Reader)
		g.content, err = limits.Unpack(g.source, func(packed io.Reader) (io.Reader, error) { return g.reader, g.reader.Reset(packed) })
		if errors.Is(err, io.EOF) && !g.mayBeEmpty {
			err = io.ErrUnexpectedEOF
		}
	}
	if err == nil {
		n, err = g.content.Read(into)
	}
	if err == nil {
		return n, nil
	}
	if !errors.Is(err, io.EOF) {
		err = fmt.Errorf("cannot decompress the reply: %w", err)
	}
	spareGunzips.Put(g.reader)
	g.reader, g.err = nil, err
	return n, err
}
