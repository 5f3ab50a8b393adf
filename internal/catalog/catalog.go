package catalog

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"sync"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/summary"
)

// unlistedLimit is the parallel request limit of an endpoint that nobody has described.
const unlistedLimit = 4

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

	mu       sync.Mutex
	unlisted map[string]*plan.Member
	count    int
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
		byIRI: map[string]*Entry{}, unlisted: map[string]*plan.Member{},
		allowUnlisted: options.AllowUnlisted, restrictForwarding: options.RestrictForwarding, sources: options.Sources,
	}
	problems := []error{setUpReuse(&c.clients, options)}
	for _, descriptor := range descriptors {
		source, err := connect(descriptor, &c.clients, options.CacheDir)
		if err == nil {
			err = c.list(descriptor, source)
		}
		problems = append(problems, err)
	}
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
	if _, ok := source.(members.Evaluator); ok && descriptor.Protocol != "" && descriptor.Mapping == nil && descriptor.VocabularyMappings == "" {
		_, restricted := members.As[members.Restricted](source)
		if !restricted {
			added.Alike = fmt.Sprint(added.Traits, descriptor.TypedStrings, descriptor.FullPushdown)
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

// Unlisted returns a public SPARQL endpoint for an IRI that no member has, if the options allow that.
func (c *Catalog) Unlisted(iri string) (*plan.Member, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if member := c.unlisted[iri]; member != nil {
		return member, nil
	}
	if c.allowUnlisted {
		return c.publicEndpoint(iri)
	}
	if nearest := c.nearest(iri); nearest != "" {
		remedy := "add its description with --fd."
		if diag.Resembles(iri, nearest) {
			remedy = "did you mean <" + nearest + ">?"
		}
		return nil, diag.Errorf("no member has the service IRI <%s>; %s To call an endpoint that is not described, use --allow-unlisted", iri, remedy)
	}
	return nil, diag.Errorf("no member has the service IRI <%s>; describe it in a file given with --fd", iri)
}

// Home returns the member for an IRI of Options.At, which needs no description.
func (c *Catalog) Home(iri string) (*plan.Member, error) {
	member := c.Listed(iri)
	if member == nil {
		if member = c.unlisted[iri]; member == nil {
			return c.publicEndpoint(iri)
		}
	}
	if NeedsParameters(member) {
		return nil, diag.Errorf("member <%s> needs parameters, so it can only be asked in a SERVICE clause with PARAMS", iri)
	}
	return member, nil
}

// Parameterless returns the listed members that need no parameters.
func (c *Catalog) Parameterless() (found []*plan.Member) {
	for _, member := range c.listed {
		if !NeedsParameters(member.Member) {
			found = append(found, member.Member)
		}
	}
	return found
}

// NeedsParameters reports whether a member has a required parameter.
func NeedsParameters(member *plan.Member) bool {
	return slices.ContainsFunc(member.Traits.Parameters, func(p members.Parameter) bool { return p.Required })
}

func (c *Catalog) publicEndpoint(iri string) (*plan.Member, error) {
	address, err := url.Parse(iri)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, diag.Errorf("<%s> is neither a described member nor an HTTP(S) address", iri)
	}
	if address.User != nil {
		return nil, diag.Errorf("the address of an endpoint at %s holds credentials; describe the member instead", address.Host)
	}
	source, err := connect(federation.Member{
		ServiceIRIs: []string{iri}, Protocol: federation.SPARQL, Address: iri,
		Access: federation.Access{ParallelLimit: unlistedLimit},
	}, &c.clients, "")
	if err != nil {
		return nil, err
	}
	c.unlisted[iri] = c.number(iri, source)
	return c.unlisted[iri], nil
}

// MayForward fails unless a member may be sent a nested SERVICE clause for the IRI.
func (c *Catalog) MayForward(member *plan.Member, iri string) error {
	if known := c.byIRI[member.Name]; !c.restrictForwarding || known != nil && slices.Contains(known.Descriptor.PassServices, iri) {
		return nil
	}
	return diag.Errorf("the nested SERVICE <%s> is not a member, and fq:passService does not let <%s> call it", iri, member.Name)
}

// RedactError hides the secrets of all members in an error's message.
func (c *Catalog) RedactError(err error) error { return c.clients.RedactError(err) }

// Close releases the members' connections.
func (c *Catalog) Close() error {
	problems := []error{c.clients.Close()}
	for _, member := range c.listed {
		if closer, ok := members.As[io.Closer](member.Source); ok {
			problems = append(problems, closer.Close())
		}
	}
	return errors.Join(problems...)
}
