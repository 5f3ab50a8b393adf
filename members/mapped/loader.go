package mapped

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/vocabmap"
)

// translated has the abilities that do not depend on how the inner member is asked.
type translated struct {
	base   members.Member
	source *source
}

func (t translated) Traits() members.Traits { return t.base.Traits() }

func (t translated) Version(ctx context.Context) (string, error) {
	if versioned, ok := members.As[members.Versioned](t.base); ok {
		return versioned.Version(ctx)
	}
	return "", nil
}

func (t translated) Close() error {
	if closer, ok := members.As[io.Closer](t.base); ok {
		return closer.Close()
	}
	return nil
}

// mayMatch is [members.Vocabulary.MayMatch] for any of a pattern's local spellings.
func (t translated) mayMatch(ctx context.Context, pattern rdf.Triple) (bool, error) {
	vocabulary, ok := members.As[members.Vocabulary](t.base)
	mapping, err := t.source.load(ctx)
	if !ok || err != nil {
		return true, err
	}
	for local := range mapping.Locals(pattern) {
		if may, err := vocabulary.MayMatch(ctx, local); may || err != nil {
			return true, err
		}
	}
	return false, nil
}

// load translates the quads of a call. Its arguments are texts of a request, and stay as they are.
func (t translated) load(ctx context.Context, call members.Call, add func(rdf.Quad) error) error {
	mapping, err := t.source.load(ctx)
	if err != nil {
		return err
	}
	if call.Predicates != nil {
		call.Predicates = localPredicates(mapping, call.Predicates)
	}
	return t.base.(members.Loader).Load(ctx, call, func(local rdf.Quad) error {
		for global := range mapping.Globals(local.Triple) {
			if err := add(rdf.Quad{Triple: global, Graph: local.Graph}); err != nil {
				return err
			}
		}
		return nil
	})
}

func localPredicates(mapping *vocabmap.Mapping, globals []rdf.Term) []rdf.Term {
	locals := []rdf.Term{}
	for _, global := range globals {
		for local := range mapping.Locals(rdf.Triple{Predicate: global}) {
			if !slices.Contains(locals, local.Predicate) {
				locals = append(locals, local.Predicate)
			}
		}
	}
	return locals
}

// loader is a file or a web API that delivers whole graphs.
type loader struct{ translated }

func (l loader) MayMatch(ctx context.Context, pattern rdf.Triple) (bool, error) {
	return l.mayMatch(ctx, pattern)
}

func (l loader) Load(ctx context.Context, call members.Call, add func(rdf.Quad) error) error {
	return l.load(ctx, call, add)
}

// Verify tests a web API's description, which is in local terms.
func (l loader) Verify(ctx context.Context) error {
	if _, err := l.source.load(ctx); err != nil {
		return err
	}
	if api, ok := members.As[interface{ Verify(context.Context) error }](l.base); ok {
		return api.Verify(ctx)
	}
	seen := errors.New("the member has given a triple")
	if err := l.load(ctx, members.Call{}, func(rdf.Quad) error { return seen }); !errors.Is(err, seen) {
		return err
	}
	return nil
}
