package bolt

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/lpg"
)

const defaultBatchSize = 5000

// Member is a Neo4j database.
type Member struct {
	descriptor federation.Member
	mapping    *lpg.Mapping
	database   *database
	keyCheck   keyCheck
}

// New returns the member for a descriptor. It connects when it is first asked for data.
func New(descriptor federation.Member, client *access.Client) (*Member, error) {
	mapping, ok := descriptor.Mapping.(*lpg.Mapping)
	if descriptor.Mapping == nil {
		mapping = lpg.Default()
	} else if !ok {
		return nil, diag.Errorf("the mapping of member <%s> is not one for a property graph", client.Member())
	}
	return &Member{
		descriptor: descriptor, mapping: mapping, database: &database{descriptor: descriptor, client: client},
		keyCheck: keyCheck{turn: semaphore.NewWeighted(1)},
	}, nil
}

// Traits implements members.Member.
func (m *Member) Traits() members.Traits {
	return members.Traits{
		Kind:     string(federation.Bolt),
		Parallel: m.database.client.Limit(),
		MaxKeys:  cmp.Or(m.descriptor.BatchSize, defaultBatchSize),
		BindJoin: m.descriptor.BindJoin,
		Blanks:   members.BlanksPerQuery,
	}
}

// Accepts implements members.Evaluator.
func (m *Member) Accepts(pattern algebra.Op) bool { return m.Offer(pattern) == members.Exact }

// Offer implements members.Negotiator.
func (m *Member) Offer(pattern algebra.Op) members.Support { return m.mapping.Offer(pattern) }

// Learn implements members.Negotiator. No offer is undecided, since the same Cypher suits every version.
func (m *Member) Learn(context.Context) error { return nil }

// Estimate implements members.Evaluator. A count would take a round trip, which costs more than a batch of keys.
func (m *Member) Estimate(context.Context, members.Request) (members.Estimate, error) {
	return members.Estimate{}, errors.ErrUnsupported
}

// MayMatch implements members.Vocabulary.
func (m *Member) MayMatch(ctx context.Context, pattern rdf.Triple) (bool, error) {
	m.excuse(ctx, pattern)
	return m.mapping.MayMatch(pattern), nil
}

// Explain implements members.Explainer.
func (m *Member) Explain(ctx context.Context, request members.Request) (string, error) {
	schema, err := m.schemaFor(ctx, request.Pattern)
	if err != nil {
		return "", err
	}
	return m.mapping.Explain(request, schema)
}

// Close closes the connections.
func (m *Member) Close() error { return m.database.close() }

// Evaluate implements members.Evaluator.
func (m *Member) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	schema, err := m.schemaFor(ctx, request.Pattern)
	if err != nil {
		return err
	}
	query, err := m.mapping.Translate(request, schema)
	if err != nil {
		return err
	}
	var last reply
	if !query.IsEmpty() {
		last, err = m.answer(ctx, query, len(request.Vars), out)
	}
	if err == nil && !last.hasSolutions {
		m.warnOfUnknowns(ctx, request, last.summary)
	}
	return err
}

// reply describes the outcome of one run of a query.
type reply struct {
	hasSolutions bool
	// isEnough is false if a limit cut off solutions that are wanted.
	isEnough bool
	summary  neo4j.ResultSummary
}

// limitGrowth is the factor by which a limit grows while it leaves too few solutions.
const limitGrowth = 16

func (m *Member) answer(ctx context.Context, query *lpg.Query, width int, out members.Sink) (last reply, err error) {
	if err := m.keyCheck.run(ctx, m.database, m.mapping.Keys()); err != nil {
		return last, err
	}
	for limit := query.Limit(); limit > 0 && limit <= lpg.MaxLimit; limit *= limitGrowth {
		var rows [][]rdf.Term
		last, err = m.run(ctx, query, limit, func(row []rdf.Term) error {
			rows = append(rows, slices.Clone(row))
			return nil
		})
		if err != nil {
			return last, err
		}
		if last.isEnough {
			return last, sendAll(rows, out)
		}
	}
	err = spool.Relay(ctx, width, func(ctx context.Context, emit spool.RowFunc) (err error) {
		last, err = m.run(ctx, query, 0, emit)
		return err
	}, out.Row)
	return last, err
}

func sendAll(rows [][]rdf.Term, out members.Sink) error {
	for _, row := range rows {
		if err := out.Row(row); err != nil {
			return err
		}
	}
	return nil
}

// run sends a query with a limit, or with none for 0.
func (m *Member) run(ctx context.Context, query *lpg.Query, limit int64, emit spool.RowFunc) (r reply, err error) {
	reader, s := query.NewReader(emit), statement{bounded: limit > 0, summary: &r.summary}
	s.cypher, s.parameters = query.Cypher(lpg.Options{Limit: limit})
	s.cypherForVersion4, _ = query.Cypher(lpg.Options{Limit: limit, NoIndexHints: true})
	err = m.database.run(ctx, s, reader.Read)
	r.hasSolutions, r.isEnough = reader.Solutions() > 0, reader.IsEnough(limit)
	return r, err
}
