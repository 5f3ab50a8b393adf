package graphql

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/members/access"
	wrapper "github.com/fedquery/fedquery/wrappers/graphql"
)

func (s *server) MaxFields() int { return int(s.maxFields.Load()) }

// PageSize is lowered for one query only, since it is that query's nesting which multiplies it.
func (s *server) PageSize(ctx context.Context) int {
	if lowered := s.memory(ctx).pageSize.Load(); lowered > 0 {
		return int(lowered)
	}
	return s.pageSize
}

// Shrink goes by the words of an error, since GraphQL has no code for a query that is too large. It halves the number
// of fields or the page size, whichever is larger.
func (s *server) Shrink(ctx context.Context, err error, query wrapper.Query, pageSize int) bool {
	longQuery, longReply, said := false, errors.Is(err, errLongReply) || errors.Is(err, budget.ErrMemory), ""
	if refusal, ok := errors.AsType[*access.StatusError](err); ok && isAboutSize(refusal) {
		longQuery, said = refusal.Status == http.StatusRequestEntityTooLarge, refusal.Excerpt
	} else if fault, ok := errors.AsType[*replyError](err); ok {
		said = fault.message
	}
	says := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(strings.ToLower(said), sign) })
	}
	longQuery = longQuery || says("alias", "token limit", "root fields")
	longReply = longReply || says("complex", "cost", "too large", "too big", "node limit", "possible nodes",
		"resource limits", "too expensive", "too many nodes", "too many results", "too many records", "too many objects")
	longPage := says("first", "limit", "take", "page size", "pagesize", "per page") && !says("rate", "depth") &&
		says("exceed", "at most", "maximum", "greater than", "more than", "less than", "between")
	switch {
	case longPage && !longQuery && !longReply && query.Sized && pageSize > 1:
		lower(&s.memory(ctx).pageSize, pageSize/2)
	case longReply && !longQuery && query.Sized && pageSize > query.Fields:
		lower(&s.memory(ctx).pageSize, pageSize/2)
	case (longQuery || longReply) && query.Fields > 1:
		lower(&s.maxFields, query.Fields/2)
	default:
		return false
	}
	return true
}

// isAboutSize rules out a refusal for the rate, which may speak of costs too. Only that has a status of 200.
func isAboutSize(refusal *access.StatusError) bool {
	return refusal.Status != http.StatusTooManyRequests && refusal.Status != http.StatusOK
}

// lower lowers a limit, in which 0 stands for none.
func lower(limit *atomic.Int64, to int) {
	for {
		now := limit.Load()
		if now != 0 && now <= int64(to) || limit.CompareAndSwap(now, int64(to)) {
			return
		}
	}
}

// awaitTurn lets the requests of a query that has been throttled go one at a time. Side by side they would take the
// restored quota from each other, and one of them could lose until its retries are spent.
func (s *server) awaitTurn(ctx context.Context) (release func(), err error) {
	throttled := &s.memory(ctx).throttled
	if !throttled.Load() {
		if err := s.inFlight.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		if !throttled.Load() {
			return func() { s.inFlight.Release(1) }, nil
		}
		s.inFlight.Release(1)
	}
	all := int64(s.client.Limit())
	return func() { s.inFlight.Release(all) }, s.inFlight.Acquire(ctx, all)
}

func (s *server) classifier(ctx context.Context) access.Classifier {
	throttled := &s.memory(ctx).throttled
	return func(status int, header http.Header, start func() string) (class access.Class) {
		if status == http.StatusOK {
			class = classifyErrors(header, start())
		}
		if class.Throttled {
			throttled.Store(true)
		}
		return class
	}
}

// classifyErrors knows the refusals for the rate that GitHub and Shopify send with status 200. They are short, so
// that the start of a reply has all of one.
func classifyErrors(header http.Header, start string) access.Class {
	var reply struct {
		Errors []struct {
			Message, Type string
			Extensions    struct{ Code any }
		}
		Extensions struct {
			Cost struct {
				RequestedQueryCost float64
				ThrottleStatus     struct{ CurrentlyAvailable, RestoreRate float64 }
			}
		}
	}
	if !strings.Contains(start, `"errors"`) || json.Unmarshal([]byte(start), &reply) != nil {
		return access.Class{}
	}
	var class access.Class
	for _, fault := range reply.Errors {
		code, _ := fault.Extensions.Code.(string)
		secondary := strings.Contains(strings.ToLower(fault.Message), "secondary rate limit")
		if secondary || code == "THROTTLED" || strings.HasPrefix(code, "RATE_LIMIT") || strings.HasPrefix(fault.Type, "RATE_LIMIT") {
			class.Throttled = true
		}
		// GitHub asks for a minute where its headers name no time.
		if secondary && header.Get("Retry-After") == "" && header.Get("X-RateLimit-Remaining") != "0" {
			class.Wait = time.Minute
		}
	}
	// Shopify's quota is a bucket that fills at a stated rate.
	cost, bucket := reply.Extensions.Cost.RequestedQueryCost, reply.Extensions.Cost.ThrottleStatus
	if class.Throttled && bucket.RestoreRate > 0 && cost > bucket.CurrentlyAvailable {
		const longest = 1e6
		class.Wait = time.Duration(min((cost-bucket.CurrentlyAvailable)/bucket.RestoreRate, longest) * float64(time.Second))
	}
	return class
}
