package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// Member is a database.
type Member struct {
	descriptor federation.Member
	// mapping is nil for the Direct Mapping.
	mapping  *rml.Mapping
	database *database

	learning *semaphore.Weighted
	schema   atomic.Pointer[schema]
}

// New returns the member for a descriptor. It connects when it is first asked about its data.
func New(descriptor federation.Member, client *access.Client) (*Member, error) {
	mapping, ok := descriptor.Mapping.(*rml.Mapping)
	if ok {
		_, others := mapping.Relational()
		ok = others == 0
	}
	if !ok && descriptor.Mapping != nil {
		return nil, diag.Errorf("the mapping of member <%s> is not one for a database", client.Member())
	}
	address, err := url.Parse(descriptor.Address)
	if err != nil || dialectOf(address) == nil {
		return nil, diag.Errorf("the address of member <%s> must start with postgres://, mysql://, trino:// or sqlite:",
			client.Member())
	}
	return &Member{
		descriptor: descriptor, mapping: mapping, learning: semaphore.NewWeighted(1),
		database: &database{dialect: dialectOf(address), address: address, access: descriptor.Access, client: client},
	}, nil
}

// Traits implements members.Member.
func (m *Member) Traits() members.Traits {
	return members.Traits{
		Kind:     string(federation.SQL),
		Parallel: m.database.client.Limit(),
		MaxKeys:  cmp.Or(m.descriptor.BatchSize, m.database.dialect.maxKeys),
		BindJoin: m.descriptor.BindJoin,
		Blanks:   members.BlanksPerQuery,
	}
}

// Close closes the connections.
func (m *Member) Close() error {
	m.database.close()
	return nil
}

// Learn implements members.Negotiator. It reads the schema, and fails if the mapping does not fit it.
func (m *Member) Learn(ctx context.Context) error {
	_, err := m.learnt(ctx)
	return err
}

func (m *Member) learnt(ctx context.Context) (*schema, error) {
	if s := m.schema.Load(); s != nil {
		return s, nil
	}
	if err := m.learning.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer m.learning.Release(1)
	if s := m.schema.Load(); s != nil {
		return s, nil
	}
	var rules []rml.Rule
	base := m.descriptor.Relational.BaseIRI
	if m.mapping == nil {
		base = cmp.Or(base, namespaceOf(m.database.client.Member()))
	} else {
		rules = append([]rml.Rule{}, m.mapping.Rules()...)
	}
	s, err := readSchema(ctx, m.database, rules, base)
	if err != nil {
		return nil, err
	}
	m.schema.Store(s)
	return s, nil
}

// namespaceOf returns the default base IRI of a member's Direct Mapping.
func namespaceOf(serviceIRI string) string {
	namespace, _, _ := strings.Cut(serviceIRI, "#")
	return strings.TrimSuffix(namespace, "/") + "/"
}

// Offer implements members.Negotiator.
func (m *Member) Offer(pattern algebra.Op) members.Support {
	if bgp, ok := pattern.(*algebra.BGP); ok && len(bgp.Patterns) == 1 && !hasTripleTerm(bgp.Patterns[0]) {
		return members.Exact
	}
	s := m.schema.Load()
	if s == nil {
		return members.Undecided
	}
	plan, _, err := s.translate(members.Request{Pattern: pattern, Vars: algebra.Possible(pattern)})
	switch {
	case err != nil:
		return members.Declined
	case plan.Inexact:
		return members.Inexact
	}
	return members.Exact
}

func hasTripleTerm(pattern rdf.Triple) bool {
	return pattern.Subject.IsTriple() || pattern.Object.IsTriple()
}

// Accepts implements members.Evaluator.
func (m *Member) Accepts(pattern algebra.Op) bool { return m.Offer(pattern) == members.Exact }

// MayMatch implements members.Vocabulary.
func (m *Member) MayMatch(ctx context.Context, pattern rdf.Triple) (bool, error) {
	if m.schema.Load() == nil && m.mapping != nil && !m.mapping.MayMatch(pattern) {
		return false, nil // A query that has no use for the database does not depend on its being up.
	}
	s, err := m.learnt(ctx)
	if err != nil {
		return true, err
	}
	return s.view.MayMatch(pattern), nil
}

