package sparql

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// longestGet is the longest address that proxies and servers commonly take.
const longestGet = 2000

// send returns the reply to a query, unless its status or headers say that it is incomplete.
// get holds the caller's own settings, such as NoRetry.
func (m *Member) send(ctx context.Context, query *algebra.Query, get access.Request) (*access.Response, error) {
	printed := text(query)
	form := "query=" + url.QueryEscape(printed)
	address, _, _ := strings.Cut(m.settings.Address, "#")
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	if get.Header == nil {
		get.Header = http.Header{"Accept": {acceptHeader}}
	}
	get.URL, get.Unrepeatable, get.Classify = address+separator+form, unrepeatable(query.Pattern, "NOW") != "", classifier(printed)
	post := get
	post.Method, post.URL, post.Body, post.Header = http.MethodPost, address, []byte(form), get.Header.Clone()
	post.Header.Set("Content-Type", "application/x-www-form-urlencoded")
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
	m.learnFromHeader(response.Header)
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
