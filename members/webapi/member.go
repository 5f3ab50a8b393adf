package webapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/internal/paging"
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
	pagination pagination
	errorSigns errorSigns
	// mapping is nil if the replies are RDF.
	mapping   *rml.Mapping
	inspector *paging.Inspector
	// maps202 is set if the description says that a reply with status 202 is data.
	maps202 bool
	route   *route
	// names are its service IRIs, and lookupOf is that of its listing.
	names    []string
	lookupOf string
}

// New returns the member that a descriptor describes. It makes no request. Its error is a *diag.Error.
func New(descriptor federation.Member, client *access.Client) (*Member, error) {
	m := &Member{client: client, parameters: descriptor.Parameters}
	m.names, m.lookupOf = descriptor.ServiceIRIs, descriptor.Call.LookupOf
	accept := syntax.Accept
	if descriptor.Mapping != nil {
		if m.mapping, _ = descriptor.Mapping.(*rml.Mapping); m.mapping == nil {
			return nil, diag.Errorf("%s: its Mapping is not that of a web API", client.Member())
		}
		accept = strings.Join(append(m.mapping.MediaTypes(), "*/*;q=0.1"), ", ")
	}
	m.inspector = paging.NewInspector(m.mapping)
	m.maps202 = slices.ContainsFunc(descriptor.Access.OnStatus, func(h federation.StatusHandler) bool {
		return h.Action == federation.MapBody && h.Status.From <= http.StatusAccepted && http.StatusAccepted <= h.Status.To
	})
	var err error
	if m.template, err = newRequestTemplate(descriptor, accept); err == nil {
		m.pagination, err = newPagination(descriptor.Call.Pagination)
	}
	if err == nil {
		m.errorSigns, err = newErrorSigns(descriptor.Call.Errors)
	}
	if err == nil {
		m.route, err = newRoute(m, descriptor.Call.Filters)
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

// Predicates lists the IRIs of the predicates that the mapping names.
func (m *Member) Predicates(context.Context) []string { return m.mapping.PredicateIRIs() }

// Load implements [members.Loader]. It refuses a call that writes. Before it returns [members.ErrSkipped] it has
// recorded the row with journal.Reject.
func (m *Member) Load(ctx context.Context, call members.Call, add func(rdf.Quad) error) error {
	if m.Writes() {
		return m.refuseWrite()
	}
	var page int
	err := m.walk(ctx, Input{Arguments: call.Arguments, enough: call.Enough}, func(reply *Reply) error {
		page = reply.Page
		return m.graph(ctx, reply, call.Predicates, add)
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
		values[name] = payload.Text(value)
	}
	if unsendable, ok := errors.AsType[unsendableError](err); ok {
		if err := journal.Reject(ctx, journal.Rejection{Member: m.client.Member(), Parameters: values, Reason: unsendable.Error()}); err != nil {
			return err
		}
		return fmt.Errorf("%w: %w", members.ErrSkipped, unsendable)
	}
	return m.client.RedactError(m.client.Settle(ctx, err, values))
}
