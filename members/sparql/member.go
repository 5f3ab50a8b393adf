package sparql

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// defaultMaxKeys is as far as Virtuoso's time grows in step with the keys of a batch.
const defaultMaxKeys = 250

// Member is a SPARQL endpoint. It is a [members.Evaluator], a [members.Negotiator], a [members.Explainer] and
// [members.Versioned].
type Member struct {
	settings federation.Member
	client   *access.Client
	// learned holds the store's dialect.
	learned atomic.Int32
	// asksForDigits is set once the store has been seen to round numbers.
	asksForDigits atomic.Bool
	// needsJSON is set once Virtuoso's quicker format has not done for a reply.
	needsJSON atomic.Bool
}

// New returns the member for a descriptor. It makes no request.
func New(settings federation.Member, client *access.Client) *Member {
	return &Member{settings: settings, client: client}
}

// Traits returns fixed facts about the member.
func (m *Member) Traits() members.Traits {
	return members.Traits{
		Kind:             string(federation.SPARQL),
		Parallel:         m.client.Limit(),
		MaxKeys:          cmp.Or(m.settings.BatchSize, defaultMaxKeys),
		BindJoin:         m.settings.BindJoin,
		Blanks:           members.BlanksPerResponse,
		RewritesLiterals: true,
	}
}

// Evaluate sends the solutions of a request to out.
func (m *Member) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	top, group := m.inexactForm(request.Pattern)
	switch {
	case top != nil:
		return m.evaluateTopK(ctx, top, request, out)
	case group != nil:
		return m.evaluateSplit(ctx, group, request, out)
	}
	return m.evaluateExactly(ctx, request, m.sinkFor(ctx, out))
}

// inexactForm returns what a pattern is if the member answers it inexactly, and else nil twice.
func (m *Member) inexactForm(pattern algebra.Op) (*topK, *algebra.Group) {
	switch pattern.(type) {
	case *algebra.Slice, *algebra.Group:
		if m.Offer(pattern) == members.Inexact {
			return asTopK(pattern), asSplittableGroup(pattern)
		}
	}
	return nil, nil
}

// evaluateExactly has the store evaluate the pattern as it stands.
func (m *Member) evaluateExactly(ctx context.Context, request members.Request, sink *cleanSink) error {
	if m.dialect() == unknown && m.hasTagSpellings(ctx, request) {
		if err := m.Learn(ctx); err != nil && ctx.Err() != nil {
			return err // After any other failure, the spellings are sent.
		}
	}
	request.Pattern = m.spelled(ctx, request)
	batches, err := batchesOf(request)
	if err != nil {
		return err
	}
	for i, b := range batches {
		if i > 0 {
			if err := sink.EndResponse(); err != nil {
				return err
			}
		}
		b.spell = func(t rdf.Term) []rdf.Term { return m.keySpellings(ctx, t) }
		err := m.evaluate(ctx, b, sink)
		if sink.err != nil {
			return sink.err
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// spelled returns a request's pattern with its terms as the store needs them.
func (m *Member) spelled(ctx context.Context, request members.Request) algebra.Op {
	pattern := withWritableTerms(request.Pattern)
	if !m.settings.FullPushdown {
		pattern = withTypeGuards(pattern)
	}
	names := namesBeside(pattern, request.Vars...)
	if m.settings.TypedStrings {
		pattern = withBothConstants(pattern, names)
	}
	spell := func(t rdf.Term) []rdf.Term { return m.tagSpellings(ctx, t) }
	return tagSpeller{spell: spell, fresh: names.fresh}.pattern(pattern)
}

// hasTagSpellings reports whether a request would hold a language tag in several spellings.
func (m *Member) hasTagSpellings(ctx context.Context, request members.Request) (found bool) {
	note := func(t rdf.Term) []rdf.Term {
		found = found || len(m.tagSpellings(ctx, t)) > 1
		return nil
	}
	tagSpeller{spell: note}.pattern(request.Pattern) // With no spellings to add, it only visits the terms.
	for _, key := range request.Keys {
		for _, term := range key {
			note(term)
		}
	}
	return found
}

// keySpellings returns the forms in which a key is sent.
func (m *Member) keySpellings(ctx context.Context, t rdf.Term) []rdf.Term {
	if m.settings.TypedStrings && isString(t) {
		return []rdf.Term{t, typed(t)}
	}
	return m.tagSpellings(ctx, t)
}

func (m *Member) evaluate(ctx context.Context, b *batch, out *cleanSink) error {
	query, columns := b.query()
	emit := b.correlate(out)
	var cut *reply
	err := m.receive(ctx, columns, emit, func() (*reply, error) {
		r, err := m.sendSelect(ctx, query, columns)
		if err == nil && r.cutAt > 0 {
			cut = r
			return nil, &cappedError{r.cutAt}
		}
		return r, err
	})
	if cut != nil {
		defer cut.Body.Close()
	}
	// Once rows have gone out, the caller may be unable to take them back and ask again.
	canSplit := len(b.request.Keys) > 1 && !out.used
	pageSize, capped := needsPaging(err)
	switch {
	case canSplit && (capped || refusedForSize(err)):
		return fmt.Errorf("%w: %w", members.ErrTooManyKeys, err)
	case capped:
		return m.page(ctx, query, columns, pageSize, cut, emit, out.EndResponse)
	case refusedForSize(err) && len(b.keys) > 1:
		for _, half := range b.halves() {
			if err := out.EndResponse(); err != nil {
				return err
			}
			if err := m.evaluate(ctx, half, out); err != nil {
				return err
			}
		}
		return nil
	case refusedValue(err) && b.spellOutValues(), refusedPath(err) && b.keyAsFilter():
		return m.evaluate(ctx, b, out)
	}
	return err
}

// Version returns the validator that the endpoint gives the answer to ASK {}, or "".
func (m *Member) Version(ctx context.Context) (string, error) {
	response, err := m.send(ctx, &algebra.Query{Form: algebra.Ask, Pattern: algebra.JoinOf()}, access.Request{})
	if hasStatus(err, http.StatusBadRequest, http.StatusNotAcceptable, http.StatusNotImplemented) {
		return "", nil // It does not take ASK.
	} else if err != nil {
		return "", err
	}
	return access.Validator(response.Header), response.Body.Close()
}

// Explain returns the query that Evaluate would send, with an empty table in place of the keys.
func (m *Member) Explain(ctx context.Context, request members.Request) (string, error) {
	top, group := m.inexactForm(request.Pattern)
	switch {
	case top != nil:
		request.Pattern, request.KeyVars = top.portable(top.limit, request.Vars), nil
	case group != nil:
		request.Pattern = split(group, request.Vars).grouped()
		request.Vars = algebra.Possible(request.Pattern)
	}
	request.Pattern = m.spelled(ctx, request)
	query, _ := (&batch{request: request, styles: make([]style, len(request.KeyVars))}).query()
	return text(query), nil
}
