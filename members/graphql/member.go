package graphql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	wrapper "github.com/fedquery/fedquery/wrappers/graphql"
)

const defaultBatchSize = 200

// Member answers patterns over the RDF view of a GraphQL API.
type Member struct {
	config wrapper.Config
	traits members.Traits
	server *server
	// view is nil until the schema is known. turn is held while it is being asked for.
	view atomic.Pointer[wrapper.View]
	turn *semaphore.Weighted
}

var _ interface {
	members.Evaluator
	members.Negotiator
	members.Restricted
	members.Explainer
	members.Vocabulary
} = (*Member)(nil)

// New returns the member for a descriptor. It makes no request.
func New(descriptor federation.Member, client *access.Client) (*Member, error) {
	config, ok := descriptor.Mapping.(wrapper.Config)
	if !ok && descriptor.Mapping != nil {
		return nil, diag.Errorf("member <%s> has the Mapping of another protocol", client.Member())
	}
	config.PlainIntegers = descriptor.NormalizeIntegers
	m := &Member{
		config: config, turn: semaphore.NewWeighted(1),
		server: &server{
			client: client, address: descriptor.Address, pageSize: cmp.Or(config.PageSize, wrapper.DefaultPageSize),
			inFlight: semaphore.NewWeighted(int64(client.Limit())),
		},
		traits: members.Traits{
			Kind: string(federation.GraphQL), Parallel: client.Limit(), MaxKeys: cmp.Or(descriptor.BatchSize, defaultBatchSize),
			BindJoin: descriptor.BindJoin, Blanks: members.BlanksPerQuery, Metered: true,
		},
	}
	m.server.maxFields.Store(int64(m.traits.MaxKeys))
	return m, nil
}

// Traits implements [members.Member].
func (m *Member) Traits() members.Traits { return m.traits }

// Accepts takes the basic graph patterns that make one nested query. The engine joins those.
func (m *Member) Accepts(pattern algebra.Op) bool {
	bgp, ok := pattern.(*algebra.BGP)
	return ok && wrapper.IsTree(bgp.Patterns)
}

// Estimate has no answer, since GraphQL has no way to count.
func (m *Member) Estimate(context.Context, members.Request) (members.Estimate, error) {
	return members.Estimate{}, errors.ErrUnsupported
}

// Reaches implements [members.Restricted].
func (m *Member) Reaches(ctx context.Context, pattern algebra.Op, keyVars []string) error {
	_, err := m.plan(ctx, pattern, keyVars)
	return err
}

// Explain implements [members.Explainer].
func (m *Member) Explain(ctx context.Context, request members.Request) (string, error) {
	plan, err := m.plan(ctx, request.Pattern, request.KeyVars)
	if err != nil {
		return "", err
	}
	return plan.Explain(), nil
}

// MayMatch implements [members.Vocabulary]. It asks for the schema only if the prefixes leave the matter open.
func (m *Member) MayMatch(ctx context.Context, pattern rdf.Triple) (bool, error) {
	if !m.config.MayMatch(pattern) {
		return false, nil
	}
	view, err := m.knownView(ctx)
	return err != nil || view.MayMatch(pattern), err
}

// CanHave is MayMatch as far as it is known without a request.
func (m *Member) CanHave(pattern rdf.Triple) bool { return m.config.MayMatch(pattern) }

// Evaluate implements [members.Evaluator].
func (m *Member) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	plan, err := m.plan(ctx, request.Pattern, request.KeyVars)
	if err != nil {
		return err
	}
	m.warnOfUnknownProperties(ctx, shapeOf(request.Pattern).triples)
	err = plan.Run(ctx, m.server, wrapper.Request{
		Keys: request.Keys, Vars: request.Vars, Row: out.Row, EndResponse: out.EndResponse, Places: &m.server.memory(ctx).places,
		Wanted: request.Wanted,
	})
	if errors.Is(err, wrapper.ErrUnreachable) {
		return unreachableError{err}
	}
	return err
}

// unreachableError is a [members.ErrUnreachable] whose own message says it all.
type unreachableError struct{ error }

func (unreachableError) Unwrap() error { return members.ErrUnreachable }

func (m *Member) plan(ctx context.Context, pattern algebra.Op, keyVars []string) (*wrapper.Plan, error) {
	shape := shapeOf(pattern)
	if shape.triples == nil {
		return nil, errors.New("it was given a pattern that it does not accept")
	}
	view, err := m.knownView(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := view.Plan(shape.triples.Patterns, keyVars, shape.conditions...)
	if err != nil {
		return nil, unreachableError{err}
	}
	if shape.first != nil {
		return cmp.Or(plan.Sorted(*shape.first), plan), nil
	}
	return plan, nil
}

// warnOfUnknownProperties tells why a pattern with a misspelt property matches nothing.
func (m *Member) warnOfUnknownProperties(ctx context.Context, bgp *algebra.BGP) {
	view := m.view.Load()
	for _, t := range bgp.Patterns {
		use, iri := rdf.Triple{Predicate: t.Predicate}, t.Predicate.Value()
		if !t.Predicate.IsIRI() || iri == rdf.RDFType || !m.config.MayMatch(use) {
			continue
		}
		if known := view.Properties(); len(known) > 0 && !slices.Contains(known, iri) {
			nearest := diag.Nearest(iri, known)
			// The likeliest slip is a field's name without its type.
			if i := slices.IndexFunc(known, func(property string) bool { return strings.HasPrefix(property, iri+"_of_") }); i >= 0 {
				nearest = known[i]
			}
			m.server.Warn(ctx, false, fmt.Sprintf("it has no property <%s>; the nearest is <%s>", iri, nearest))
		}
	}
}

// knownView returns the view, after introspection if this is its first use. A failure holds for the rest of its query.
func (m *Member) knownView(ctx context.Context) (*wrapper.View, error) {
	if view := m.view.Load(); view != nil {
		return view, ctx.Err()
	}
	if err := m.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer m.turn.Release(1)
	failure := journal.PerQuery[error](ctx, m)
	if view := m.view.Load(); view != nil || *failure != nil {
		return view, *failure
	}
	schema, err := m.schema(ctx)
	if err != nil {
		if ctx.Err() == nil {
			*failure = err
		}
		return nil, err
	}
	for _, coordinate := range m.config.Complete {
		if !schema.HasField(coordinate) {
			m.server.Warn(ctx, false, "fq:completeField names "+coordinate+", which the schema does not have")
		}
	}
	view := wrapper.NewView(schema, m.config)
	for _, fault := range view.Faults() {
		m.server.Warn(ctx, false, fault)
	}
	m.view.Store(view)
	return view, nil
}

func (m *Member) schema(ctx context.Context) (*wrapper.Schema, error) {
	if m.config.Schema != nil {
		return m.config.Schema, nil
	}
	data, err := m.server.post(ctx, wrapper.Query{Text: wrapper.Introspection}, "introspection")
	if err == nil {
		var schema *wrapper.Schema
		if schema, err = wrapper.ParseIntrospection(data); err == nil {
			return schema, nil
		}
	}
	advice := ""
	if _, refused := errors.AsType[*replyError](err); refused || strings.Contains(strings.ToLower(err.Error()), "introspection") {
		advice = "; if introspection is off, name the schema's SDL file with fq:schemaFile"
	}
	if _, refused := errors.AsType[*access.StatusError](err); refused {
		err = errors.New(err.Error()) // A handler such as fq:NoResults is for data. Without a schema nothing is known.
	}
	return nil, m.server.client.RedactError(fmt.Errorf("asking for its schema: %w%s", err, advice))
}
