package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/cmd/fedquery/internal/bootstrap"
	"github.com/fedquery/fedquery/cmd/fedquery/internal/openapi"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// loginFor returns what --auth says. It serves one origin, so that no other gets the secret.
func (d *description) loginFor(address *url.URL) (l login, err error) {
	if d.flags.auth == "" {
		return l, nil
	}
	origin := address.Scheme + "://" + address.Host
	if d.authOrigin = cmp.Or(d.authOrigin, origin); d.authOrigin != origin {
		return l, diag.Errorf("--auth is for %s, and would go to %s too; draft one at a time", d.authOrigin, origin)
	}
	header, variable, isKey := strings.Cut(d.flags.auth, "=")
	l.Auth = federation.Auth{Scheme: federation.Bearer, TokenEnv: header}
	scheme := "BearerSecurityScheme ;"
	if isKey {
		l.Auth = federation.Auth{Scheme: federation.KeyInHeader, TokenName: header, TokenEnv: variable}
		scheme = `APIKeySecurityScheme ; wotsec:in "header" ; wotsec:name ` + draft.Quoted(header) + " ;"
	}
	if os.Getenv(l.Auth.TokenEnv) == "" {
		// It may be the secret itself, so it is not repeated.
		return l, diag.Errorf("--auth takes the name of an environment variable that is set, as in TOKEN or X-Api-Key=TOKEN")
	}
	l.turtle = fmt.Sprintf(" ;\n        td:hasSecurityConfiguration [ a wotsec:%s fd:envarForToken %s ]", scheme,
		draft.Quoted(l.Auth.TokenEnv))
	return l, nil
}

// sampler asks one address.
type sampler struct {
	guess
	url    *url.URL
	login  login
	client *access.Client
}

// reply is a good reply.
type reply struct {
	header    http.Header
	mediaType string
	body      []byte
}

