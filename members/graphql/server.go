package graphql

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/members/access"
	wrapper "github.com/fedquery/fedquery/wrappers/graphql"
)

// maxKept bounds the replies that one query keeps.
const maxKept = 32 << 20

var errLongReply = fmt.Errorf("its reply is longer than %d MiB; bind more of the pattern, or ask for fewer properties",
	limits.Document>>20)

// server is the API as the wrapper sees it.
type server struct {
	client    *access.Client
	address   string
	maxFields atomic.Int64
	pageSize  int
	// inFlight has a unit for each request that the member's limit allows.
	inFlight *semaphore.Weighted
}

// memory is what one query has learned of the member.
type memory struct {
	places wrapper.Places
	// kept holds a *keptReply for each request that recurs.
	kept      sync.Map
	keptBytes atomic.Int64
	warned    sync.Map
	// pageSize, unless 0, is what refusals have lowered the page size to.
	pageSize atomic.Int64
	// throttled is set once the member has refused a request for its rate.
	throttled atomic.Bool
}

type keptReply struct {
	turn *semaphore.Weighted
	data []byte
}

func (s *server) memory(ctx context.Context) *memory { return journal.PerQuery[memory](ctx, s) }

func (s *server) Warn(ctx context.Context, partial bool, message string) {
	warn := journal.From(ctx).Warn
	if partial {
		warn = journal.From(ctx).WarnPartial
	}
	if _, again := s.memory(ctx).warned.LoadOrStore(message, true); !again {
		warn("member <%s>: %s", s.client.Member(), message)
	}
}

func (s *server) Ask(ctx context.Context, query wrapper.Query) (data map[string]any, err error) {
	reply, err := s.keptOrPosted(ctx, query)
	if err != nil {
		return nil, err
	}
	// The values that a reply is decoded into take several times its size.
	const growth = 6
	memory := budget.From(ctx).Open()
	defer memory.Close()
	if err := memory.Buffer(growth * int64(len(reply))); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(reply))
	decoder.UseNumber()
	if err := decoder.Decode(&data); err != nil {
		return nil, errors.New("the data of its reply is not an object")
	}
	return data, nil
}

func (s *server) keptOrPosted(ctx context.Context, query wrapper.Query) ([]byte, error) {
	if !query.Recurs {
		return s.post(ctx, query, summary(query))
	}
	memory := s.memory(ctx)
	known, _ := memory.kept.LoadOrStore(fmt.Sprintf("%s %#v", query.Text, query.Variables), &keptReply{turn: semaphore.NewWeighted(1)})
	kept := known.(*keptReply)
	if err := kept.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer kept.turn.Release(1)
	if kept.data != nil {
		return kept.data, nil
	}
	data, err := s.post(ctx, query, summary(query))
	if all := budget.From(ctx); err == nil && memory.keptBytes.Add(int64(len(data))) <= min(maxKept, all.Ceiling()/4) {
		all.Open().Add(int64(len(data))) // It counts until the query ends.
		kept.data = data
	}
	return data, err
}

// summary names the first field of a query, and counts them.
func summary(query wrapper.Query) string {
	_, first, _ := strings.Cut(query.Text, "a0: ")
	first = first[:max(strings.IndexAny(first, "( "), 0)]
	if query.Fields > 1 {
		return fmt.Sprintf("%s and %d more fields", first, query.Fields-1)
	}
	return first
}

// post returns the data of a reply that has no errors.
func (s *server) post(ctx context.Context, query wrapper.Query, summary string) ([]byte, error) {
	body, err := json.Marshal(query)
	if err != nil {
		return nil, err
	}
	release, err := s.awaitTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	response, err := s.client.Do(ctx, access.Request{
		Classify: s.classifier(ctx),
		Method:   http.MethodPost, URL: s.address, Body: body, Summary: "POST " + summary, Await: int64(limits.Document),
		Header: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/graphql-response+json, application/json;q=0.9"}},
	})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	// A reply is decoded whole, since its errors may come last.
	memory := budget.From(ctx).Open()
	defer memory.Close()
	bounded := io.LimitReader(charset.NewReader(response.Body, ""), int64(limits.Document)+1)
	text, err := io.ReadAll(memory.Reader(bounded))
	if err != nil {
		return nil, err
	}
	if len(text) > int(limits.Document) {
		return nil, errLongReply
	}
	var reply struct {
		Data   json.RawMessage
		Errors []json.RawMessage
	}
	if err := json.Unmarshal(text, &reply); err != nil {
		return nil, s.client.RedactError(fmt.Errorf("its reply, of the type %q, is not GraphQL's JSON (%v); check the member's address",
			response.Header.Get("Content-Type"), err)) //nolint:errorlint // The decoder's error is no concern of callers.
	}
	if len(reply.Errors) > 0 {
		return nil, s.describe(reply.Errors)
	}
	if len(reply.Data) == 0 || string(reply.Data) == "null" {
		return nil, errors.New("its reply has neither data nor errors; check the member's address")
	}
	if reply.Data[0] == '{' {
		response.Keep()
	}
	return reply.Data, nil
}

// replyError is a reply with errors. Whatever data it has may be incomplete.
type replyError struct{ message string }

func (e *replyError) Error() string { return e.message }

func (s *server) describe(faults []json.RawMessage) error {
	var first struct {
		Message string
		Path    []any
	}
	if json.Unmarshal(faults[0], &first) != nil || first.Message == "" {
		first.Message = string(faults[0])
	}
	message := fmt.Sprintf("replied with the error %.300q", s.client.Redact(first.Message))
	if len(first.Path) > 1 {
		message += fmt.Sprintf(" at the field %.60q", s.client.Redact(fmt.Sprint(first.Path[len(first.Path)-1])))
	}
	if len(faults) > 1 {
		message += fmt.Sprintf(", and %d more", len(faults)-1)
	}
	return &replyError{message}
}
