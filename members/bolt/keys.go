package bolt

import (
	"context"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/wrappers/lpg"
)

// keyCheck makes sure, once, that no two nodes have one key. Such nodes would be one resource in the view, but two to
// Cypher, so joins through them would silently lose rows.
type keyCheck struct {
	turn   *semaphore.Weighted
	passed bool
}

const uniqueKeysCypher = `SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties
WHERE entityType = 'NODE' AND (type ENDS WITH 'UNIQUENESS' OR type ENDS WITH 'KEY') AND size(properties) = 1
RETURN labelsOrTypes[0], properties[0]`

func (c *keyCheck) run(ctx context.Context, db *database, keys []lpg.NodeKey) error {
	if err := c.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.turn.Release(1)
	if c.passed || len(keys) == 0 {
		return nil
	}
	constrained := map[string]bool{}
	err := db.run(ctx, statement{cypher: uniqueKeysCypher, bounded: true}, func(record []any) error {
		constrained[fmt.Sprintf("%q", record)] = true
		return nil
	})
	if err != nil && !hasCode(err, forbidden) {
		return err
	}
	for _, key := range keys {
		if constrained[fmt.Sprintf("%q", []string{key.Label, key.Property})] {
			continue
		}
		cypher, parameters := key.DuplicateQuery()
		err := db.run(ctx, statement{cypher: cypher, parameters: parameters, bounded: true}, func(record []any) error {
			return fmt.Errorf("several nodes with the label %q have %q as their %q, "+
				"so fq:nodeKey would give them one IRI; choose a property that is unique",
				key.Label, record, key.Property)
		})
		if err != nil {
			return err
		}
		journal.From(ctx).Warn("member <%s> shows no constraint on the key of the label %q, "+
			"so those nodes were read to check it, and lookups may have no index; run in Neo4j: %s",
			db.client.Member(), key.Label, key.Constraint())
	}
	c.passed = true
	return nil
}
