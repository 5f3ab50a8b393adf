package mapped

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/vocabmap"
)

// New returns inner as seen through the descriptor's vocabulary mappings, which are read when first needed.
// Without any it returns inner itself. Closing the result closes inner. Mappings on the web are fetched with a client
// from the pool.
func New(inner members.Evaluator, descriptor federation.Member, clients *access.Pool) members.Evaluator {
	if descriptor.VocabularyMappings == "" {
		return inner
	}
	m := &member{translated{inner, newSource(descriptor, clients)}, inner}
	if api, ok := members.As[filler](inner); ok {
		return filled{restricted{described{m}}, api}
	}
	if _, ok := members.As[members.Restricted](inner); ok {
		return restricted{described{m}}
	}
	if _, ok := members.As[members.Vocabulary](inner); ok {
		return described{m}
	}
	return m
}

// Around is [New] for any member. The graphs of a Loader are translated as they are loaded.
func Around(inner members.Member, descriptor federation.Member, clients *access.Pool) members.Member {
	if evaluator, ok := inner.(members.Evaluator); ok {
		return New(evaluator, descriptor, clients)
	}
	if descriptor.VocabularyMappings == "" {
		return inner
	}
	return loader{translated{inner, newSource(descriptor, clients)}}
}

// member translates patterns and terms, so it has no Unwrap method: each ability of the inner member is passed on by
// a method of its own.
type member struct {
	translated
	inner members.Evaluator
}

// rewrite leaves out the local spellings that the inner member knows, with no request, that it lacks.
func (m *member) rewrite(mapping *vocabmap.Mapping, request members.Request) (*vocabmap.Query, bool) {
	canHave := func(rdf.Triple) bool { return true }
	if inner, ok := members.As[interface{ CanHave(rdf.Triple) bool }](m.inner); ok {
		canHave = inner.CanHave
	}
	return mapping.Rewrite(request.Pattern, request.KeyVars, request.Keys, canHave)
}

// Offer judges what the inner member would be sent. Only a filter can be inexact: no other operator is at the top of
// both the local pattern and the global one.
func (m *member) Offer(pattern algebra.Op) members.Support {
	mapping := m.source.atHand()
	isLoaded := mapping != nil
	if !isLoaded {
		mapping = new(vocabmap.Mapping)
	}
	query, ok := m.rewrite(mapping, members.Request{Pattern: pattern})
	switch {
	case !ok:
		return members.Declined
	case query.Pattern == nil, query.Parts() != nil:
		return members.Exact
	case !isLoaded:
		return members.Undecided
	}
	if support := members.Offer(m.inner, query.Pattern); support != members.Inexact || m.filtersLoosely(pattern) {
		return support
	}
	return members.Declined
}

// filtersLoosely reports whether a pattern is a filter that may be passed on although it is inexact.
func (m *member) filtersLoosely(pattern algebra.Op) bool {
	_, isFilter := pattern.(*algebra.Filter)
	return isFilter && m.inner.Traits().Metered
}

// Learn reads the mappings, and lets the inner member learn.
func (m *member) Learn(ctx context.Context) error {
	if _, err := m.source.load(ctx); err != nil {
		return err
	}
	if negotiator, ok := members.As[members.Negotiator](m.inner); ok {
		return negotiator.Learn(ctx)
	}
	return nil
}

// builtinServices is the ability of a store that offers functions in the guise of services.
type builtinServices interface {
	IsBuiltinService(iri string) bool
	BuiltinBinds(iri, variable string) (from string, ok bool)
}

func (m *member) IsBuiltinService(iri string) bool {
	store, ok := members.As[builtinServices](m.inner)
	return ok && store.IsBuiltinService(iri)
}

func (m *member) BuiltinBinds(iri, variable string) (from string, ok bool) {
	if store, ok := members.As[builtinServices](m.inner); ok {
		return store.BuiltinBinds(iri, variable)
	}
	return "", false
}

func (m *member) Accepts(pattern algebra.Op) bool {
	mapping := m.source.atHand()
	if mapping == nil {
		return m.acceptsUnderAnyRules(pattern)
	}
	query, ok := m.rewrite(mapping, members.Request{Pattern: pattern})
	return ok && (query.Pattern == nil || m.inner.Accepts(query.Pattern) || query.Parts() != nil)
}

// acceptsUnderAnyRules takes only one triple pattern, since the size of a join's translation depends on the rules.
func (m *member) acceptsUnderAnyRules(pattern algebra.Op) bool {
	for op := range algebra.All(pattern) {
		if bgp, ok := op.(*algebra.BGP); ok && len(bgp.Patterns) != 1 {
			return false
		}
	}
	query, ok := m.rewrite(new(vocabmap.Mapping), members.Request{Pattern: pattern})
	return ok && (query.Parts() != nil || m.speaksSPARQL() && m.inner.Accepts(query.Pattern))
}

