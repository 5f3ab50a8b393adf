package sparql

import (
	"context"
	"net/http"
	"strings"

	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/results"
)

const (
	// CSV and TSV are not asked for, since neither shows that a reply was cut short.
	acceptHeader = "application/sparql-results+json, application/sparql-results+xml;q=0.8"
	// preferEnvelope is what is sent in its place for the user's data. See envelopeType.
	preferEnvelope = "application/sparql-results+json;q=0.9, " + envelopeType + ", application/sparql-results+xml;q=0.8"
	// acceptAgain differs from acceptHeader, so that the request does not share a reply to one with preferEnvelope.
	acceptAgain = "application/sparql-results+json, application/sparql-results+xml;q=0.5"
)

// sendForData is send with retries. If the query suits Virtuoso's quicker format it prefers that, and reports so.
func (m *Member) sendForData(ctx context.Context, query *algebra.Query, suits bool) (*access.Response, bool, error) {
	if m.needsJSON.Load() {
		response, err := m.send(ctx, query, access.Request{Header: http.Header{"Accept": {acceptAgain}}})
		return response, false, err
	}
	if !suits || m.dialect() == standard {
		response, err := m.send(ctx, query, access.Request{})
		return response, false, err
	}
	response, err := m.send(ctx, query, access.Request{Accept: preferEnvelope})
	if err == nil && !isReadable(response.Header.Get("Content-Type")) {
		response.Body.Close()
	} else if !hasStatus(err, http.StatusNotAcceptable) {
		return response, true, err
	}
	m.needsJSON.Store(true) // The longer header may have confused the server.
	return m.sendForData(ctx, query, false)
}

func isEnvelope(mediaType string) bool { return strings.HasPrefix(mediaType, envelopeType) }

func isReadable(mediaType string) bool {
	format, _ := results.FormatOfMediaType(mediaType)
	return format == results.JSON || format == results.XML || isEnvelope(mediaType)
}
