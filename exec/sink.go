package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

// trickleDelay is how long the rows of a slow response wait for a fuller batch.
const trickleDelay = 10 * time.Millisecond

// sink turns a member's solutions into batches, and its blank node labels into the query's.
type sink struct {
	x      *Execution
	node   *plan.Request
	cancel context.CancelFunc
	// keys are those of the request. Every row must have one of them in its keyColumns.
	keys       keySet
	keyColumns []int

	mu     sync.Mutex
	batch  batcher
	blanks string
	timer  *time.Timer
	closed bool
	// err is the receiver's error, which is not the member's fault.
	err error
	// breach is set once the member has given a row that breaks its contract.
	breach error
}

var errSinkClosed = errors.New("the request has ended")

func (s *sink) expectKeys(request members.Request) {
	s.keyColumns = columnsOf(request.Vars, request.KeyVars)
	columns := allColumns(len(request.KeyVars))
	for _, key := range request.Keys {
		s.keys.intern(key, columns)
	}
}

// check refuses a row that answers no key. The join could only drop it, and the answer would be short.
func (s *sink) check(row Row) error {
	if len(row) != len(s.node.Vars) {
		return fmt.Errorf("it gave a row of %d terms for %d variables", len(row), len(s.node.Vars))
	}
	if len(s.keyColumns) == 0 || s.keys.find(row, s.keyColumns) >= 0 {
		return nil
	}
	var bindings []string
	for _, column := range s.keyColumns {
		value := "unbound"
		if !row[column].IsZero() {
			value = "= " + expr.ShowTerm(row[column])
		}
		bindings = append(bindings, "?"+s.node.Vars[column]+" "+value)
	}
	return fmt.Errorf("it gave a row with %s, which is not among the keys that it was sent; "+
		"a row must carry its key as it was sent", strings.Join(bindings, ", "))
}

func (s *sink) Row(terms []rdf.Term) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errSinkClosed
	}
	if s.breach == nil {
		s.breach = s.check(terms)
	}
	if err := cmp.Or(s.err, s.breach); err != nil {
		return err
	}
	if len(s.batch.rows) == 0 && s.timer == nil {
		s.timer = time.AfterFunc(trickleDelay, s.flushLate)
	}
	row := s.batch.row(len(terms))
	for i, term := range terms {
		row[i] = Scoped(term, s.blanks)
	}
	s.err = s.batch.push(row)
	return s.err
}

func (s *sink) EndResponse() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blanks = s.x.nextScope(s.node.Member)
	return s.flush()
}

func (s *sink) flush() error {
	if s.err == nil && !s.closed {
		s.err = s.batch.flush()
	}
	return s.err
}

func (s *sink) flushLate() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = nil
	if s.flush() != nil {
		s.cancel()
	}
}

// close sends the last rows of a request that succeeded, and returns the receiver's error.
func (s *sink) close(succeeded bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer != nil {
		s.timer.Stop()
	}
	s.closed = !succeeded || s.breach != nil
	err := s.flush()
	s.closed = true
	return err
}
