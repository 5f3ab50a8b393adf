package sparql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	// defaultMaxKeys is as far as Virtuoso's time grows in step with the keys of a batch.
	defaultMaxKeys = 250
	// countLimit is where an estimate stops counting.
	countLimit = 10_000
)

// Member is a SPARQL endpoint. It is a [members.Evaluator], a [members.Explainer] and [members.Versioned].
type Member struct {
	settings federation.Member
	client   *access.Client
	// conforms is nil until the store has shown what it is.
	conforms atomic.Pointer[bool]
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
	request.Pattern = m.spelled(request)
	batches, err := batchesOf(request)
	if err != nil {
		return err
	}
	sink := &cleanSink{Sink: out, ctx: ctx, member: m}
	for i, b := range batches {
		if i > 0 {
			if err := sink.EndResponse(); err != nil {
				return err
			}
		}
		b.bothSpellings = m.settings.TypedStrings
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
func (m *Member) spelled(request members.Request) algebra.Op {
	pattern := withWritableTerms(request.Pattern)
	if !m.settings.FullPushdown {
		pattern = withTypeGuards(pattern)
	}
	if m.settings.TypedStrings {
		return withBothConstants(pattern, algebra.Mentioned(pattern).With(request.Vars...))
	}
	return pattern
}

func (m *Member) evaluate(ctx context.Context, b *batch, out *cleanSink) error {
	query, columns := b.query()
	emit := b.correlate(out)
	err := m.fetch(ctx, query, columns, emit)
	// Once rows have gone out, the caller may be unable to take them back and ask again.
	canSplit := len(b.request.Keys) > 1 && !out.used
	pageSize, capped := needsPaging(err)
	switch {
	case canSplit && (capped || refusedForSize(err)):
		return fmt.Errorf("%w: %w", members.ErrTooManyKeys, err)
	case capped:
		return m.page(ctx, query, columns, pageSize, emit, out.EndResponse)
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

// Estimate counts the solutions of a pattern, up to a limit.
func (m *Member) Estimate(ctx context.Context, request members.Request) (members.Estimate, error) {
	for op := range algebra.All(request.Pattern) {
		if _, ok := op.(*algebra.Service); ok && !isLabelService(op) {
			return members.Estimate{}, errors.ErrUnsupported // Counting would call the other service.
		}
	}
	pattern := m.spelled(request)
	first := &algebra.Slice{Input: selecting(pattern, nil), Limit: countLimit}
	rows, err := m.count(ctx, first, request.Dataset, false)
	return members.Estimate{Rows: rows, AtLeast: rows >= countLimit, Requests: 1}, err
}

// count returns the number of solutions of a subquery.
func (m *Member) count(ctx context.Context, op algebra.Op, dataset *algebra.Dataset, retry bool) (int64, error) {
	name := freshName("count", algebra.Mentioned(op))
	group := &algebra.Group{Input: op, Aggregates: []algebra.Aggregate{{Var: name, Name: "COUNT"}}}
	query := &algebra.Query{Pattern: &algebra.Project{Input: group, Vars: []string{name}}, Dataset: dataset}
	response, err := m.send(ctx, query, retry)
	if err != nil {
		return 0, err
	}
	count := int64(-1)
	err = m.read(response, []string{name}, func(row []rdf.Term) (err error) {
		count, err = strconv.ParseInt(row[0].Value(), 10, 64)
		return err
	})
	if err == nil && count < 0 {
		err = errors.New("the reply holds no count")
	}
	return max(count, 0), err
}

// Version returns the validator that the endpoint gives the answer to ASK {}, or "".
func (m *Member) Version(ctx context.Context) (string, error) {
	response, err := m.send(ctx, &algebra.Query{Form: algebra.Ask, Pattern: algebra.JoinOf()}, true)
	if hasStatus(err, http.StatusBadRequest, http.StatusNotAcceptable, http.StatusNotImplemented) {
		return "", nil // It does not take ASK.
	} else if err != nil {
		return "", err
	}
	return access.Validator(response.Header), response.Body.Close()
}

// Explain returns the query that Evaluate would send, with an empty table in place of the keys.
func (m *Member) Explain(_ context.Context, request members.Request) (string, error) {
	request.Pattern = m.spelled(request)
	query, _ := (&batch{request: request, styles: make([]style, len(request.KeyVars))}).query()
	return text(query), nil
}
