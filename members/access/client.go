package access

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access/cache"
)

// Client reaches one member. It is safe for concurrent use, and its limits hold across all queries that use it.
type Client struct {
	member   string
	address  string
	settings federation.Access
	policy   policy
	limiter  *limiter
	// shared, unless nil, is the same limits for all replicas together.
	shared  SharedLimiter
	breaker *breaker
	// home is the origin that gets the credentials. It is nil if the address has none.
	home    *url.URL
	secrets secrets
	tokens  *tokenSource
	// flights is nil if requests are not shared, and cache if replies are not kept.
	flights *flights
	cache   *cache.Cache
	// dial replaces the network in tests.
	dial func(ctx context.Context, network, address string) (net.Conn, error)

	mu         sync.Mutex
	transports map[route]*http.Transport
	identity   *identity
}

// New returns the client of a member. The name is for the journal. The address, or the URI template, gives the origin
// to which credentials may go. New reads no variable and no file, and makes no request.
func New(member string, settings federation.Access, address string) *Client {
	c := &Client{member: member, settings: settings, policy: newPolicy(settings), transports: map[route]*http.Transport{}}
	c.address = address
	c.limiter = newLimiter(&c.policy)
	c.breaker = newBreaker()
	fixed, _, _ := strings.Cut(address, "{")
	if rest, isBucket := strings.CutPrefix(fixed, "s3://"); isBucket {
		name, _, _ := strings.Cut(rest, "/") // a key is not percent-encoded
		fixed = "s3://" + name
	}
	if home, err := url.Parse(fixed); err == nil && home.Host != "" {
		c.home = home
	}
	if settings.Auth.Scheme == federation.OAuth2 {
		c.tokens = newTokenSource(c)
	}
	return c
}

// Member returns the member's name.
func (c *Client) Member() string { return c.member }

// Limit returns the most requests that can be in flight.
func (c *Client) Limit() int { return c.policy.limit }

// Busy reports whether a request is in flight or waits for a slot.
func (c *Client) Busy() bool { return c.limiter.slots.busy() }

// Timeouts returns the connect and read timeouts, for a protocol other than HTTP to apply.
func (c *Client) Timeouts() (connect, read time.Duration) {
	return c.policy.connectTimeout, c.policy.readTimeout
}

// IsHome reports whether an address is at the member's own origin.
func (c *Client) IsHome(address *url.URL) bool { return c.home != nil && SameOrigin(c.home, address) }

// SameOrigin reports whether two addresses have the same scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	usual := "80"
	if a.Scheme == "https" {
		usual = "443"
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) &&
		cmp.Or(a.Port(), usual) == cmp.Or(b.Port(), usual)
}

// Close closes the connections that are idle. Requests in flight end with their contexts.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, transport := range c.transports {
		transport.CloseIdleConnections()
	}
	if c.tokens != nil {
		return c.tokens.client.Close()
	}
	return nil
}
