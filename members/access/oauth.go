package access

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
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

func (c *Client) accessToken(ctx context.Context, id *identity) (string, error) {
	source := c.tokens
	if source.fetching.Acquire(ctx, 1) != nil {
		return "", context.Cause(ctx)
	}
	defer source.fetching.Release(1)
	current := source.current.Load()
	if current == nil || !current.renewAt.IsZero() && !time.Now().Before(current.renewAt) {
		var err error
		if current, err = source.fetch(ctx, id); err != nil {
			if ctx.Err() != nil {
				return "", context.Cause(ctx)
			}
			return "", c.tokenFailure(err)
		}
		source.current.Store(current)
	}
	c.secrets.addToken(current.value)
	return current.value, nil
}

// tokenFailure says why there is no token. It wraps nothing: the authorisation server's 404 is not the member's.
func (c *Client) tokenFailure(err error) error {
	auth, reply := c.settings.Auth, ""
	if refusal, ok := errors.AsType[*StatusError](err); ok && slices.Contains(tokenRefusals, refusal.Status) &&
		!refusal.class.Throttled {
		reply = (&StatusError{Status: refusal.Status, Excerpt: refusal.Excerpt}).Error()
	} else if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		reply = "replied " + c.excerpt(string(refusal.Body))
	} else {
		return fmt.Errorf("cannot get an OAuth2 token from %s: %s", auth.TokenAddress, c.Redact(err.Error()))
	}
	return fmt.Errorf("cannot get an OAuth2 token: %s refused the token request, and %s; check the values of %s and "+
		"%s, wotsec:scopes, and whether it needs an fq:tokenParameter such as an audience",
		auth.TokenAddress, c.Redact(reply), auth.UsernameEnv, auth.PasswordEnv)
}

var tokenRefusals = []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden}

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

func (s *tokenSource) fetch(ctx context.Context, id *identity) (*token, error) {
	s.config.ClientID, s.config.ClientSecret, s.config.EndpointParams = id.Username, id.Password, id.tokenForm
	s.client.secrets.add(id.Password)
	s.client.secrets.basic(url.QueryEscape(id.Username), url.QueryEscape(id.Password))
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
		// A server that has read the credentials in the header has named the real cause already.
		if refused && refusal.Status != http.StatusUnauthorized && !strings.Contains(refusal.Reply, "client") {
			t.failure = refusal
		}
		return nil, t.failure
	}
	// The reply's own Content-Type is left out, since the library would read JSON that is labelled text/plain as a form.
	return &http.Response{StatusCode: response.Status, Header: http.Header{}, Body: response.Body}, nil
}
