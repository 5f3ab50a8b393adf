package tpf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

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
	// discovering is held while the form is being fetched.
	discovering *semaphore.Weighted
}

// New returns the member for a descriptor. It makes no request.
func New(settings federation.Member, client *access.Client) *Member {
	return &Member{settings: settings, client: client, discovering: semaphore.NewWeighted(1)}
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

func (m *Member) selectors(ctx context.Context, request members.Request) ([]*selector, error) {
	if !m.Accepts(request.Pattern) {
		return nil, errors.New("a fragment server answers only single triple patterns")
	}
	tableSize := 0
	if m.takesBindings() {
		tableSize = m.Traits().MaxKeys
	}
	return selectorsOf(ctx, request, tableSize), nil
}

// Estimate reads the count on the pattern's first page, and keeps that page for the rest of the query.
func (m *Member) Estimate(ctx context.Context, request members.Request) (members.Estimate, error) {
	selectors, err := m.selectors(ctx, request)
	if len(selectors) == 0 {
		return members.Estimate{}, err
	}
	var sum members.Estimate
	for _, s := range selectors[0].spellings(ctx) {
		first, err := m.firstPage(ctx, s, true)
		rows, requests := int64(0), int64(1)
		switch {
		case err != nil:
			return members.Estimate{}, err
		case first.next == "":
			rows = int64(len(first.data))
		case first.count <= int64(len(first.data)):
			rows, requests, sum.AtLeast = int64(len(first.data)), 2, true
		default:
			rows, requests = first.count, first.pages()
		}
		sum.Rows, sum.Requests = sum.Rows+rows, sum.Requests+requests
	}
	return sum, nil
}

// Evaluate sends the solutions of a request to out.
func (m *Member) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	selectors, err := m.selectors(ctx, request)
	if err != nil {
		return err
	}
	for _, s := range selectors {
		// A server that ignores the case of language tags gives the same triples for every spelling.
		spellings := s.spellings(ctx)
		seen := newSeenTriples(len(spellings) > 1 || len(s.spelledKeys) > len(s.keys))
		var earlier *page
		for _, spelled := range spellings {
			first, err := m.firstPage(ctx, spelled, false)
			if len(s.keys) > 1 && refusedForSize(err) {
				return fmt.Errorf("%w: %w", members.ErrTooManyKeys, err)
			}
			if err == nil && earlier != nil && len(first.data) > 0 && slices.Equal(first.data, earlier.data) {
				continue // It is the same fragment, which seen could not tell from triples with blank nodes.
			}
			if err == nil {
				earlier = first
				err = m.walk(ctx, first, seen, s.solutions(request.Vars, out), out.EndResponse)
			}
			if err != nil {
				return err
			}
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
