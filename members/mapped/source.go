package mapped

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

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

	// turn is a lock that a caller can stop waiting for.
	turn    chan struct{}
	mapping atomic.Pointer[vocabmap.Mapping]
}

func newSource(descriptor federation.Member) *source {
	s := &source{turn: make(chan struct{}, 1)}
	address, err := url.Parse(descriptor.VocabularyMappings)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		s.path = descriptor.VocabularyMappings
		return s
	}
	name := address.Host
	if len(descriptor.ServiceIRIs) > 0 {
		name = descriptor.ServiceIRIs[0]
	}
	// The file may lie anywhere, so the member's credentials and headers do not go with the request.
	own := descriptor.Access
	settings := federation.Access{ConnectTimeout: own.ConnectTimeout, ReadTimeout: own.ReadTimeout, UserAgent: own.UserAgent}
	s.address, s.client = address, access.New(name, settings, address.String())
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
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
	defer s.client.Close()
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