func (s *sampler) ask(ctx context.Context, request access.Request) (reply, error) {
	request.NoRetry = true
	response, err := s.client.Do(ctx, request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	body, err := limits.Document.ReadAll(response.Body, "the reply")
	return reply{response.Header, mediaType, body}, err
}

// addSample finds out from its replies what an address is.
func (d *description) addSample(ctx context.Context, address string) error {
	g, err := guessAt(address, nil)
	switch {
	case err != nil:
		return err
	case g.parameters != nil:
		return diag.Errorf("--sample cannot ask for %q; put a value in the place of each {variable}", address)
	case g.kind == kindBolt, g.kind == kindRDFFile:
		return d.addGuess(address, nil)
	}
	s := &sampler{guess: g}
	s.url, _ = url.Parse(address) // The guess has parsed it.
	if s.login, err = d.loginFor(s.url); err != nil {
		return err
	}
	if format := draft.FormatOfName(s.url.Path); format != "" && format != draft.JSON && format != draft.XML {
		return d.addFiles(ctx, g.iri, address, s.login)
	}
	name := s.url.Scheme + "://" + s.url.Host + s.url.Path
	s.client = access.New(name, s.login.Access, address)
	defer s.client.Close()
	err = d.addReply(ctx, s, name)
	if _, isOurs := errors.AsType[*diag.Error](err); err == nil || isOurs || ctx.Err() != nil {
		return s.client.RedactError(err)
	}
	if isRefusedLogin(err) && d.flags.auth == "" {
		err = fmt.Errorf("%w; name the environment variable of a token with --auth", err)
	}
	return &fedquery.MemberError{Member: name, Err: s.client.RedactError(err)}
}

func isRefusedLogin(err error) bool {
	refusal, ok := errors.AsType[*access.StatusError](err)
	return ok && (refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden)
}

func (d *description) addReply(ctx context.Context, s *sampler, name string) error {
	const accept = "application/json, text/turtle;q=0.9, application/trig;q=0.9, application/xml;q=0.8, */*;q=0.1"
	first, err := s.ask(ctx, access.Request{URL: s.address, Header: http.Header{"Accept": {accept}}})
	_, refused := errors.AsType[*access.StatusError](err)
	isDocument := isOpenAPIAddress(s.address)
	switch {
	case err != nil && (!refused || isRefusedLogin(err) || isDocument):
		return err
	case isDocument || openapi.IsDocument(bytes.NewReader(first.body)) || openapi.IsYAMLDocument(first.body):
		return d.addOpenAPI(ctx, name, bytes.NewReader(first.body), s.url)
	}
	switch format := first.format(); {
	case format == draft.RDF:
		s.kind = first.kindOfRDF()
	case format == draft.JSON && !first.isOnlyErrors(), format == draft.XML:
		call, err := bootstrap.Sample(s.url, first.header, first.body, format)
		if err != nil {
			return fmt.Errorf("its reply cannot be read: %s", err.Error())
		}
		call.Access = s.login.turtle
		d.samples = append(d.samples, call)
		return nil
	case format != "" && format != draft.JSON:
		return d.addTableReply(ctx, s, first, format)
	default:
		hint := fmt.Sprint(s.address, err, string(first.body[:min(len(first.body), 64<<10)]))
		if s.kind = s.kindByQueries(ctx, hint); s.kind == "" {
			return cmp.Or(err, fmt.Errorf("it replied with %q, which is no data, and it takes no query", first.mediaType))
		}
	}
	return d.add(s.iri, s.address, s.member(d.labels, s.login).String())
}

// format returns that of a reply's data, or "".
func (r reply) format() draft.Format {
	if _, isRDF := syntax.FormatOfMediaType(r.mediaType); isRDF && r.mediaType != "text/plain" {
		return draft.RDF
	}
	start := bytes.TrimLeft(r.body, " \t\r\n\uFEFF")
	switch {
	case len(start) == 0 || strings.Contains(r.mediaType, "html") || strings.Contains(r.mediaType, "sparql"):
	case r.mediaType == "text/csv", r.mediaType == "text/tab-separated-values":
		return draft.CSV
	case bytes.HasPrefix(start, []byte("PAR1")):
		return draft.Parquet
	case strings.Contains(r.mediaType, "spreadsheetml"):
		return draft.XLSX
	case start[0] == '{' || start[0] == '[':
		return draft.JSON
	case strings.Contains(r.mediaType, "xml"):
		return draft.XML
	}
	return ""
}

// isOnlyErrors reports whether JSON is what a GraphQL server says to a request without a query.
func (r reply) isOnlyErrors() bool {
	shape, _, err := draft.ReadJSON(bytes.NewReader(r.body))
	return err == nil && shape.Lookup("errors") != nil && len(shape.Fields) == 1
}

func (r reply) kindOfRDF() memberKind {
	mentions := func(text string) bool { return bytes.Contains(r.body, []byte(text)) }
	switch {
	case mentions("sparql-service-description#") && mentions("endpoint"):
		return kindSPARQL
	case mentions(vocab.Hydra) && mentions("search") && mentions("template"):
		return kindTPF
	}
	return kindRDFFile
}

// kindByQueries tries the smallest query of each language. Only what speaks of GraphQL is sent a POST.
func (s *sampler) kindByQueries(ctx context.Context, hint string) memberKind {
	withQuery := func(query, accept string) access.Request {
		address, pairs := *s.url, s.url.Query()
		pairs.Set("query", query)
		address.RawQuery = pairs.Encode()
		return access.Request{URL: address.String(), Header: http.Header{"Accept": {accept}}}
	}
	asked, _ := s.ask(ctx, withQuery("ASK {}", "application/sparql-results+json, application/sparql-results+xml;q=0.9"))
	if strings.Contains(asked.mediaType, "sparql-results") || bytes.Contains(asked.body, []byte(`"boolean"`)) {
		return kindSPARQL
	}
	request := withQuery("{__typename}", "application/json")
	if strings.Contains(strings.ToLower(hint), "graphql") || strings.Contains(hint, `"errors"`) {
		request = access.Request{Method: http.MethodPost, URL: s.address, Body: []byte(`{"query":"{__typename}"}`),
			Header: http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}}}
	}
	asked, _ = s.ask(ctx, request)
	if shape, _, err := draft.ReadJSON(bytes.NewReader(asked.body)); err == nil &&
		shape.Lookup("data", "__typename") != nil {
		return kindGraphQL
	}
	return ""
}

// addTableReply drafts a table whose address has no extension.
func (d *description) addTableReply(ctx context.Context, s *sampler, table reply, format draft.Format) error {
	name := draft.Name(s.url.Path[strings.LastIndex(s.url.Path, "/")+1:]) + "." + strings.ToLower(string(format))
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(table.body)), nil }
	survey, err := draft.Read(ctx, []draft.File{{Name: name, Path: name, Shown: s.url.Path, Open: open}})
	if err != nil {
		return err
	}
	return d.addTables(s.iri, s.address, s.login, survey)
}

// addSamples drafts the sampled replies of each server together, so that their records can link to each other.
func (d *description) addSamples() error {
	var servers []string
	calls := map[string][]bootstrap.Call{}
	for _, call := range d.samples {
		if calls[call.Server] == nil {
			servers = append(servers, call.Server)
		}
		calls[call.Server] = append(calls[call.Server], call)
	}
	var problems []error
	for _, server := range servers {
		problems = append(problems, d.addAPI(server, strings.TrimPrefix(server, "https"), calls[server]))
	}
	return errors.Join(problems...)
}
