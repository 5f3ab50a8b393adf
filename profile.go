package fedquery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/holdings"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// Profile describes the classes, predicates and IRI authorities of members.
type Profile struct {
	members  map[string]*summary.Member
	prefixes map[string]string
	warnings []string
}

// Profile reads the local data, and the members that patterns outside SERVICE can match. A summary made of it is
// trusted for the given time, and for as long as a member's description and validator stay the same.
// With [WithPartialAnswers], members that fail are left out, and the profile comes with [ErrPartial].
func (e *Engine) Profile(ctx context.Context, lifetime time.Duration, options ...QueryOption) (*Profile, error) {
	return e.profileAll(ctx, nil, lifetime, options)
}

// RefreshProfile is [Engine.Profile], but does not read a member again if the summary at path has a fresh entry for it
// and the member's validator is unchanged. A file that is missing or is no summary has no entries.
func (e *Engine) RefreshProfile(ctx context.Context, path string, lifetime time.Duration, options ...QueryOption) (*Profile, error) {
	var earlier map[string]*summary.Member
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if file, err := summary.Open(path); err == nil {
			defer file.Close()
			earlier = file.Members
		}
	}
	return e.profileAll(ctx, earlier, lifetime, options)
}

func (e *Engine) profileAll(
	ctx context.Context, earlier map[string]*summary.Member, lifetime time.Duration, options []QueryOption,
) (*Profile, error) {
	const sideBySide = 8
	var settings querySettings
	for _, option := range options {
		option(&settings)
	}
	profile := &Profile{members: map[string]*summary.Member{}, prefixes: e.prefixes}
	if e.hasLocalData() {
		local, err := e.scan(ctx, "SELECT ?s ?p ?o { ?s ?p ?o }")
		if err != nil {
			return nil, err
		}
		profile.members[holdings.LocalData] = local
	}
	var mu sync.Mutex
	var outcome error
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(sideBySide)
	for _, member := range e.at {
		group.Go(func() error {
			described, err := e.profile(ctx, member, earlier[member.Name], lifetime)
			mu.Lock()
			defer mu.Unlock()
			_, unreachable := errors.AsType[*diag.Error](err)
			_, restricted := members.As[members.Restricted](member.Source)
			switch {
			case err == nil:
				profile.members[member.Name] = described
				return nil
			case restricted && (unreachable || errors.Is(err, members.ErrUnreachable)):
			case settings.allowPartial && ctx.Err() == nil:
				outcome = ErrPartial
			default:
				return err
			}
			profile.warnings = append(profile.warnings, fmt.Sprintf("<%s> is left out of the profile: %v", member.Name, err))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slices.Sort(profile.warnings)
	return profile, outcome
}

// Warnings name the members that were left out.
func (p *Profile) Warnings() []string { return slices.Clone(p.warnings) }

// WriteSummary writes the file that [Options.Summary] takes.
func (p *Profile) WriteSummary(w io.Writer) error { return summary.Write(w, p.members) }

// WriteReport writes the profile for people to read.
func (p *Profile) WriteReport(w io.Writer) error {
	return summary.WriteReport(w, p.members, p.prefixes)
}

// WriteVoID writes the profile as Turtle, in the Vocabulary of Interlinked Datasets.
func (p *Profile) WriteVoID(w io.Writer) error { return summary.WriteVoID(w, p.members, p.prefixes) }

func (e *Engine) profile(
	ctx context.Context, member *plan.Member, earlier *summary.Member, lifetime time.Duration,
) (_ *summary.Member, err error) {
	defer panics.Catch(&err)
	// The version is read first, so that a change during the scan makes the summary look old and not new.
	var validator string
	if versioned, ok := members.As[members.Versioned](member.Source); ok {
		if validator, err = versioned.Version(ctx); err != nil {
			return nil, &MemberError{Member: member.Name, Err: e.catalog.RedactError(err)}
		}
	}
	digest, expires := e.catalog.Digest(member), time.Now().Add(lifetime).UTC().Truncate(time.Second)
	// An entry keeps its expiry, which guards against a validator that misses changes, and is renewed halfway there.
	if earlier != nil && validator != "" && earlier.Validator == validator && earlier.Description == digest &&
		time.Until(earlier.Expires) > lifetime/2 && !earlier.Expires.After(expires) {
		if kept := earlier.Reread(); kept != nil {
			return kept, nil
		}
	}
	var described *summary.Member
	at := func(s *querySettings) {
		WithBinding("member", rdf.IRI(member.Name))(s)
		s.SkipDialectChecks = true // A census checks that its counts add up.
	}
	ask := func(query string, take func(summary.Row) error) error {
		return e.eachRow(ctx, query, func(row Row) error { return take(row) }, at)
	}
	maxRead := cmp.Or(tuning.From(ctx).MaxScanned, summary.OneReply)
	if size := sizeOf(member, ask); size >= maxRead {
		described, err = summary.Census(ask, size, maxRead)
		if _, named := errors.AsType[*MemberError](err); err != nil && !named {
			err = &MemberError{Member: member.Name, Err: err}
		}
	} else {
		described, err = e.scan(ctx, "SELECT ?s ?p ?o { SERVICE ?member { ?s ?p ?o } }", at)
	}
	if err != nil {
		return nil, err
	}
	described.Description, described.Validator, described.Expires = digest, validator, expires
	return described, nil
}

// sizeOf counts the triples of a member that can count. One that fails to say gets 0 and is read, so that its failure
// is reported from there.
func sizeOf(member *plan.Member, ask summary.Asker) (triples int64) {
	counting := &algebra.Group{Input: anyTriple(), Aggregates: []algebra.Aggregate{{Var: "n", Name: "COUNT"}}}
	if evaluator, ok := member.Source.(members.Evaluator); !ok || !evaluator.Accepts(counting) {
		return 0
	}
	triples, _ = summary.Count(ask)
	return triples
}

func anyTriple() algebra.Op {
	s, p, o := rdf.Variable("s"), rdf.Variable("p"), rdf.Variable("o")
	return &algebra.BGP{Patterns: []rdf.Triple{{Subject: s, Predicate: p, Object: o}}}
}

func (e *Engine) eachRow(ctx context.Context, query string, take func(Row) error, options ...QueryOption) error {
	result, err := e.Query(ctx, query, options...)
	if err != nil {
		return err
	}
	for row, err := range result.Rows() {
		if err == nil {
			err = take(row)
		}
		if errors.Is(err, ErrPartial) {
			return fmt.Errorf("%w: %s", err, strings.Join(result.Warnings(), "; "))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) scan(ctx context.Context, query string, options ...QueryOption) (*summary.Member, error) {
	var builder summary.Builder
	err := e.eachRow(ctx, query, func(row Row) error {
		builder.Add(tripleOf(row.terms))
		return nil
	}, options...)
	return builder.Member(), err
}
