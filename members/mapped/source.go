package mapped

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync/atomic"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/vocabmap"
)

// Fetch gets an RDF document over HTTP. It must not send the member's credentials.
type Fetch func(ctx context.Context, address string) (body io.ReadCloser, contentType string, err error)

// source loads a mapping when it is first needed. A failure is not remembered, so the next query tries again.
type source struct {
	path string
	// address is set in place of path for a file on the web.
	address *url.URL
	fetch   Fetch

	// turn is a lock that a caller can stop waiting for.
	turn    chan struct{}
	mapping atomic.Pointer[vocabmap.Mapping]
}

func newSource(location string, fetch Fetch) *source {
	s := &source{fetch: fetch, turn: make(chan struct{}, 1)}
	if address, err := url.Parse(location); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		s.address = address
	} else {
		s.path = location
	}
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
	body, contentType, err := s.fetch(ctx, s.address.String())
	if err != nil {
		return err
	}
	defer body.Close()
	// File hosts often call everything text/plain.
	format, known := syntax.FormatOfMediaType(contentType)
	if !known {
		if format, err = syntax.FormatOfFile(s.address.Path); err != nil {
			return errors.New("neither its content type nor its name tells an RDF syntax")
		}
	}
	return syntax.Read(body, format, syntax.Options{Base: s.address.String()}, emit)
}
