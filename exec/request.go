package exec

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func (c compiler) request(node *plan.Request) operator {
	return func(ctx context.Context, in scope, emit emitFunc) error {
		if node.Member.Each == nil {
			return c.ask(ctx, node, in.keys, emit)
		}
		var dealt [][]Row
		if node.Route != nil {
			dealt = node.Route(in.keys)
		}
		var asked []*plan.Member
		var keys [][]Row
		for i, member := range node.Member.Each {
			if dealt == nil {
				asked, keys = append(asked, member), append(keys, in.keys)
			} else if len(dealt[i]) > 0 {
				asked, keys = append(asked, member), append(keys, dealt[i])
			}
		}
		return sideBySide(ctx, len(asked), emit, func(ctx context.Context, i int, emit emitFunc) error {
			one := *node
			one.Member = asked[i]
			return c.ask(ctx, &one, keys[i], emit)
		})
	}
}

func (c compiler) ask(ctx context.Context, node *plan.Request, keys []Row, emit emitFunc) error {
	request := members.Request{Pattern: node.Pattern, Vars: node.Vars, Dataset: node.Dataset}
	if err := c.addKeys(&request, node, keys); err != nil || len(request.KeyVars) > 0 && len(request.Keys) == 0 {
		return err
	}
	requestCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	received := counter(c.Execution, c.received, node.Member.Name)
	out := &sink{x: c.Execution, node: node, cancel: cancel, blanks: c.nextScope(node.Member)}
	out.batch.emit = func(rows []Row) error {
		received.Add(int64(len(rows)))
		return emit(rows)
	}
	err := node.Member.Source.(members.Evaluator).Evaluate(requestCtx, request, out)
	if emitErr := out.close(err == nil); emitErr != nil {
		return emitErr
	}
	if err = blame(ctx, node.Member.Name, err); c.skips(ctx, err) {
		return nil
	}
	return err
}

// addKeys gives the request the bound columns of those keys that can match at the member.
func (x *Execution) addKeys(request *members.Request, node *plan.Request, keys []Row) error {
	if len(node.KeyVars) == 0 {
		return nil
	}
	columns := boundColumns(keys[0])
	if len(columns) == 0 {
		return nil
	}
	for _, column := range columns {
		request.KeyVars = append(request.KeyVars, node.KeyVars[column])
	}
	var memory arena
	for _, key := range keys {
		sent, unknowable, foreign := pick(memory.row(len(columns)), key, columns), "", false
		for i, term := range sent {
			if !term.IsBlank() && !term.IsTriple() {
				continue
			}
			sent[i] = algebra.MapTerm(term, func(part rdf.Term) rdf.Term {
				if !part.IsBlank() {
					return part
				}
				if label, own := strings.CutPrefix(part.Value(), queryScope(node.Member)); own {
					return rdf.Blank(label)
				}
				if strings.HasPrefix(part.Value(), responseScopes(node.Member)) {
					unknowable = request.KeyVars[i]
				} else {
					foreign = true
				}
				return part
			})
		}
		switch {
		case foreign: // A blank node from another source equals nothing here.
		case unknowable != "":
			return x.blankIdentityError(strconv.Itoa(node.Member.ID), unknowable)
		default:
			request.Keys = append(request.Keys, sent)
		}
	}
	return nil
}

// trickleDelay is how long the rows of a slow response wait for a fuller batch.
const trickleDelay = 10 * time.Millisecond

// sink turns a member's solutions into batches, and its blank node labels into the query's.
type sink struct {
	x      *Execution
	node   *plan.Request
	cancel context.CancelFunc

	mu     sync.Mutex
	batch  batcher
	blanks string
	timer  *time.Timer
	closed bool
	// err is the receiver's error, which is not the member's fault.
	err error
}

func (s *sink) Row(terms []rdf.Term) error {
	if len(terms) != len(s.node.Vars) {
		return fmt.Errorf("it gave a row of %d terms for %d variables", len(terms), len(s.node.Vars))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return s.err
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
	s.closed = !succeeded
	err := s.flush()
	s.closed = true
	return err
}
