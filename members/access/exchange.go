package access

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/internal/charset"
)

// exchange is an attempt over HTTP. Reading it reads the reply's body from the network.
type exchange struct {
	*attempt
	reply  *http.Response
	cancel context.CancelCauseFunc
	// wire is the context of the request on the network. The watchdog cancels it when no byte moves for too long.
	wire     context.Context
	watchdog *time.Timer
	// ended is set once the whole body has been read.
	ended bool
	// echoed is set once a secret has been masked in the body.
	echoed atomic.Bool
	// readAhead is what start has taken from the network and Read has yet to give. Its error follows it.
	readAhead    []byte
	readAheadErr error
}

// send returns when the reply's headers have arrived. Unless it fails, finish must follow.
func (a *attempt) send(transport http.RoundTripper, request *http.Request, content []byte) (*exchange, error) {
	policy := &a.client.policy
	x := &exchange{attempt: a}
	x.wire, x.cancel = context.WithCancelCause(a.ctx)
	// The transport times the connection and the wait for headers exactly. Until then this is for a stalled upload.
	x.watchdog = time.AfterFunc(2*policy.connectTimeout+policy.readTimeout, func() { x.cancel(policy.silence()) })
	request = request.WithContext(x.wire)
	if len(content) > 0 {
		request.ContentLength = int64(len(content))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(x.upload(content)), nil }
		request.Body = io.NopCloser(x.upload(content))
	}
	reply, err := transport.RoundTrip(request) //nolint:bodyclose // finish closes it
	if err != nil {
		err = x.explain(request.URL.Host, err)
		x.finish(err)
		return nil, err
	}
	x.reply, x.record.Status = reply, reply.StatusCode
	return x, nil
}

// upload leaves a small body as a bytes.Reader, which the transport sends in one packet with the headers.
func (x *exchange) upload(content []byte) io.Reader {
	if len(content) <= smallBody {
		return bytes.NewReader(content)
	}
	return &watchedUpload{bytes.NewReader(content), x}
}

type watchedUpload struct {
	content io.Reader
	x       *exchange
}

func (u *watchedUpload) Read(into []byte) (int, error) {
	u.x.watchdog.Reset(u.x.client.policy.readTimeout)
	return u.content.Read(into)
}

// start returns the beginning of the body, decompressed and redacted. Read still gives all of the body.
func (x *exchange) start() string {
	// Reading past what is kept lets a secret that straddles the cut be recognised.
	if x.readAhead == nil {
		x.readAhead, x.readAheadErr = io.ReadAll(io.LimitReader(x, 2*maxReply))
	}
	// A broken body is still worth quoting.
	content := charset.NewReader(x.decoded(bytes.NewReader(x.readAhead)), "")
	start, _ := io.ReadAll(io.LimitReader(content, 2*maxReply))
	text := x.client.Redact(string(start))
	return strings.ToValidUTF8(text[:min(len(text), maxReply)], "\uFFFD")
}

func (x *exchange) Read(into []byte) (int, error) {
	if len(x.readAhead) > 0 {
		n := copy(into, x.readAhead)
		x.readAhead = x.readAhead[n:]
		return n, nil
	}
	if x.readAheadErr != nil {
		return 0, x.readAheadErr
	}
	if x.ended {
		return 0, io.EOF
	}
	x.watchdog.Reset(x.client.policy.readTimeout)
	n, err := x.reply.Body.Read(into)
	x.record.Bytes += int64(n)
	switch {
	case err == nil:
		return n, nil
	case x.wire.Err() != nil:
		// Even an EOF is suspect here: closing the connection is how some servers end a body.
		return n, context.Cause(x.wire)
	case err == io.EOF: // only a bare EOF is a clean end
		x.ended = true
		return n, err
	}
	// The cause is not wrapped, lest a parser take its "unexpected EOF" for a fault of syntax, or for the end.
	return n, Transient(fmt.Errorf("the reply broke off after %d bytes: %s", x.record.Bytes, x.client.Redact(err.Error())))
}

func (x *exchange) finish(err error) {
	x.watchdog.Stop()
	if x.reply != nil {
		x.reply.Body.Close()
	}
	x.cancel(errAbandoned)
	x.end(err)
}

// unsentError is a failure that came before any of the request could be sent.
type unsentError struct{ error }

func (e *unsentError) Unwrap() error { return e.error }

// explain turns a transport's error into one that says what to do, and whether to try again.
func (x *exchange) explain(host string, err error) error {
	if x.wire.Err() != nil {
		return context.Cause(x.wire)
	}
	policy := &x.client.policy
	operation, _ := errors.AsType[*net.OpError](err)
	dialing := operation != nil && (operation.Op == "dial" || operation.Op == "proxyconnect")
	timeout, _ := errors.AsType[net.Error](err)
	lookup, _ := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case lookup != nil && lookup.IsNotFound:
		return &unsentError{fmt.Errorf("there is no host named %s; check the member's address", lookup.Name)}
	case timeout != nil && timeout.Timeout() && (dialing || err.Error() == "net/http: TLS handshake timeout"):
		return &unsentError{fmt.Errorf("%w: no connection to %s within %v; check the address, or raise fq:connectTimeout",
			ErrTimeout, host, policy.connectTimeout)}
	case timeout != nil && timeout.Timeout():
		return policy.silence()
	case dialing:
		return &unsentError{Transient(fmt.Errorf("cannot connect to %s: %w; check the address, and that the server is running",
			host, operation.Err))}
	case untrusted:
		return &unsentError{fmt.Errorf("cannot trust %s: %w; if a private authority signed it, name that with fq:caFile", host, err)}
	case notTLS:
		return &unsentError{fmt.Errorf("%s does not speak TLS; try an http: address", host)}
	case operation != nil && operation.Op == "remote error":
		return fmt.Errorf("%s refused the TLS connection: %w; check fq:clientCertificateFile", host, operation.Err)
	}
	return Transient(fmt.Errorf("the connection to %s failed before a reply came: %s", host, x.client.Redact(err.Error())))
}

func (p *policy) silence() error {
	return fmt.Errorf("%w: the member sent nothing for %v; raise fq:readTimeout if it needs longer", ErrTimeout, p.readTimeout)
}
