package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/federation"
)

// tokenSource gets access tokens with the client credentials grant of RFC 6749, section 4.4.
type tokenSource struct {
	auth federation.Auth
	// client has a budget of its own: the authorisation server is not the member.
	client *Client
	// fetching is full while a token is on its way, so that requests in parallel share one. It guards inBody.
	fetching chan struct{}
	// inBody is set once the server has taken the credentials in the form, having refused them in a header.
	inBody  bool
	current atomic.Pointer[token]
}

type token struct {
	value string
	// renewAt is zero if the server gave no lifetime.
	renewAt time.Time
}

func newTokenSource(member *Client) *tokenSource {
	s := member.settings
	own := federation.Access{ConnectTimeout: s.ConnectTimeout, ReadTimeout: s.ReadTimeout, UserAgent: s.UserAgent, TLS: s.TLS}
	client := New(member.member, own, s.Auth.TokenAddress)
	if client.home == nil || !member.IsHome(client.home) {
		client.policy.tls.SkipVerify = false
	}
	return &tokenSource{auth: s.Auth, client: client, fetching: make(chan struct{}, 1)}
}

func (c *Client) accessToken(ctx context.Context, credentials Credentials) (string, error) {
	source := c.tokens
	select {
	case source.fetching <- struct{}{}:
		defer func() { <-source.fetching }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	current := source.current.Load()
	if current == nil || !current.renewAt.IsZero() && !time.Now().Before(current.renewAt) {
		var err error
		if current, err = source.fetch(ctx, credentials); err != nil {
			if ctx.Err() != nil {
				return "", context.Cause(ctx)
			}
			// Not wrapped: the authorisation server's 404 is not the member's.
			return "", fmt.Errorf("cannot get an OAuth2 token from %s: %s", source.auth.TokenAddress, c.Redact(err.Error()))
		}
		source.current.Store(current)
	}
	c.secrets.addToken(current.value)
	return current.value, nil
}

// forgetToken drops the token that a request carried. It reports whether another can be had.
func (c *Client) forgetToken(refused *http.Request) bool {
	if c.tokens == nil {
		return false
	}
	if current := c.tokens.current.Load(); current != nil && refused.Header.Get("Authorization") == "Bearer "+current.value {
		c.tokens.current.CompareAndSwap(current, nil)
	}
	return true
}

// fetch tries the header that every server should take, then the form that some insist on.
func (s *tokenSource) fetch(ctx context.Context, credentials Credentials) (*token, error) {
	fresh, err := s.ask(ctx, credentials, s.inBody)
	if refusal, ok := errors.AsType[*StatusError](err); ok && !s.inBody && refusal.Status/100 == 4 {
		fresh, err = s.ask(ctx, credentials, true)
		s.inBody = err == nil
	}
	return fresh, err
}

func (s *tokenSource) ask(ctx context.Context, credentials Credentials, inBody bool) (*token, error) {
	form := url.Values{"grant_type": {"client_credentials"}}
	if len(s.auth.Scopes) > 0 {
		form.Set("scope", strings.Join(s.auth.Scopes, " "))
	}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}}
	s.client.secrets.add(credentials.Password)
	if inBody {
		form.Set("client_id", credentials.Username)
		form.Set("client_secret", credentials.Password)
	} else {
		header.Set("Authorization", s.client.secrets.basic(url.QueryEscape(credentials.Username), url.QueryEscape(credentials.Password)))
	}
	asked := time.Now()
	response, err := s.client.Do(ctx, Request{
		Method: http.MethodPost, URL: s.auth.TokenAddress, Header: header, Body: []byte(form.Encode()),
		Summary: "OAuth2 token", StayHome: true,
	})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		Token    string      `json:"access_token"`
		Lifetime json.Number `json:"expires_in"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply) != nil || reply.Token == "" {
		return nil, errors.New("its reply is not JSON with an access_token; check wotsec:token")
	}
	fresh := &token{value: reply.Token}
	if seconds, err := reply.Lifetime.Float64(); err == nil && seconds > 0 {
		lifetime := time.Duration(min(seconds, 1e9) * float64(time.Second))
		fresh.renewAt = asked.Add(lifetime - min(lifetime/10, time.Minute))
	}
	return fresh, nil
}
