package bolt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/lpg"
)

// schemaCypher lists each name with its lpg.NameKind.
const schemaCypher = `CALL db.labels() YIELD label RETURN 0 AS kind, label AS name
UNION ALL
CALL db.relationshipTypes() YIELD relationshipType RETURN 1 AS kind, relationshipType AS name
UNION ALL
CALL db.propertyKeys() YIELD propertyKey RETURN 2 AS kind, propertyKey AS name`

// knownSchema is kept for one query only, so that a type that is added later is not missed.
type knownSchema struct {
	mu     sync.Mutex
	asked  bool
	schema atomic.Pointer[lpg.Schema]
}

// schemaFor returns nil if the pattern needs no schema.
func (m *Member) schemaFor(ctx context.Context, pattern algebra.Op) (*lpg.Schema, error) {
	if !m.mapping.NeedsSchema(pattern) {
		return nil, nil
	}
	return m.schema(ctx)
}

// schema returns nil if the user may not list the names.
func (m *Member) schema(ctx context.Context) (*lpg.Schema, error) {
	known := journal.PerQuery[knownSchema](ctx, m)
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.asked {
		return known.schema.Load(), nil
	}
	schema := &lpg.Schema{}
	err := m.database.run(ctx, statement{cypher: schemaCypher, bounded: true}, func(record []any) error {
		for kind := range schema {
			if len(record) == 2 && record[0] == int64(kind) {
				schema[kind] = append(schema[kind], fmt.Sprint(record[1]))
				return nil
			}
		}
		return errors.New("its list of labels, edge types and properties is ill-formed")
	})
	if err == nil {
		known.schema.Store(schema)
	} else if !hasCode(err, forbidden) {
		return nil, err
	}
	known.asked = true
	return known.schema.Load(), nil
}

// settled returns the flag that is set once a term needs no warning, or no further one, in this query.
func (m *Member) settled(ctx context.Context, term rdf.Term) *atomic.Bool {
	type key struct {
		member *Member
		term   rdf.Term
	}
	return journal.PerQuery[atomic.Bool](ctx, key{m, term})
}

// excuse notes a pattern that source selection asks about. It stands outside SERVICE, where another member may answer
// it.
func (m *Member) excuse(ctx context.Context, pattern rdf.Triple) {
	m.settled(ctx, pattern.Predicate).Store(true)
	m.settled(ctx, pattern.Object).Store(true)
	if pattern.Object.IsTriple() {
		m.excuse(ctx, pattern.Object.Triple())
	}
}

// warnOfUnknowns names the predicates and labels that left a request without solutions. It reads the schema only if
// there is a sign of one. The summary is nil if nothing was sent.
func (m *Member) warnOfUnknowns(ctx context.Context, request members.Request, summary neo4j.ResultSummary) {
	mayHave := func(kind lpg.NameKind, name string) bool { return !isSuspect(request, summary, kind, name) }
	if schema := journal.PerQuery[knownSchema](ctx, m).schema.Load(); schema != nil {
		mayHave = schema.Has
	}
	isOpen := func(unknown lpg.Unknown) bool { return !m.settled(ctx, unknown.Term).Load() }
	if !slices.ContainsFunc(m.mapping.Unknowns(request.Pattern, mayHave), isOpen) {
		return
	}
	schema, err := m.schema(ctx)
	if err != nil || schema == nil {
		return // The answer is right without the warning.
	}
	for _, unknown := range m.mapping.Unknowns(request.Pattern, schema.Has) {
		if m.settled(ctx, unknown.Term).Swap(true) {
			continue
		}
		what := "edge type or property"
		if unknown.IsLabel {
			what = "label"
		}
		message := fmt.Sprintf("member <%s> has no %s %v, so that pattern matches nothing",
			m.database.client.Member(), what, unknown.Term)
		if nearest := m.mapping.Nearest(unknown, schema); nearest != "" {
			message += "; the nearest is " + nearest
		}
		members.Warn(ctx, message)
	}
}

var unknownNameCodes = [...]string{
	lpg.Label:    "Neo.ClientNotification.Statement.UnknownLabelWarning",
	lpg.Type:     "Neo.ClientNotification.Statement.UnknownRelationshipTypeWarning",
	lpg.Property: "Neo.ClientNotification.Statement.UnknownPropertyKeyWarning",
}

// isSuspect reports whether a reply suggests that the database lacks a name. Neo4j 5 says so in a notification.
// Neo4j 4 does not, so there any empty reply is a sign, except one to a batch of keys, which is often empty.
func isSuspect(request members.Request, summary neo4j.ResultSummary, kind lpg.NameKind, name string) bool {
	switch {
	case summary == nil:
		return false
	case summary.Server().ProtocolVersion().Major < 5:
		return len(request.KeyVars) == 0
	}
	return slices.ContainsFunc(summary.Notifications(), func(n neo4j.Notification) bool {
		return n.Code() == unknownNameCodes[kind] && strings.Contains(n.Description(), name)
	})
}
