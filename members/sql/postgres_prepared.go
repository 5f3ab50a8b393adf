package sql

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// quickRun is the time below which parsing and planning are much of a statement's cost. A slower statement is
	// not prepared, since it has more to lose from a plan that was made for other parameters.
	quickRun = 10 * time.Millisecond
	// maxSlowRuns in a row end the use of a prepared statement. Fewer may be the fault of a busy machine.
	maxSlowRuns = 3
	// maxQuickStatements bounds the memory of one connection, here and at the server.
	maxQuickStatements = 100
)

// quickStatement is a statement that has once run quickly on a connection.
type quickStatement struct {
	// name is "" until the statement comes a second time, and is prepared.
	name     string
	slowRuns int
}

// A resultFunc reads a result, and reports whether it had a row.
type resultFunc func(*pgconn.ResultReader) (started bool, err error)

// execute runs a statement, and prepares it first if it has been quick before.
func (c *postgresConnection) execute(ctx context.Context, text string, values [][]byte, read resultFunc) error {
	began, known := time.Now(), c.quick[text]
	if known != nil && known.slowRuns < maxSlowRuns {
		started, err := c.executePrepared(ctx, known, text, values, read)
		known.slowRuns++
		if time.Since(began) < quickRun {
			known.slowRuns = 0
		}
		if started || !isStale(err) {
			return err
		}
		c.quick = nil
	}
	_, err := read(c.ExecParams(ctx, text, values, nil, nil, nil))
	if err != nil || known != nil || c.quick == nil || time.Since(began) >= quickRun {
		return err
	}
	return c.remember(ctx, text)
}

func (c *postgresConnection) executePrepared(ctx context.Context, s *quickStatement, text string, values [][]byte,
	read resultFunc) (started bool, err error) {
	if s.name == "" {
		// The name comes from the text, so that no other client of a pooler means another statement by it.
		name := fmt.Sprintf("fedquery_%.24x", sha256.Sum256([]byte(text)))
		if _, err := c.Prepare(ctx, name, text, nil); err != nil {
			return false, err
		}
		s.name = name
	}
	return read(c.ExecPrepared(ctx, s.name, values, nil, nil))
}

// isStale reports whether the server lacks a prepared statement or has it already, as happens behind a pooler, or finds
// that the types of its columns have changed.
func isStale(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (refusal.Code == "26000" || refusal.Code == "42P05" || refusal.Routine == "RevalidateCachedQuery")
}

// remember makes room for a quick statement by dropping any other.
func (c *postgresConnection) remember(ctx context.Context, text string) error {
	for other, s := range c.quick {
		if len(c.quick) < maxQuickStatements {
			break
		}
		delete(c.quick, other)
		if s.name == "" {
			continue
		}
		if err := c.Deallocate(ctx, s.name); err != nil {
			return err
		}
	}
	c.quick[text] = &quickStatement{}
	return nil
}
