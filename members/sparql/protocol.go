package sparql

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/results"
)

const (
	// CSV and TSV are not asked for, since neither shows that a reply was cut short.
	acceptHeader = "application/sparql-results+json, application/sparql-results+xml;q=0.8"
	// longestGet is the longest address that proxies and servers commonly take.
	longestGet = 2000
	// defaultRereads is how often a reply that broke off is asked for again, as for any failed connection.
	defaultRereads = 3
)

// send returns the reply to a query, unless its status or headers say that it is incomplete.
func (m *Member) send(ctx context.Context, query *algebra.Query, retry bool) (*access.Response, error) {
	form := "query=" + url.QueryEscape(text(query))
	address, _, _ := strings.Cut(m.settings.Address, "#")
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	get := access.Request{URL: address + separator + form, Header: http.Header{"Accept": {acceptHeader}}, NoRetry: !retry}
	post := access.Request{
		Method: http.MethodPost, URL: address, Body: []byte(form), NoRetry: !retry,
		Header: http.Header{"Accept": {acceptHeader}, "Content-Type": {"application/x-www-form-urlencoded"}},
	}
	post.Unrepeatable = unrepeatable(query.Pattern, "NOW") != ""
	get.Unrepeatable = post.Unrepeatable
	request := post
	if m.settings.Method == http.MethodGet || m.settings.Method == "" && len(get.URL) <= longestGet {
		request = get
	}
	response, err := m.client.Do(ctx, request)
	if request.Method == "" && m.settings.Method == "" &&
		hasStatus(err, http.StatusMethodNotAllowed, http.StatusRequestURITooLong, http.StatusRequestHeaderFieldsTooLarge) {
		response, err = m.client.Do(ctx, post)
	}
	if refusal, ok := errors.AsType[*access.StatusError](err); ok && refusal.Status == http.StatusPartialContent {
		return nil, m.stoppedEarly(refusal.Status, refusal.Header)
	} else if err != nil {
		return nil, err
	}
	if response.Header.Get("X-SQL-State") != "" || response.Status == http.StatusPartialContent {
		response.Body.Close()
		return nil, m.stoppedEarly(response.Status, response.Header)
	}
	return response, nil
}

func (m *Member) stoppedEarly(status int, header http.Header) error {
	said := strings.TrimSpace(fmt.Sprintf("status %d %s %s", status, header.Get("X-SQL-State"), header.Get("X-SQL-Message")))
	return m.client.RedactError(fmt.Errorf("the endpoint stopped early and sent an incomplete answer (%.300q); "+
		"make the pattern more selective", said))
}

// fetch passes on the solutions of a query, or none if the reply is capped.
func (m *Member) fetch(ctx context.Context, query *algebra.Query, columns []string, emit func([]rdf.Term) error) error {
	return m.receive(ctx, columns, emit, func() (*access.Response, error) { return m.sendUncapped(ctx, query) })
}

// receive reads the reply that open returns. If it breaks off before a row has gone out, it opens another.
func (m *Member) receive(ctx context.Context, columns []string, emit func([]rdf.Term) error, open func() (*access.Response, error)) error {
	for left := m.rereads(); ; left-- {
		response, err := open()
		if err != nil {
			return err
		}
		m.watchForTypedStrings(ctx, response)
		used, body := false, &watchedBody{ReadCloser: response.Body}
		response.Body = body
		err = m.read(response, columns, func(row []rdf.Term) error {
			used = true
			return emit(row)
		})
		broke := err != nil && (body.failed || errors.Is(err, io.ErrUnexpectedEOF)) && !errors.Is(err, access.ErrTimeout)
		if !broke || used || left <= 0 || ctx.Err() != nil {
			return err
		}
	}
}

func (m *Member) rereads() int {
	for _, rule := range m.settings.Access.Retries {
		if rule.Connection {
			return rule.Attempts
		}
	}
	return defaultRereads
}

// watchedBody tells a failure of the connection from a fault in the document.
type watchedBody struct {
	io.ReadCloser
	failed bool
}

func (w *watchedBody) Read(into []byte) (int, error) {
	n, err := w.ReadCloser.Read(into)
	w.failed = w.failed || err != nil && !errors.Is(err, io.EOF)
	return n, err
}

// read passes on the rows of a reply, and closes it.
func (m *Member) read(response *access.Response, columns []string, emit func([]rdf.Term) error) error {
	defer response.Body.Close()
	mediaType := response.Header.Get("Content-Type")
	format, _ := results.FormatOfMediaType(mediaType)
	switch {
	case strings.Contains(strings.ToLower(mediaType), "html"):
		return errors.New("it replied with an HTML page, not with SPARQL results; " +
			"check that the address is the endpoint itself, and not its query form or a login page")
	case format != results.JSON && format != results.XML:
		start, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return m.client.RedactError(fmt.Errorf("it replied with the type %q, not with SPARQL results in JSON or XML: %q", mediaType, start))
	}
	var emitErr error
	err := results.Read(response.Body, format, columns, func(row []rdf.Term) error {
		if m.settings.NormalizeIntegers {
			normalizeIntegers(row)
		}
		emitErr = emit(row)
		return emitErr
	})
	if err == nil {
		response.Keep()
	}
	if err == nil || emitErr != nil {
		return err
	}
	return m.client.RedactError(fmt.Errorf("its reply is broken: %w", err))
}

func hasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*access.StatusError](err)
	for _, status := range statuses {
		if ok && refusal.Status == status {
			return true
		}
	}
	return false
}

// replyOf returns the text of a refusal, or "".
func replyOf(err error) string {
	if refusal, ok := errors.AsType[*access.StatusError](err); ok {
		return refusal.Reply
	}
	return ""
}

// refusedForSize reports whether the same query with fewer keys may succeed.
func refusedForSize(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusRequestURITooLong,
		http.StatusRequestHeaderFieldsTooLarge) || refusedPath(err)
}

// refusedPath reports whether Virtuoso would not start a path with "*" or "+" from a VALUES block.
func refusedPath(err error) bool { return strings.Contains(replyOf(err), "transitive start not given") }

// refusedValue reports whether Virtuoso could not convert a literal: those errors have SQL states of class 22.
func refusedValue(err error) bool { return strings.HasPrefix(replyOf(err), "Virtuoso 2200") }
