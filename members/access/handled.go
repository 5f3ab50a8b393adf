package access

import (
	"context"
	"errors"
	"fmt"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

// WithHandlers makes an Evaluator that uses this client obey fq:NoResults and fq:SkipAndRecord. Any other member,
// and one with no handlers, it returns as it is.
func (c *Client) WithHandlers(member members.Member) members.Member {
	if evaluator, ok := member.(members.Evaluator); ok && len(c.policy.handlers) > 0 {
		return handled{evaluator, c}
	}
	return member
}

type handled struct {
	members.Evaluator
	client *Client
}

func (h handled) Unwrap() members.Member { return h.Evaluator }

func (h handled) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	sink := &watchedSink{Sink: out}
	err := h.Evaluator.Evaluate(ctx, request, sink)
	refusal, ok := errors.AsType[*StatusError](err)
	switch {
	case !ok || errors.Is(err, members.ErrTooManyKeys):
	case refusal.Action == federation.SkipAndRecord:
		return h.skip(ctx, request, refusal)
	case refusal.Action != federation.NoResults:
	case len(request.Keys) > 1:
		// The status may be about one key alone, and the answer must not depend on which others travel with it.
		return fmt.Errorf("%w: %w", members.ErrTooManyKeys, err)
	case !sink.used: // after some rows it would mean that the rest are missing
		return nil
	}
	return err
}

// skip records a line for each key, so that the rows can be asked for again.
func (h handled) skip(ctx context.Context, request members.Request, refusal *StatusError) error {
	keys := request.Keys
	if len(keys) == 0 {
		keys = [][]rdf.Term{nil}
	}
	for _, key := range keys {
		values := make(map[string]string, len(key))
		for i, term := range key {
			values[request.KeyVars[i]] = term.Value()
		}
		if err := h.client.Settle(ctx, refusal, values); !errors.Is(err, members.ErrSkipped) {
			return err
		}
	}
	journal.From(ctx).WarnPartial("a request to %s was skipped: it replied %d", h.client.member, refusal.Status)
	return nil
}

type watchedSink struct {
	members.Sink
	used bool
}

func (s *watchedSink) Row(terms []rdf.Term) error {
	s.used = true
	return s.Sink.Row(terms)
}
