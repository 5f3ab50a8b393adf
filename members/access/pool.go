package access

import (
	"cmp"
	"reflect"
	"sync"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access/cache"
	"github.com/fedquery/fedquery/members/access/replicas"
)

// Pool hands out the clients of one engine. Members of one access profile get clients that share a budget, and an
// access token if they have the same credentials. The zero Pool is ready to use, and it is safe for concurrent use.
type Pool struct {
	// Share makes identical requests in flight one. Cache, which needs Share, keeps replies. They are set before first use.
	Share bool
	Cache *cache.Cache
	// Replicas, unless nil, makes the limits hold for all processes together. The pool closes it.
	Replicas *replicas.Redis

	mu       sync.Mutex
	clients  []*Client
	profiles map[string]*Client
}

// Client returns a new client for a member, named by its first service IRI.
func (p *Pool) Client(member federation.Member) *Client {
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
		c.budget.shared = p.Replicas.Budget(digest(name, member.Address, member.Template), c.policy.limit, member.Access.Pause)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clients = append(p.clients, c)
	if first := p.profiles[member.Access.Profile]; first != nil {
		c.budget, c.policy.limit = first.budget, first.policy.limit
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

// RedactError hides the secrets of all the pool's clients in an error's message.
func (p *Pool) RedactError(err error) error {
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
