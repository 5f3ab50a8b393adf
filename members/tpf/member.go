package tpf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// defaultBindings is the size of a brTPF batch.
const defaultBindings = 30

// Member is a TPF or brTPF server. It is a [members.Evaluator] and [members.Versioned].
type Member struct {
	settings federation.Member
	client   *access.Client
	form     atomic.Pointer[form]
	// discovering is held while the form is being fetched. A channel, unlike a mutex, lets a waiter give up.
	discovering chan struct{}
}

// New returns the member for a descriptor. It makes no request.
func New(settings federation.Member, client *access.Client) *Member {
	return &Member{settings: settings, client: client, discovering: make(chan struct{}, 1)}
}

func (m *Member) takesBindings() bool { return m.settings.Protocol == federation.BrTPF }

// Traits returns fixed facts about the member.
func (m *Member) Traits() members.Traits {
	traits := members.Traits{Kind: string(federation.TPF), Parallel: m.client.Limit(), MaxKeys: 1, BindJoin: m.settings.BindJoin}
	if m.takesBindings() {
		traits.Kind, traits.MaxKeys = string(federation.BrTPF), cmp.Or(m.settings.BatchSize, defaultBindings)
	}
	return traits
}

// Accepts takes one triple pattern that has no variable inside a triple term.
func (*Member) Accepts(pattern algebra.Op) bool {
	bgp, ok := pattern.(*algebra.BGP)
	if !ok || len(bgp.Patterns) != 1 {
		return false
	}
	terms := bgp.Patterns[0].Terms()
	return !slices.ContainsFunc(terms[:], func(t rdf.Term) bool { return t.IsTriple() && len(algebra.TermVars(t)) > 0 })
}

func (m *Member) selectors(request members.Request) ([]*selector, error) {
	if !m.Accepts(request.Pattern) {
		return nil, errors.New("a fragment server answers only single triple patterns")
	}
	return selectorsOf(request, m.takesBindings()), nil
}

// Estimate reads the count on the pattern's first page, and keeps that page for the rest of the query.
func (m *Member) Estimate(ctx context.Context, request members.Request) (members.Estimate, error) {
	selectors, err := m.selectors(request)
	if len(selectors) == 0 {
		return members.Estimate{}, err
	}
	first, err := m.firstPage(ctx, selectors[0], true)
	switch {
	case err != nil:
		return members.Estimate{}, err
	case first.next == "":
		return members.Estimate{Rows: int64(len(first.data)), Requests: 1}, nil
	case first.count <= int64(len(first.data)):
		return members.Estimate{Rows: int64(len(first.data)), AtLeast: true, Requests: 2}, nil
	}
	return members.Estimate{Rows: first.count, Requests: first.pages()}, nil
}

// Evaluate sends the solutions of a request to out.
func (m *Member) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	selectors, err := m.selectors(request)
	if err != nil {
		return err
	}
	for _, s := range selectors {
		first, err := m.firstPage(ctx, s, false)
		if len(s.keys) > 1 && refusedForSize(err) {
			return fmt.Errorf("%w: %w", members.ErrTooManyKeys, err)
		}
		if err == nil {
			err = m.walk(ctx, first, s.solutions(request.Vars, out), out.EndResponse)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Version returns the validator that the server gives the example fragment, or "".
func (m *Member) Version(ctx context.Context) (string, error) {
	response, err := m.client.Do(ctx, access.Request{URL: m.settings.Address, Header: http.Header{"Accept": {acceptHeader}}, Unrepeatable: true})
	if err != nil {
		return "", err
	}
	return access.Validator(response.Header), response.Body.Close()
}

func refusedForSize(err error) bool {
	refusal, ok := errors.AsType[*access.StatusError](err)
	return ok && slices.Contains([]int{
		http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusRequestURITooLong,
		http.StatusRequestHeaderFieldsTooLarge,
	}, refusal.Status)
}
