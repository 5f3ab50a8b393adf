package webapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// Member is a web API. It is a [members.Loader].
type Member struct {
	client     *access.Client
	parameters []members.Parameter
	template   *requestTemplate
	paging     paging
	// mapping is nil if the replies are RDF.
	mapping *rml.Mapping
}

// New returns the member that a descriptor describes. It makes no request. Its error is a *diag.Error.
func New(descriptor federation.Member, client *access.Client) (*Member, error) {
	m := &Member{client: client, parameters: descriptor.Parameters}
	accept := syntax.Accept
	if descriptor.Mapping != nil {
		if m.mapping, _ = descriptor.Mapping.(*rml.Mapping); m.mapping == nil {
			return nil, diag.Errorf("%s: its Mapping is not that of a web API", client.Member())
		}
		accept = strings.Join(append(m.mapping.MediaTypes(), "*/*;q=0.1"), ", ")
	}
	var err error
	if m.template, err = newRequestTemplate(descriptor, accept); err == nil {
		m.paging, err = newPaging(descriptor.Call.Pagination)
	}
	if err != nil {
		return nil, diag.Errorf("%s: %v", client.Member(), err)
	}
	return m, nil
}

// Traits implements [members.Member].
func (m *Member) Traits() members.Traits {
	return members.Traits{Kind: string(federation.WebAPI), Parallel: m.client.Limit(), Parameters: m.parameters}
}

// MayMatch implements [members.Vocabulary]. Replies in RDF may hold anything, and a kept row has terms of its own.
func (m *Member) MayMatch(_ context.Context, pattern rdf.Triple) (bool, error) {
	ofKeptRow := pattern.Predicate == rdf.IRI(vocab.FQStatus) || pattern.Predicate == rdf.IRI(vocab.FQError)
	return m.mapping == nil || ofKeptRow || m.mapping.MayMatch(pattern), nil
}

// Load implements [members.Loader]. It refuses a call that writes. Before it returns [members.ErrSkipped] it has
// recorded the row with journal.Reject.
func (m *Member) Load(ctx context.Context, call members.Call, add func(rdf.Quad) error) error {
	if m.Writes() {
		return m.refuseWrite()
	}
	var page int
	err := m.walk(ctx, Input{Arguments: call.Arguments}, func(reply *Reply) (bool, error) {
		page = reply.Page
		if err := m.graph(ctx, reply, call.Predicates, add); err != nil {
			return false, err
		}
		return m.paging.Kind == "" || call.Enough == nil || !call.Enough(), nil
	})
	if refusal, ok := errors.AsType[*access.StatusError](err); ok && refusal.Action == federation.KeepRow {
		return m.keepRow(ctx, refusal, page, add)
	}
	return m.settle(ctx, call.Arguments, err)
}

func (m *Member) refuseWrite() error {
	return diag.Errorf("its %s call counts as a write, which no query makes; run it with fetch --allow-writes, "+
		"or declare fq:safe true if it only reads", m.template.method)
}

func (m *Member) keepRow(ctx context.Context, refusal *access.StatusError, pagesRead int, add func(rdf.Quad) error) error {
	warn := journal.From(ctx).Warn
	if pagesRead > 0 {
		warn = journal.From(ctx).WarnPartial // the rest of the pages are missing
	}
	warn("%s replied %d to a call, which gives fq:status and fq:error in place of data", m.client.Member(), refusal.Status)
	failure, status := rdf.Blank("failure"), rdf.Literal(strconv.Itoa(refusal.Status), rdf.XSDInteger)
	if err := add(rdf.Quad{Triple: rdf.Triple{Subject: failure, Predicate: rdf.IRI(vocab.FQStatus), Object: status}}); err != nil {
		return err
	}
	message := rdf.String(cmp.Or(refusal.Excerpt, http.StatusText(refusal.Status)))
	return add(rdf.Quad{Triple: rdf.Triple{Subject: failure, Predicate: rdf.IRI(vocab.FQError), Object: message}})
}

// settle turns a call's failure into what the engine should hear.
func (m *Member) settle(ctx context.Context, arguments map[string]rdf.Term, err error) error {
	if err == nil {
		return nil
	}
	values := make(map[string]string, len(arguments))
	for name, value := range arguments {
		values[name] = value.Value()
	}
	if unsendable, ok := errors.AsType[unsendableError](err); ok {
		if err := journal.Reject(ctx, journal.Rejection{Member: m.client.Member(), Parameters: values, Reason: unsendable.Error()}); err != nil {
			return err
		}
		return fmt.Errorf("%w: %w", members.ErrSkipped, unsendable)
	}
	return m.client.RedactError(m.client.Settle(ctx, err, values))
}
