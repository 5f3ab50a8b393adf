package access

import (
	"cmp"
	"reflect"
	"sync"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access/cache"
)

// Pool hands out the clients of one engine. Members of one access profile get clients that share a limiter, and an
// access token if they have the same credentials. The zero Pool is ready to use, and it is safe for concurrent use.
type Pool struct {
	// Share makes identical requests in flight one. Cache, which needs Share, keeps replies. They are set before first use.
	Share bool
	Cache *cache.Cache
	// Replicas, unless nil, makes the limits hold for all processes together. The pool closes it.
	Replicas Replicas

	mu       sync.Mutex
	clients  []*Client
	profiles map[string]*Client
}

// Transient returns a client of which the pool keeps no note, for a member that has no credentials and no profile.
// The caller closes it.
func (p *Pool) Transient(member federation.Member) *Client {
	var name string
	if len(member.ServiceIRIs) > 0 {
		name = member.ServiceIRIs[0]
	}
	c := New(name, member.Access, cmp.Or(member.Address, member.Template))
	// Files have a store of their own, which is not bounded by memory.
	if p.Share && !member.Access.NoCache && member.Protocol != federation.File {
		c.flights, c.cache = &flights{byKey: map[flightKey]*flight{}}, p.Cache
	}
	if len(member.Files.Further) > 0 {
		c.breaker = nil // the locations may be on several servers
	}
	if p.Replicas != nil {
		c.shared = p.Replicas.Limiter(digest(name, member.Address, member.Template), c.policy.limit, member.Access.Pause)
	}
	return c
}

// Client returns a new client for a member, named by its first service IRI.
func (p *Pool) Client(member federation.Member) *Client {
	c := p.Transient(member)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clients = append(p.clients, c)
	if first := p.profiles[member.Access.Profile]; first != nil {
		c.limiter, c.shared = first.limiter, first.shared
		c.policy.limit, c.policy.rate = first.policy.limit, first.policy.rate
		if reflect.DeepEqual(first.settings.Auth, c.settings.Auth) {
			c.tokens = first.tokens
		}
	} else if member.Access.Profile != "" {
		if p.profiles == nil {
			p.profiles = map[string]*Client{}
		}
		p.profiles[member.Access.Profile] = c
	}
	return c
}

// Succeed makes the requests that still go through an older pool count against this one's limits, and the other way
// round. It must be called before the first request.
func (p *Pool) Succeed(old *Pool) {
	limiters := map[string]*limiter{}
	old.mu.Lock()
	for _, c := range old.clients {
		limiters[c.limitsKey()] = c.limiter
	}
	old.mu.Unlock()

	p.mu.Lock()
	defer p.mu.Unlock()
	// Clients that share a limiter go on doing so, and no two others come to.
	successors, taken := map[*limiter]*limiter{}, map[*limiter]bool{}
	for _, c := range p.clients {
		if inherited := limiters[c.limitsKey()]; inherited != nil && !taken[inherited] && successors[c.limiter] == nil {
			successors[c.limiter], taken[inherited] = inherited, true
			inherited.adjust(&c.policy)
		}
	}
	for _, c := range p.clients {
		c.limiter = cmp.Or(successors[c.limiter], c.limiter)
	}
}

// Succeed is [Pool.Succeed] for one transient client.
func (c *Client) Succeed(old *Client) { c.limiter = old.limiter }

// limitsKey tells whose limits a client keeps. A member that has moved to another server starts afresh.
func (c *Client) limitsKey() string {
	if c.home == nil {
		return c.member
	}
	return c.member + " " + c.home.Host
}

// RedactError hides the secrets of all the pool's clients in an error's message.
func (p *Pool) RedactError(err error) error {
	if err == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.clients {
		err = c.RedactError(err)
	}
	return err
}

// Close closes all the pool's clients.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.clients {
		c.Close()
	}
	if p.Replicas != nil {
		return p.Replicas.Close()
	}
	return nil
}
