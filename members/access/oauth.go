package access

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/federation"
)

// tokenSource gets access tokens with the client credentials grant of RFC 6749, section 4.4.
type tokenSource struct {
	// client has a limiter of its own: the authorisation server is not the member.
	client *Client
	// fetching is held while a token is on its way, so that requests in parallel share one.
	fetching *semaphore.Weighted
	// config remembers whether the server takes the credentials in a header or in the form. Fetching guards it.
	config  *clientcredentials.Config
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
	config := &clientcredentials.Config{TokenURL: s.Auth.TokenAddress, Scopes: s.Auth.Scopes}
	return &tokenSource{client: client, fetching: semaphore.NewWeighted(1), config: config}
}

func (c *Client) accessToken(ctx context.Context, credentials Credentials) (string, error) {
	source := c.tokens
	if source.fetching.Acquire(ctx, 1) != nil {
		return "", context.Cause(ctx)
	}
	defer source.fetching.Release(1)
	current := source.current.Load()
	if current == nil || !current.renewAt.IsZero() && !time.Now().Before(current.renewAt) {
		var err error
		if current, err = source.fetch(ctx, credentials); err != nil {
			if ctx.Err() != nil {
				return "", context.Cause(ctx)
			}
			// Not wrapped: the authorisation server's 404 is not the member's.
			return "", fmt.Errorf("cannot get an OAuth2 token from %s: %s", source.config.TokenURL, c.Redact(err.Error()))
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

func (s *tokenSource) fetch(ctx context.Context, credentials Credentials) (*token, error) {
	s.config.ClientID, s.config.ClientSecret = credentials.Username, credentials.Password
	s.client.secrets.add(credentials.Password)
	s.client.secrets.basic(url.QueryEscape(credentials.Username), url.QueryEscape(credentials.Password))
	transport := &tokenTransport{client: s.client}
	issued, err := s.config.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: transport}))
	switch {
	case transport.failure != nil:
		return nil, transport.failure
	case err != nil:
		return nil, fmt.Errorf("its reply is not JSON with an access_token (%w); check wotsec:token", err)
	}
	fresh := &token{value: issued.AccessToken}
	if lifetime := time.Until(issued.Expiry); lifetime > 0 {
		fresh.renewAt = issued.Expiry.Add(-min(lifetime/10, time.Minute))
	}
	return fresh, nil
}

// tokenTransport sends the library's requests for one token through a client, for its timeouts, retries and redaction.
type tokenTransport struct {
	client  *Client
	failure error
}

func (t *tokenTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	defer request.Body.Close()
	// After any failure the library tries again with the credentials in the form, which can only mend a refusal.
	refusal, refused := errors.AsType[*StatusError](t.failure)
	if t.failure != nil && (!refused || refusal.Status/100 != 4) {
		return nil, t.failure
	}
	form, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	header := request.Header.Clone()
	header.Set("Accept", "application/json")
	var response *Response
	response, t.failure = t.client.Do(request.Context(), Request{
		Method: request.Method, URL: request.URL.String(), Header: header, Body: form,
		Summary: "OAuth2 token", StayHome: true,
	})
	if t.failure != nil {
		return nil, t.failure
	}
	// The reply's own Content-Type is left out, since the library would read JSON that is labelled text/plain as a form.
	return &http.Response{StatusCode: response.Status, Header: http.Header{}, Body: response.Body}, nil
}
