package catalog

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/summary"
)

// Options are the engine's options that bear on its members. They mean what they do in the root package.
type Options struct {
	// Sources are where the descriptors were read from.
	Sources                           federation.Sources
	Custom                            map[string]members.Member
	AllowUnlisted, RestrictForwarding bool
	CacheMemory                       int64
	CacheDir, Redis                   string
	NoCache                           bool
}

// Catalog holds the members of an engine. It is the planner's view of the federation.
type Catalog struct {
	clients access.Pool
	// listed is in the order of the descriptions, and byIRI includes aliases.
	listed                            []*Entry
	byIRI                             map[string]*Entry
	allowUnlisted, restrictForwarding bool
	sources                           federation.Sources
	summaries                         map[*plan.Member]*summary.Member
	summaryFile                       *summary.File

	mu sync.Mutex
	// homes are the endpoints of Options.At that have no description.
	homes    map[string]*plan.Member
	unlisted map[string]*unlisted
	// count numbers the members, and clock their uses.
	count, clock int
}

// Entry is a listed member.
type Entry struct {
	*plan.Member
	// Descriptor has nothing but the service IRI for a custom member.
	Descriptor federation.Member
}

// New builds the members. It makes no request, and its error lists every problem found.
func New(descriptors []federation.Member, options Options) (*Catalog, error) {
	c := &Catalog{
		byIRI: map[string]*Entry{}, homes: map[string]*plan.Member{}, unlisted: map[string]*unlisted{},
		allowUnlisted: options.AllowUnlisted, restrictForwarding: options.RestrictForwarding, sources: options.Sources,
	}
	problems := []error{setUpReuse(&c.clients, options)}
	sources, faults := connect(descriptors, &c.clients, options.CacheDir)
	for i, descriptor := range descriptors {
		if faults[i] == nil {
			faults[i] = c.list(descriptor, sources[i])
		}
	}
	problems = append(problems, faults...)
	for _, iri := range slices.Sorted(maps.Keys(options.Custom)) {
		problems = append(problems, c.list(federation.Member{ServiceIRIs: []string{iri}}, options.Custom[iri]))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Catalog) list(descriptor federation.Member, source members.Member) error {
	switch source.(type) {
	case members.Evaluator, members.Loader:
	default:
		return diag.Errorf("member <%s> is neither a members.Evaluator nor a members.Loader", descriptor.ServiceIRIs[0])
	}
	added := &Entry{c.number(descriptor.ServiceIRIs[0], source), descriptor}
	c.listed = append(c.listed, added)
	unmapped := descriptor.Protocol != "" && descriptor.Mapping == nil && descriptor.VocabularyMappings == ""
	if _, ok := source.(members.Evaluator); ok && unmapped {
		_, restricted := members.As[members.Restricted](source)
		if !restricted {
			added.Alike = c.alikeOf(added)
		}
	}
	for _, iri := range descriptor.ServiceIRIs {
		if other := c.byIRI[iri]; other != nil && other != added {
			return diag.Errorf("two members have the service IRI <%s>", iri)
		}
		c.byIRI[iri] = added
	}
	return nil
}

// alikeOf names what decides which patterns the last entry accepts. To compare it with the one before is quicker.
func (c *Catalog) alikeOf(last *Entry) string {
	before, d := c.listed[max(len(c.listed)-2, 0)], &last.Descriptor
	if before.Alike != "" && reflect.DeepEqual(&before.Traits, &last.Traits) &&
		before.Descriptor.TypedStrings == d.TypedStrings && before.Descriptor.FullPushdown == d.FullPushdown {
		return before.Alike
	}
	return fmt.Sprint(last.Traits, d.TypedStrings, d.FullPushdown)
}

func (c *Catalog) number(name string, source members.Member) *plan.Member {
	traits := source.Traits()
	traits.Parallel, traits.MaxKeys = max(traits.Parallel, 1), max(traits.MaxKeys, 1)
	c.count++
	return &plan.Member{ID: c.count, Name: name, Source: source, Traits: traits}
}

// Entries returns the listed members, in the order of the descriptions.
func (c *Catalog) Entries() []*Entry { return c.listed }

// Find is Listed with an error that suggests the nearest service IRI.
func (c *Catalog) Find(iri string) (*plan.Member, error) {
	if member := c.Listed(iri); member != nil {
		return member, nil
	}
	if nearest := c.nearest(iri); nearest != "" {
		return nil, diag.Errorf("no member has the service IRI <%s>; did you mean <%s>?", iri, nearest)
	}
	return nil, diag.Errorf("no member has the service IRI <%s>", iri)
}

func (c *Catalog) nearest(iri string) string {
	return diag.Nearest(iri, slices.Sorted(maps.Keys(c.byIRI)))
}

// Listed returns the member with a service IRI, or nil.
func (c *Catalog) Listed(iri string) *plan.Member {
	if known := c.byIRI[iri]; known != nil {
		return known.Member
	}
	return nil
}

// Union returns the listed members that can be asked without PARAMS.
func (c *Catalog) Union() (found []*plan.Member) {
	for _, member := range c.listed {
		if !needsParams(member.Member) {
			found = append(found, member.Member)
		}
	}
	return found
}

// needsParams reports whether a member has a required parameter that only PARAMS can give.
func needsParams(member *plan.Member) bool {
	isOpen := func(p members.Parameter) bool { return p.Required && !p.Filled }
	return slices.ContainsFunc(member.Traits.Parameters, isOpen)
}

// NeedsParameters reports whether a member has a required parameter.
func NeedsParameters(member *plan.Member) bool {
	return slices.ContainsFunc(member.Traits.Parameters, func(p members.Parameter) bool { return p.Required })
}

// MayForward fails unless a member may be sent a nested SERVICE clause for the IRI.
func (c *Catalog) MayForward(member *plan.Member, iri string) error {
	known := c.byIRI[member.Name]
	if !c.restrictForwarding || known != nil && slices.Contains(known.Descriptor.PassServices, iri) {
		return nil
	}
	return diag.Errorf("the nested SERVICE <%s> is not a member, and fq:passService does not let <%s> call it",
		iri, member.Name)
}

// RedactError hides the secrets of all members in an error's message.
func (c *Catalog) RedactError(err error) error { return c.clients.RedactError(err) }

// Succeed makes members' limits hold for this catalog and an older one together. It comes before the first query.
func (c *Catalog) Succeed(old *Catalog) {
	c.clients.Succeed(&old.clients)
	if !c.allowUnlisted {
		return
	}
	old.mu.Lock()
	defer old.mu.Unlock()
	for iri, endpoint := range old.unlisted {
		if _, err := c.Unlisted(iri); err == nil && c.unlisted[iri] != nil {
			c.unlisted[iri].client.Succeed(endpoint.client)
		}
	}
}

// Of returns the catalog of a *fedquery.Engine. The root package sets it, so that the server can reach the catalog
// without a method that would be part of the API.
var Of func(engine any) *Catalog

// Close releases the members' connections.
func (c *Catalog) Close() error {
	c.mu.Lock()
	for _, endpoint := range c.unlisted {
		endpoint.client.Close()
	}
	c.mu.Unlock()
	problems := []error{c.clients.Close()}
	if c.summaryFile != nil {
		_ = c.summaryFile.Close() // It was only read.
	}
	for _, member := range c.listed {
		if closer, ok := members.As[io.Closer](member.Source); ok {
			problems = append(problems, panics.Call(closer.Close))
		}
	}
	return errors.Join(problems...)
}
