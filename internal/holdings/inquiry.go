package holdings

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/outline"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/summary"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// An inquiry ends when it has taken this long, or has made this many requests.
const (
	maxTime     = 15 * time.Second
	maxRequests = 40
)

var (
	errSlow   = fmt.Errorf("it gave no answer within %v", maxTime)
	errEnough = errors.New("it has been asked enough")
)

// outliner is the ability of a member that has a schema. It returns nil if it may not read that.
type outliner interface {
	Outline(ctx context.Context) (*outline.Outline, error)
}

// inquiry is the questioning of one member.
type inquiry struct {
	builder
	options Options
	source  *source
}

// inquire learns of a member what it can, from the cheapest sources first.
func (s *Survey) inquire(ctx context.Context, source *source) *Member {
	in := &inquiry{options: s.options, source: source, builder: builder{
		Member:  Member{IRI: source.Name, Kind: source.Traits.Kind, Basis: []Basis{}, Parameters: []Parameter{}},
		classes: map[string]*Class{}, predicates: map[string]*Predicate{},
	}}
	for _, parameter := range source.Traits.Parameters {
		in.Parameters = append(in.Parameters, Parameter(parameter))
	}
	if stored := s.options.Members.Summary(source.Member); stored != nil {
		in.readMapping()
		in.addSummary(stored)
		return in.member()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, endTimer := context.WithTimeoutCause(ctx, maxTime, errSlow)
	defer endTimer()
	var requests atomic.Int64
	ctx = journal.Observe(ctx, func(context.Context, journal.Request) {
		if requests.Add(1) >= maxRequests {
			stop(errEnough)
		}
	})
	err := in.run(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	// A slow member that has given some triples has not failed: its sample is just smaller.
	if err != nil && !errors.Is(err, errEnough) && (!errors.Is(err, errSlow) || len(in.triples) == 0) {
		in.Problem = strings.TrimPrefix(s.options.Members.RedactError(err).Error(), "member <"+source.Name+">: ")
	}
	return in.member()
}

// run returns the failure of the first request. Later ones only add detail, and a member may well refuse them.
func (in *inquiry) run(ctx context.Context) error {
	if err := in.readSchema(ctx); err != nil || !in.maySample() {
		return err
	}
	if len(in.Basis) == 0 {
		if err := in.readStart(ctx); err != nil || in.Complete || in.Kind == string(federation.WebAPI) {
			return err
		}
		if in.readVoID(ctx); !slices.Contains(in.Basis, VoID) {
			in.readCounts(ctx)
		}
	}
	return in.readSamples(ctx)
}

func (in *inquiry) readMapping() {
	if mapping, ok := in.source.descriptor.Mapping.(*rml.Mapping); ok {
		in.addOutline(rml.Outline(mapping.Rules(), nil), Mapping)
	}
}

func (in *inquiry) readSchema(ctx context.Context) (err error) {
	var found *outline.Outline
	if member, ok := members.As[outliner](in.source.Source); ok {
		found, err = member.Outline(journal.With(ctx, &journal.Journal{}))
	}
	if found == nil {
		in.readMapping()
		return err
	}
	if _, mapped := in.source.descriptor.Mapping.(*rml.Mapping); mapped {
		in.rest(Mapping)
	}
	in.addOutline(found, Schema)
	return nil
}

// maySample spares the members whose probes are off, and those where a mapping has said the most and a few values
// would cost a call under a quota, or a download.
func (in *inquiry) maySample() bool {
	d := in.source.descriptor
	isRemote := func(location string) bool { return strings.Contains(location, "://") }
	locations := append([]string{d.Address}, d.Files.Further...)
	downloads := d.Protocol == federation.File && slices.ContainsFunc(locations, isRemote)
	costly := d.Mapping != nil && (d.Protocol == federation.WebAPI || downloads)
	return !costly && !catalog.NeedsParameters(in.source.Member) && in.source.Traits.BindJoin == members.BindIfCheaper
}

// within returns a pattern as the member is asked it.
func (in *inquiry) within(pattern string) string {
	if in.IRI == LocalData {
		return "{ " + pattern + " }"
	}
	return "SERVICE " + Name(in.IRI, nil) + " { " + pattern + " }"
}

// ask returns the first solutions of a pattern, and those that have come even if it fails.
func (in *inquiry) ask(ctx context.Context, pattern string, limit int) (rows []summary.Row, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	query := fmt.Sprintf("SELECT * { %s } LIMIT %d", pattern, limit)
	err = in.options.Ask(ctx, query, func(row summary.Row) { rows = append(rows, row) })
	return rows, err
}
