package catalog

import (
	"net/url"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/sparql"
	"github.com/fedquery/fedquery/planner/plan"
)

const (
	// unlistedLimit is the parallel request limit of an endpoint that nobody has described.
	unlistedLimit = 4
	// maxUnlisted is how many such endpoints are remembered, besides those with a request in flight. Queries name
	// them, so a server would otherwise collect them for ever.
	maxUnlisted = 1000
)

type unlisted struct {
	member   *plan.Member
	client   *access.Client
	lastUsed int
}

// Unlisted returns a public SPARQL endpoint for an IRI that no member has, if the options allow that.
func (c *Catalog) Unlisted(iri string) (*plan.Member, error) {
	if member := c.homes[iri]; member != nil {
		return member, nil
	}
	if sparql.IsBuiltinService(iri) {
		return nil, diag.Errorf("<%s> is built into an endpoint: put it inside that endpoint's SERVICE clause, "+
			"or name the endpoint with --at", iri)
	}
	if !c.allowUnlisted {
		return nil, c.notListed(iri)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	endpoint := c.unlisted[iri]
	if endpoint == nil {
		member, client, err := c.publicEndpoint(iri, c.clients.Transient)
		if err != nil {
			return nil, err
		}
		c.makeRoom()
		endpoint = &unlisted{member: member, client: client}
		c.unlisted[iri] = endpoint
	}
	c.clock++
	endpoint.lastUsed = c.clock
	return endpoint.member, nil
}

// makeRoom forgets the idle endpoints that have gone unused the longest. A query that holds one can still use it.
func (c *Catalog) makeRoom() {
	for len(c.unlisted) >= maxUnlisted {
		var oldest *unlisted
		for _, endpoint := range c.unlisted {
			if (oldest == nil || endpoint.lastUsed < oldest.lastUsed) && !endpoint.client.Busy() {
				oldest = endpoint
			}
		}
		if oldest == nil {
			return
		}
		oldest.client.Close()
		delete(c.unlisted, oldest.member.Name)
	}
}

func (c *Catalog) notListed(iri string) error {
	nearest := c.nearest(iri)
	if nearest == "" {
		return diag.Errorf("no member has the service IRI <%s>; describe it in a file given with --fd", iri)
	}
	remedy := "add its description with --fd."
	if diag.Resembles(iri, nearest) {
		remedy = "did you mean <" + nearest + ">?"
	}
	return diag.Errorf("no member has the service IRI <%s>; %s To call an endpoint that is not described, "+
		"use --allow-unlisted", iri, remedy)
}

// Home returns the member for an IRI of Options.At, which needs no description. It is called before the first query.
func (c *Catalog) Home(iri string) (*plan.Member, error) {
	if member := c.Listed(iri); member != nil {
		if needsParams(member) {
			return nil, diag.Errorf("member <%s> needs parameters, so it can only be asked in a SERVICE clause with PARAMS", iri)
		}
		return member, nil
	}
	if c.homes[iri] == nil {
		member, _, err := c.publicEndpoint(iri, c.clients.Client)
		if err != nil {
			return nil, err
		}
		c.homes[iri] = member
	}
	return c.homes[iri], nil
}

func (c *Catalog) publicEndpoint(
	iri string, newClient func(federation.Member) *access.Client,
) (*plan.Member, *access.Client, error) {
	address, err := url.Parse(iri)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, nil, diag.Errorf("<%s> is neither a described member nor an HTTP(S) address", iri)
	}
	if address.User != nil {
		return nil, nil, diag.Errorf("the address of an endpoint at %s holds credentials; describe the member instead",
			address.Host)
	}
	descriptor := federation.Member{
		ServiceIRIs: []string{iri}, Protocol: federation.SPARQL, Address: iri,
		Access: federation.Access{ParallelLimit: unlistedLimit},
	}
	client := newClient(descriptor)
	source, err := ofProtocol(descriptor, client, "")
	if err != nil {
		return nil, nil, err
	}
	return c.number(iri, source), client, nil
}
