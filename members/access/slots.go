package access

import (
	"container/list"
	"context"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
)

// slots limits the requests in flight. Queries take turns at a freed slot, so one that has queued a thousand requests
// delays another by one request at most. A query is known by its journal.
type slots struct {
	mu sync.Mutex
	// used is above limit only after a resize.
	used, limit int
	turns       list.List // of *queue, the next to be served first
	queues      map[*journal.Journal]*queue
}

// queue holds the waiting requests of one query.
type queue struct {
	query   *journal.Journal
	turn    *list.Element
	waiters list.List // of chan struct{}, closed to hand over a slot
}

func newSlots(limit int) *slots {
	return &slots{limit: limit, queues: map[*journal.Journal]*queue{}}
}

func (s *slots) acquire(ctx context.Context) error {
	s.mu.Lock()
	if s.used < s.limit {
		s.used++
		s.mu.Unlock()
		return nil
	}
	query := journal.From(ctx)
	q := s.queues[query]
	if q == nil {
		q = &queue{query: query}
		q.turn = s.turns.PushBack(q)
		s.queues[query] = q
	}
	granted := make(chan struct{})
	waiter := q.waiters.PushBack(granted)
	s.mu.Unlock()

	select {
	case <-granted:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-granted:
		s.used--
		s.handOver()
	default:
		s.remove(q, waiter)
	}
	return context.Cause(ctx)
}

func (s *slots) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used--
	s.handOver()
}

func (s *slots) resize(limit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limit = limit
	s.handOver()
}

func (s *slots) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used > 0
}

// handOver gives the free slots to waiting requests.
func (s *slots) handOver() {
	for s.used < s.limit && s.turns.Len() > 0 {
		s.used++
		q := s.turns.Front().Value.(*queue)
		s.turns.MoveToBack(q.turn)
		waiter := q.waiters.Front()
		close(waiter.Value.(chan struct{}))
		s.remove(q, waiter)
	}
}

func (s *slots) remove(q *queue, waiter *list.Element) {
	q.waiters.Remove(waiter)
	if q.waiters.Len() == 0 {
		s.turns.Remove(q.turn)
		delete(s.queues, q.query)
	}
}