// Predicates returns the predicates that the view names, for suggestions.
func (m *Member) Predicates(ctx context.Context) []string {
	if m.mapping != nil {
		return m.mapping.PredicateIRIs()
	}
	s, err := m.learnt(ctx)
	if err != nil {
		return nil
	}
	return s.view.Predicates()
}

// Estimate implements members.Evaluator, from the statistics that came with the schema.
func (m *Member) Estimate(ctx context.Context, request members.Request) (members.Estimate, error) {
	s, err := m.learnt(ctx)
	if err != nil {
		return members.Estimate{}, err
	}
	plan, err := s.view.Unfold(members.Request{Pattern: request.Pattern, Vars: algebra.Possible(request.Pattern)})
	if err != nil {
		return members.Estimate{}, errors.ErrUnsupported
	}
	return plan.Estimate(), nil
}

// step is a statement, with what makes results of its rows.
type step struct {
	statement
	take func(unfold.Cells) error
}

// steps returns the statements that answer a request: one, unless a triple pattern needs scans.
func (s *schema) steps(request members.Request, emit func([]rdf.Term) error) ([]step, error) {
	plan, printed, err := s.translate(request)
	switch {
	case err == nil && plan.Query == nil:
		return nil, nil
	case err == nil:
		return []step{{printed, plan.Reader(emit)}}, nil
	case !errors.Is(err, unfold.ErrUnsupported):
		return nil, err
	}
	if scans, ok := s.view.Scans(request); ok {
		return s.scanSteps(scans, unfold.Matcher(request, emit))
	}
	return nil, err
}

func (s *schema) scanSteps(scans []*unfold.Scan, emit func(rdf.Quad) error) (steps []step, err error) {
	for _, scan := range scans {
		printed, err := s.print(scan.Query)
		if errors.Is(err, unfold.ErrUnsupported) {
			return nil, errors.New("a join condition of the mapping compares columns whose types the database cannot " +
				"write alike; convert one of them in a view")
		}
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{printed, scan.Reader(emit)})
	}
	return steps, nil
}

// Explain implements members.Explainer.
func (m *Member) Explain(ctx context.Context, request members.Request) (string, error) {
	s, err := m.learnt(ctx)
	if err != nil {
		return "", err
	}
	steps, err := s.steps(request, nil)
	if err != nil {
		return "", err
	}
	var texts []string
	for _, step := range steps {
		text := step.text
		for i, value := range step.parameters {
			text += fmt.Sprintf("\n-- %s%d = %.200q", s.dialect.placeholder, i+1, fmt.Sprint(value))
		}
		texts = append(texts, text)
	}
	return cmp.Or(strings.Join(texts, "\n\n"), "-- The mapping gives nothing that matches."), nil
}

// Evaluate implements members.Evaluator.
func (m *Member) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	if len(request.KeyVars) > 0 && len(request.Keys) == 0 {
		return ctx.Err()
	}
	return m.relay(ctx, len(request.Vars), out.Row, func(s *schema, emit spool.RowFunc) ([]step, error) {
		return s.steps(request, emit)
	})
}

// Dump gives emit each quad of the mapping, perhaps more than once, and returns its errors unchanged.
func (m *Member) Dump(ctx context.Context, emit func(rdf.Quad) error) error {
	consume := func(row []rdf.Term) error {
		return emit(rdf.Quad{Triple: rdf.Triple{Subject: row[0], Predicate: row[1], Object: row[2]}, Graph: row[3]})
	}
	return m.relay(ctx, 4, consume, func(s *schema, emit spool.RowFunc) ([]step, error) {
		row := make([]rdf.Term, 4)
		return s.scanSteps(s.view.Dump(), func(q rdf.Quad) error {
			return emit(append(row[:0], q.Subject, q.Predicate, q.Object, q.Graph))
		})
	})
}

// relay runs steps beside the consumer of their rows, so that a slow one holds no connection.
func (m *Member) relay(ctx context.Context, width int, consume spool.RowFunc,
	prepare func(*schema, spool.RowFunc) ([]step, error)) error {
	s, err := m.learnt(ctx)
	if err != nil {
		return err
	}
	return spool.Relay(ctx, width, func(ctx context.Context, emit spool.RowFunc) error {
		steps, err := prepare(s, emit)
		for _, step := range steps {
			if err := m.database.run(ctx, step.statement, step.take); err != nil {
				return err
			}
		}
		return cmp.Or(err, ctx.Err())
	}, consume)
}
