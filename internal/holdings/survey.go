package holdings

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/summary"
)

const (
	// What is learnt of a member holds for lifetime or, if the member has failed, for lifetimeOfFailure.
	lifetime, lifetimeOfFailure = 10 * time.Minute, 30 * time.Second
	sideBySide                  = 16
)

// Options are the parts of an engine that a survey needs.
type Options struct {
	Members  *catalog.Catalog
	Prefixes map[string]string
	// HasData is set if there is a local dataset. Otherwise patterns outside SERVICE match Home, or all members.
	HasData bool
	Home    []*plan.Member
	// Ask runs a query in the order of its text.
	Ask func(ctx context.Context, query string, take func(summary.Row)) error
}

// Survey describes the members of one engine, and remembers what it has learnt. It is safe for concurrent use.
type Survey struct {
	options Options
	// all is in the order of the catalog, and home are those that patterns outside SERVICE match.
	all, home []*source
	byIRI     map[string]*source
}

// source is a member, or the local data.
type source struct {
	*plan.Member
	descriptor *federation.Member
	// turn is held while the member is being asked.
	turn *semaphore.Weighted
	last atomic.Pointer[learnt]
}

type learnt struct {
	member  *Member
	expires time.Time
}

// Of returns the survey of a *fedquery.Engine. The root package sets it, as it does [catalog.Of].
var Of func(engine any) *Survey

// New makes no request.
func New(options Options) *Survey {
	s := &Survey{options: options, byIRI: map[string]*source{}}
	if options.HasData {
		s.add(&plan.Member{Name: LocalData, Traits: members.Traits{Kind: "local"}}, &federation.Member{})
	}
	for _, entry := range options.Members.Entries() {
		s.add(entry.Member, &entry.Descriptor)
	}
	for _, member := range options.Home {
		if s.byIRI[member.Name] == nil {
			s.add(member, &federation.Member{Protocol: federation.SPARQL, Address: member.Name})
		}
		s.home = append(s.home, s.byIRI[member.Name])
	}
	if options.HasData {
		s.home = s.all[:1]
	} else if s.home == nil {
		s.home = s.all
	}
	return s
}

func (s *Survey) add(member *plan.Member, descriptor *federation.Member) {
	added := &source{Member: member, descriptor: descriptor, turn: semaphore.NewWeighted(1)}
	s.all, s.byIRI[member.Name] = append(s.all, added), added
	for _, alias := range descriptor.ServiceIRIs {
		s.byIRI[alias] = added
	}
}

// Catalog describes the members with the given service IRIs, or all. Its links are those among them.
func (s *Survey) Catalog(ctx context.Context, serviceIRIs ...string) (*Catalog, error) {
	var wanted []*source
	for _, iri := range serviceIRIs {
		if s.byIRI[iri] == nil {
			_, err := s.options.Members.Find(iri)
			return nil, err
		}
		if !slices.Contains(wanted, s.byIRI[iri]) {
			wanted = append(wanted, s.byIRI[iri])
		}
	}
	if wanted == nil {
		wanted = s.all
	}
	described, err := s.describeAll(ctx, wanted)
	if err != nil {
		return nil, err
	}
	return &Catalog{Members: described, Links: findLinks(described, s.options.Prefixes)}, nil
}

func (s *Survey) describeAll(ctx context.Context, sources []*source) ([]*Member, error) {
	described := make([]*Member, len(sources))
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for i, source := range sources {
		group.Go(panics.Guard(func() (err error) {
			described[i], err = s.describe(ctx, source)
			return err
		}))
	}
	return described, group.Wait()
}

// describe fails only if ctx ends.
func (s *Survey) describe(ctx context.Context, source *source) (*Member, error) {
	if err := source.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer source.turn.Release(1)
	if last := source.last.Load(); last != nil && time.Now().Before(last.expires) {
		return last.member, nil
	}
	member := s.inquire(ctx, source)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	holds := lifetime
	if member.Problem != "" {
		holds = lifetimeOfFailure
	}
	source.last.Store(&learnt{member, time.Now().Add(holds)})
	return member, nil
}