// speaksSPARQL reports whether the inner member takes the unions and tables that rules add to a pattern.
func (m *member) speaksSPARQL() bool {
	table := &algebra.Values{Vars: []string{"x"}, Rows: [][]rdf.Term{{rdf.IRI(rdf.RDFNil)}}}
	return m.inner.Accepts(algebra.UnionOf(table, table))
}

// translate returns the local requests whose solutions together answer a request. There may be none.
func (m *member) translate(ctx context.Context, request members.Request) (*vocabmap.Query, []members.Request, error) {
	mapping, err := m.source.load(ctx)
	if err != nil {
		return nil, nil, err
	}
	query, ok := m.rewrite(mapping, request)
	if !ok {
		return nil, nil, errNotAccepted
	}
	if query.Pattern == nil {
		return query, nil, nil
	}
	patterns := []algebra.Op{query.Pattern}
	support := members.Offer(m.inner, query.Pattern)
	if support != members.Exact && (support != members.Inexact || !m.filtersLoosely(request.Pattern)) {
		if parts := query.Parts(); parts != nil {
			patterns = parts
		} else if !m.inner.Accepts(query.Pattern) {
			return nil, nil, errNotAccepted
		}
	}
	requests := make([]members.Request, len(patterns))
	for i, pattern := range patterns {
		requests[i] = members.Request{
			Pattern: pattern, Vars: query.Vars, KeyVars: request.KeyVars, Keys: query.Keys, Dataset: request.Dataset,
			Wanted: request.Wanted,
		}
	}
	return query, requests, nil
}

var errNotAccepted = errors.New("the pattern cannot be translated through the member's vocabulary mappings")

func (m *member) Estimate(ctx context.Context, request members.Request) (sum members.Estimate, err error) {
	_, requests, err := m.translate(ctx, request)
	if err != nil {
		return sum, err
	}
	for _, local := range requests {
		local.Vars = algebra.Vars(local.Vars).Only(request.Vars) // those whose values are to be counted
		estimate, err := m.inner.Estimate(ctx, local)
		if err != nil {
			return members.Estimate{}, err
		}
		if len(requests) == 1 {
			sum.Columns = estimate.Columns // Local and global terms are about as many.
		}
		sum.Rows += estimate.Rows
		sum.Requests += max(estimate.Requests, 1)
		sum.AtLeast = sum.AtLeast || estimate.AtLeast
	}
	return sum, nil
}

func (m *member) Explain(ctx context.Context, request members.Request) (string, error) {
	explainer, ok := members.As[members.Explainer](m.inner)
	if !ok {
		return "", errors.ErrUnsupported
	}
	_, requests, err := m.translate(ctx, request)
	if err != nil {
		return "", err
	}
	if len(requests) == 0 {
		return "no request: the vocabulary mappings replace a term of the pattern, so nothing matches it", nil
	}
	texts := make([]string, len(requests))
	for i, local := range requests {
		if texts[i], err = explainer.Explain(ctx, local); err != nil {
			return "", err
		}
	}
	return strings.Join(texts, "\n"), nil
}

func (m *member) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	if len(request.KeyVars) > 0 && len(request.Keys) == 0 {
		return nil
	}
	query, requests, err := m.translate(ctx, request)
	if err != nil {
		return err
	}
	sink := newSink(query, request.Vars, m.inner.Traits().Blanks, out)
	err = m.send(ctx, requests, sink)
	if errors.Is(err, members.ErrTooManyKeys) && len(request.Keys) == 1 {
		// The engine cannot split one key, but its local spellings can go one by one.
		if !sink.canRepeatAll() {
			return errors.New("the member's answer for one key was too large, and cannot be asked for again in parts")
		}
		err = m.send(ctx, keyByKey(requests), sink)
	}
	if sink.unsure {
		warnOfBlanks(ctx)
	}
	return err
}

func keyByKey(requests []members.Request) (single []members.Request) {
	for _, request := range requests {
		for request.Keys = range slices.Chunk(request.Keys, 1) {
			single = append(single, request)
		}
	}
	return single
}

// send leaves it to the inner member to fit the local keys into its requests.
func (m *member) send(ctx context.Context, requests []members.Request, sink *sink) error {
	for _, request := range requests {
		if err := sink.startRequest(); err != nil {
			return err
		}
		if err := m.inner.Evaluate(ctx, request, sink); err != nil {
			return err
		}
	}
	return nil
}
