package mapped

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/vocabmap"
)

const accept = "text/turtle, application/n-triples, application/rdf+xml;q=0.9, application/ld+json;q=0.8, */*;q=0.1"

// source loads a mapping when it is first needed. A failure is not remembered, so the next query tries again.
type source struct {
	path string
	// address is set in place of path for a file on the web.
	address *url.URL
	client  *access.Client

	loading *semaphore.Weighted
	mapping atomic.Pointer[vocabmap.Mapping]
}

func newSource(descriptor federation.Member, clients *access.Pool) *source {
	s := &source{loading: semaphore.NewWeighted(1)}
	address, err := url.Parse(descriptor.VocabularyMappings)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		s.path = descriptor.VocabularyMappings
		return s
	}
	name := address.Scheme + "://" + address.Host + address.Path // The query may hold a key.
	// The file may lie anywhere, so the member's credentials and headers do not go with the request.
	own := descriptor.Access
	settings := federation.Access{
		ConnectTimeout: own.ConnectTimeout, ReadTimeout: own.ReadTimeout, UserAgent: own.UserAgent, NoCache: true,
	}
	s.address = address
	s.client = clients.Client(federation.Member{ServiceIRIs: []string{name}, Address: address.String(), Access: settings})
	return s
}

// atHand returns the mapping if that takes no request, and else nil.
func (s *source) atHand() *vocabmap.Mapping {
	if s.address == nil {
		_, _ = s.load(context.Background()) // Evaluate meets a failure again, and reports it
	}
	return s.mapping.Load()
}

func (s *source) load(ctx context.Context) (*vocabmap.Mapping, error) {
	if mapping := s.mapping.Load(); mapping != nil {
		return mapping, nil
	}
	if err := s.loading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.loading.Release(1)
	if mapping := s.mapping.Load(); mapping != nil {
		return mapping, nil
	}
	mapping, err := vocabmap.Read(func(emit func(rdf.Quad) error) error {
		if s.address == nil {
			return syntax.ReadFile(s.path, syntax.Options{}, emit)
		}
		return s.download(ctx, emit)
	})
	switch {
	case err == nil:
		s.mapping.Store(mapping)
		return mapping, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case s.address == nil:
		return nil, fmt.Errorf("cannot use the vocabulary mappings: %w", err)
	}
	// A server's fault is not the user's, so it must not stay a *diag.Error. The address's query may hold a key.
	return nil, fmt.Errorf("cannot use the vocabulary mappings at %s%s: %s", s.address.Host, s.address.Path, err.Error())
}

func (s *source) download(ctx context.Context, emit func(rdf.Quad) error) error {
	response, err := s.client.Do(ctx, access.Request{URL: s.address.String(), Header: http.Header{"Accept": {accept}}})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// File hosts often call everything text/plain.
	format, known := syntax.FormatOfMediaType(response.Header.Get("Content-Type"))
	if !known {
		if format, err = syntax.FormatOfFile(s.address.Path); err != nil {
			return errors.New("neither its content type nor its name tells an RDF syntax")
		}
	}
	return syntax.Read(response.Body, format, syntax.Options{Base: response.URL.String()}, emit)
}
