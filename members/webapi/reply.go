package webapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/internal/paging"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// ErrNotRDF is wrapped by the error for a reply of another type to a member without a mapping.
var ErrNotRDF = errors.New("not RDF")

// Reply is the answer to one request of a call. It is valid until the function that was given it returns.
type Reply struct {
	Request access.Request
	// Page counts from 1.
	Page int
	// More is set unless this page is known to be the last.
	More bool
	// Partial is set if the reply shows that there is data which the call will not get.
	Partial bool
	Status  int
	Header  http.Header
	// URL is the address that answered, after redirects.
	URL *url.URL

	body    io.Reader
	content []byte
	// memory counts the content.
	memory *budget.Account
	// parsed is set once a parser has been given the body. If that ends well, the reply is fit for the cache.
	parsed bool
	// unmatched, unless nil, is told of the iterators and references that match nothing, in place of the query.
	unmatched func(matched *atomic.Bool, message string)
	// findings is nil until the reply has been inspected.
	findings *paging.Findings
}

// Open returns the body. It can be read again only if Bytes was called first.
func (r *Reply) Open() io.Reader {
	if r.content != nil {
		return bytes.NewReader(r.content)
	}
	return r.body
}

// Bytes returns the whole body, of at most 256 MiB.
func (r *Reply) Bytes() ([]byte, error) {
	if r.content == nil {
		content, err := io.ReadAll(r.memory.Reader(io.LimitReader(r.body, int64(limits.Document)+1)))
		if err != nil {
			return nil, err
		}
		if len(content) > int(limits.Document) {
			return nil, fmt.Errorf("its reply is larger than the limit of %d MiB; ask for it in pages, with fq:pagination",
				limits.Document>>20)
		}
		r.content = content
	}
	return r.content, nil
}

// peek holds the body in memory if it is small enough to be a page, and otherwise leaves it to be streamed.
func (r *Reply) peek() error {
	if r.content != nil {
		return nil
	}
	start, err := io.ReadAll(io.LimitReader(r.body, paging.MaxSize+1))
	if len(start) > paging.MaxSize {
		r.body = io.MultiReader(bytes.NewReader(start), r.body)
	} else if err == nil {
		r.content = start
	}
	return err
}

func (r *Reply) page() paging.Page {
	return paging.Page{URL: r.URL, Header: r.Header, Content: r.content}
}

func (r *Reply) isEmpty() bool {
	return r.Status == http.StatusNoContent || r.Status == http.StatusResetContent
}

// unreadable describes a fault in a reply. The cause is not wrapped: it may be a *diag.Error, and the fault is not the user's.
func (r *Reply) unreadable(cause error) error {
	hint := ""
	if strings.HasPrefix(r.Header.Get("Content-Type"), "text/html") {
		hint = "; the reply is a web page, so check the address and the credentials"
	}
	return fmt.Errorf("cannot read its reply to %s %s: %s%s", r.Request.Method, r.URL.EscapedPath(), cause.Error(), hint)
}

// graph gives add the quads of one reply. The whole body has arrived before the first of them.
func (m *Member) graph(ctx context.Context, reply *Reply, predicates []rdf.Term, add func(rdf.Quad) error) error {
	reply.parsed = reply.isEmpty() || m.mapping == nil
	if reply.isEmpty() {
		return nil
	}
	text, err := reply.Bytes()
	if err != nil {
		return err
	}
	if m.mapping == nil {
		return readRDF(reply, text, add)
	}
	input := rml.Input{
		Open: func(rml.Source) (io.ReadCloser, error) {
			reply.parsed = true
			return io.NopCloser(bytes.NewReader(text)), nil
		},
		Encoding:   paging.Charset(reply.Header),
		Part:       strconv.Itoa(reply.Page),
		Predicates: predicates,
		Warn:       func(message string) { journal.From(ctx).Warn("%s: %s", m.client.Member(), m.client.Redact(message)) },
	}
	// The body of a refusal has another shape than the data.
	if reply.Status < http.StatusMultipleChoices {
		input.WarnUnless = func(matched *atomic.Bool, message string) {
			journal.From(ctx).WarnUnless(matched, "%s: %s", m.client.Member(), m.client.Redact(message))
		}
		if reply.unmatched != nil {
			input.WarnUnless = reply.unmatched
		}
	}
	err = m.mapping.Run(ctx, input, add)
	if fault, ok := errors.AsType[*rml.DataError](err); ok {
		return reply.unreadable(fault)
	}
	return err
}

func readRDF(reply *Reply, text []byte, add func(rdf.Quad) error) error {
	format, known := reply.page().Syntax()
	if !known {
		return fmt.Errorf("it replied with %q, which is %w; give the member an fd:wrapper with RML triples maps",
			reply.Header.Get("Content-Type"), ErrNotRDF)
	}
	options := syntax.Options{
		Base: reply.URL.String(), BlankPrefix: "p" + strconv.Itoa(reply.Page) + "_", Lenient: true,
		Encoding: paging.Charset(reply.Header),
	}
	var refused error
	err := syntax.Read(bytes.NewReader(text), format, options, func(quad rdf.Quad) error {
		refused = add(quad)
		return refused
	})
	if fault, ok := errors.AsType[*diag.Error](err); ok && refused == nil {
		return reply.unreadable(fmt.Errorf("line %d: %s", fault.Line, fault.Message))
	}
	return err
}
