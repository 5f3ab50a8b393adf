package fedquery

import (
	"context"
	"errors"
	"slices"

	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// MemberInfo describes a member of an engine's federation.
type MemberInfo struct {
	// ServiceIRIs name the member. Errors and statistics use the first.
	ServiceIRIs []string
	members.Traits
}

// Members returns the members, in the order of the descriptions.
func (e *Engine) Members() []MemberInfo {
	infos := make([]MemberInfo, len(e.catalog.Entries()))
	for i, member := range e.catalog.Entries() {
		infos[i] = MemberInfo{slices.Clone(member.Descriptor.ServiceIRIs), member.Traits}
	}
	return infos
}

// Probe makes a small request to see whether a member answers, and a few more to test the pagination and filters of a
// web API. It returns [errors.ErrUnsupported] for a member that cannot be asked without parameters.
func (e *Engine) Probe(ctx context.Context, serviceIRI string) error {
	member, err := e.catalog.Find(serviceIRI)
	if err != nil {
		return err
	}
	checker, verifies := members.As[verifier](member.Source)
	if catalog.NeedsParameters(member) && !verifies {
		return errors.ErrUnsupported
	}
	if journal.From(ctx) == nil {
		ctx = journal.With(ctx, &journal.Journal{Fresh: true})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err = panics.Call(func() error {
		if verifies {
			return checker.Verify(ctx)
		}
		return askForOne(ctx, member.Source)
	})
	if verifies && errors.Is(err, errors.ErrUnsupported) {
		return errors.ErrUnsupported
	}
	// To know that a pattern is out of reach, the member has been asked for its schema.
	if err == nil || errors.Is(err, errStopped) || errors.Is(err, members.ErrUnreachable) {
		return nil
	}
	return &MemberError{Member: member.Name, Err: e.catalog.RedactError(err)}
}

// verifier is a member that tests its description against its replies.
type verifier interface {
	Verify(ctx context.Context) error
}

// pinger is a member that has a cheaper sign of life than its first triple.
type pinger interface {
	Ping(ctx context.Context) error
}

func askForOne(ctx context.Context, member members.Member) error {
	if database, ok := members.As[pinger](member); ok {
		return database.Ping(ctx)
	}
	switch source := member.(type) {
	case members.Evaluator:
		pattern := anyTriple()
		first := &algebra.Slice{Input: pattern, Limit: 1}
		if negotiator, ok := members.As[members.Negotiator](source); ok && negotiator.Offer(first) == members.Undecided {
			if err := negotiator.Learn(ctx); err != nil {
				return err
			}
		}
		if source.Accepts(first) {
			pattern = first
		}
		return source.Evaluate(ctx, members.Request{Pattern: pattern, Vars: []string{"s"}}, firstRowOnly{})
	case members.Loader:
		return source.Load(ctx, members.Call{}, func(rdf.Quad) error { return errStopped })
	}
	return nil
}

type firstRowOnly struct{}

func (firstRowOnly) Row([]rdf.Term) error { return errStopped }
func (firstRowOnly) EndResponse() error   { return errStopped }
