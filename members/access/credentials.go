package access

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
)

// defaultUserAgent says who is calling. Some public endpoints refuse the default of an HTTP library.
const defaultUserAgent = "fedquery/1 (federated SPARQL engine; +https://github.com/fedquery/fedquery)"

// Credentials are the values of a member's environment variables. Those that its scheme does not use are empty.
type Credentials struct {
	Username, Password, Token string
}

// identity is what a client has read from the environment.
type identity struct {
	Credentials
	// everywhere goes with every request, and atHome only to the member's own origin.
	everywhere, atHome http.Header
	// tokenForm holds the further fields of an OAuth2 token request.
	tokenForm url.Values
	// scope is worked out when the cache first needs it.
	scoped   sync.Once
	scope    string
	scopeErr error
}

// Credentials returns the member's credentials, for a protocol other than HTTP.
func (c *Client) Credentials(ctx context.Context) (Credentials, error) {
	id, err := c.identify()
	if err != nil {
		return Credentials{}, err
	}
	if c.tokens != nil {
		token, err := c.accessToken(ctx, id)
		return Credentials{Token: token}, err
	}
	return id.Credentials, nil
}

// identify reads the environment when the member is first needed.
func (c *Client) identify() (*identity, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.identity != nil {
		return c.identity, nil
	}
	id := &identity{atHome: http.Header{}, everywhere: http.Header{
		"User-Agent":      {cmp.Or(c.settings.UserAgent, defaultUserAgent)},
		"Accept-Encoding": {"gzip"},
	}}
	env := environment{secrets: &c.secrets}
	for _, header := range c.settings.Headers {
		if header.ValueEnv != "" {
			header.Value = env.token(header.ValueEnv, "the "+header.Name+" header")
		}
		id.atHome.Add(header.Name, header.Value)
	}
	switch auth := c.settings.Auth; auth.Scheme {
	case "":
	case federation.Basic:
		id.Username, id.Password = env.read(auth.UsernameEnv, "the user name"), env.read(auth.PasswordEnv, "the password")
		c.secrets.add(id.Password)
		id.atHome.Set("Authorization", c.secrets.basic(id.Username, id.Password))
	case federation.SSHKey:
		id.Username = env.read(auth.UsernameEnv, "the user name")
		if auth.PasswordEnv != "" {
			id.Password = env.read(auth.PasswordEnv, "the key's passphrase")
			c.secrets.add(id.Password)
		}
	case federation.OAuth2:
		id.Username, id.Password = env.read(auth.UsernameEnv, "the client ID"), env.token(auth.PasswordEnv, "the client secret")
		id.tokenForm = url.Values{}
		for _, field := range auth.TokenParameters {
			if field.ValueEnv != "" {
				field.Value = env.token(field.ValueEnv, "the "+field.Name+" of the token request")
			}
			id.tokenForm.Add(field.Name, field.Value)
		}
	case federation.Bearer:
		id.Token = env.token(auth.TokenEnv, "the token")
		id.atHome.Set("Authorization", "Bearer "+id.Token)
	case federation.Token:
		id.Token = env.token(auth.TokenEnv, "the token")
		id.atHome.Set("Authorization", auth.TokenName+" "+id.Token)
	case federation.KeyInHeader:
		id.Token = env.token(auth.TokenEnv, "the API key")
		id.atHome.Set(auth.TokenName, id.Token)
	case federation.KeyInQuery:
		id.Token = env.token(auth.TokenEnv, "the API key")
	default:
		return nil, diag.Errorf("there is no authentication scheme %q", auth.Scheme)
	}
	if len(env.faults) > 0 {
		return nil, diag.Errorf("%s", strings.Join(env.faults, "; "))
	}
	c.identity = id
	return id, nil
}

// environment reads variables, and collects the faults so that a user hears of all at once.
type environment struct {
	secrets *secrets
	faults  []string
}

// read drops the line end that a variable has when it comes from a file.
func (e *environment) read(name, purpose string) string {
	value, set := os.LookupEnv(name)
	value = strings.TrimRight(value, "\r\n")
	switch {
	case !set:
		e.faults = append(e.faults, "the environment variable "+name+" is not set; set it to "+purpose)
	case strings.ContainsFunc(value, unicode.IsControl):
		e.faults = append(e.faults, "the environment variable "+name+" has a line break or control character; set it to "+purpose+" alone")
	}
	return value
}

// token reads a secret that, unlike a password, cannot be empty or have space around it.
func (e *environment) token(name, purpose string) string {
	before := len(e.faults)
	value := strings.TrimSpace(e.read(name, purpose))
	if value == "" && len(e.faults) == before {
		e.faults = append(e.faults, "the environment variable "+name+" is empty; set it to "+purpose)
	}
	e.secrets.add(value)
	// In a whole header such as "Bearer abc", the last word may come back alone.
	e.secrets.add(value[strings.LastIndexByte(value, ' ')+1:])
	return value
}

// basic returns the value of an Authorization header, and keeps it as a secret.
func (s *secrets) basic(username, password string) string {
	encoded := base64.StdEncoding.EncodeToString([]byte(username + ":" + password))
	s.add(encoded)
	if password == "" {
		s.add(username) // some APIs take their key as the user name
	}
	return "Basic " + encoded
}

// prepare builds the request of one attempt, without its body.
func (c *Client) prepare(ctx context.Context, r Request, target *url.URL, home bool) (*http.Request, error) {
	id, err := c.identify()
	if err != nil {
		return nil, err
	}
	request := &http.Request{Method: r.Method, URL: target, Header: make(http.Header, 4+len(r.Header)+len(id.atHome))}
	maps.Copy(request.Header, id.everywhere)
	maps.Copy(request.Header, r.Header)
	if r.Accept != "" {
		request.Header.Set("Accept", r.Accept)
	}
	if !home {
		return request, nil
	}
	maps.Copy(request.Header, id.atHome)
	request.Host = request.Header.Get("Host")
	switch auth := c.settings.Auth; auth.Scheme {
	case federation.KeyInQuery:
		keyed := *target
		c.dropKey(&keyed)
		keyed.RawQuery = strings.TrimPrefix(keyed.RawQuery+"&"+url.QueryEscape(auth.TokenName)+"="+url.QueryEscape(id.Token), "&")
		request.URL = &keyed
	case federation.OAuth2:
		token, err := c.accessToken(ctx, id)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request, nil
}

// dropKey removes an API key that the member has copied into a redirect or a link. Elsewhere than at home, a
// parameter of the same name may be the other server's own, and stays unless it holds the secret.
func (c *Client) dropKey(address *url.URL) {
	if c.settings.Auth.Scheme != federation.KeyInQuery {
		return
	}
	address.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name) // a malformed name is not the key's
		return name == c.settings.Auth.TokenName && (c.IsHome(address) || c.Redact(value) != value)
	}), "&")
}
