package bolt

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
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
	return &Member{descriptor: descriptor, mapping: mapping, database: &database{descriptor: descriptor, client: client},
		keyCheck: keyCheck{turn: make(chan struct{}, 1)}}, nil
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
func (m *Member) Accepts(pattern algebra.Op) bool { return m.mapping.Accepts(pattern) }

// Estimate implements members.Evaluator. Neo4j would plan a query only to count it, which costs more than a batch of keys.
func (m *Member) Estimate(context.Context, members.Request) (members.Estimate, error) {
	return members.Estimate{}, errors.ErrUnsupported
}

// MayMatch implements members.Vocabulary.
func (m *Member) MayMatch(_ context.Context, pattern rdf.Triple) (bool, error) {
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
	query, err := m.translate(ctx, request)
	if err != nil || query.IsEmpty() {
		return err
	}
	if err := m.keyCheck.run(ctx, m.database, m.mapping.Keys()); err != nil {
		return err
	}
	if limit := query.Limit(); limit > 0 {
		rows, complete, err := m.tryLimit(ctx, query, limit)
		if err != nil {
			return err
		}
		if complete {
			for _, row := range rows {
				if err := out.Row(row); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return spool.Relay(ctx, len(request.Vars), func(ctx context.Context, emit spool.RowFunc) error {
		_, err := m.run(ctx, query, 0, emit)
		if errors.Is(err, lpg.ErrEnough) {
			return nil
		}
		return err
	}, out.Row)
}

func (m *Member) translate(ctx context.Context, request members.Request) (*lpg.Query, error) {
	schema, err := m.schemaFor(ctx, request.Pattern)
	if err != nil {
		return nil, err
	}
	return m.mapping.Translate(request, schema)
}

// tryLimit sends the pattern's LIMIT. The answer is not complete if the database stopped there, and too few of its
// records had solutions.
func (m *Member) tryLimit(ctx context.Context, query *lpg.Query, limit int64) (rows [][]rdf.Term, complete bool, err error) {
	records, err := m.run(ctx, query, limit, func(row []rdf.Term) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	if errors.Is(err, lpg.ErrEnough) {
		return rows, true, nil
	}
	return rows, records < limit, err
}

func (m *Member) run(ctx context.Context, query *lpg.Query, limit int64, emit func([]rdf.Term) error) (records int64, err error) {
	reader := query.NewReader(emit, func(message string) { journal.From(ctx).Warn("%s", message) })
	cypher, parameters := query.Cypher(limit)
	err = m.database.run(ctx, statement{cypher: cypher, parameters: parameters, bounded: limit > 0}, func(record []any) error {
		records++
		return reader.Read(record)
	})
	return records, err
}
