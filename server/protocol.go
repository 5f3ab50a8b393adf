package server

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/lexical"
)

const formType, queryType = "application/x-www-form-urlencoded", "application/sparql-query"

var errUpdate = refuse(http.StatusBadRequest, "this endpoint only reads, and takes no SPARQL Update")

func (s *Server) sparql(w http.ResponseWriter, r *http.Request) {
	w.Header().Add("Vary", "Accept, Accept-Encoding")
	parameters, err := s.readParameters(w, r)
	if err != nil {
		fail(w, r, err)
		return
	}
	if r.Method != http.MethodPost && !parameters.Has("query") {
		describeService(w, r, parameters)
		return
	}
	result, done, err := s.admitRequest(r, parameters)
	if err != nil {
		fail(w, r, err)
		return
	}
	defer done()
	if err := s.respond(w, r, parameters, result); err != nil {
		fail(w, r, err)
	}
}

// respond sends an answer in the format that the client wants. It fails, with nothing sent, if there is no such format.
func (s *Server) respond(w http.ResponseWriter, r *http.Request, parameters url.Values, result *fedquery.Result) error {
	chosen, err := negotiate(r, parameters, result.Form())
	switch {
	case err != nil:
	case r.Method == http.MethodHead:
		w.Header().Set("Content-Type", chosen.contentType())
	default:
		s.answer(w, r, result, chosen)
	}
	return err
}

// readParameters returns the parameters of a protocol request, from its address and its body.
func (s *Server) readParameters(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodPost {
		return nil, refuse(http.StatusMethodNotAllowed, "the method %s is not allowed; use GET or POST", r.Method)
	}
	parameters, err := parseForm(r.URL.RawQuery)
	if err != nil {
		return nil, err
	}
	if r.Method == http.MethodPost {
		posted, err := s.readPosted(w, r)
		if err != nil {
			return nil, err
		}
		for name, values := range posted {
			parameters[name] = append(parameters[name], values...)
		}
	}
	if parameters.Has("update") {
		return nil, errUpdate
	}
	return parameters, nil
}

func parseForm(encoded string) (url.Values, error) {
	// Browsers and curl leave the semicolons of a query as they are, and the standard library would refuse them.
	parameters, err := url.ParseQuery(strings.ReplaceAll(encoded, ";", "%3B"))
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the parameters are not URL-encoded: %v", err)
	}
	return parameters, nil
}

// readPosted returns the parameters that a body stands for.
func (s *Server) readPosted(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	mediaType, attributes, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	label := cmp.Or(attributes["charset"], "utf-8")
	charset, unknown := htmlindex.Get(label)
	switch {
	case mediaType == "application/sparql-update":
		return nil, errUpdate
	case mediaType != queryType && mediaType != formType:
		return nil, refuse(http.StatusUnsupportedMediaType, "the Content-Type of a POST must be %s or %s, not %q",
			queryType, formType, r.Header.Get("Content-Type"))
	case unknown != nil, mediaType == queryType && charset != unicode.UTF8:
		return nil, refuse(http.StatusUnsupportedMediaType, "a query must be in UTF-8, not in %q", label)
	case mediaType == queryType:
		body, err := s.readBody(w, r, s.options.MaxQuerySize)
		return url.Values{"query": {body}}, err
	}
	// URL-encoding takes up to three bytes for one, and other parameters need room too.
	body, err := s.readBody(w, r, 3*s.options.MaxQuerySize+64<<10)
	if err != nil {
		return nil, err
	}
	form, err := parseForm(body)
	// UTF-8 is left to the parser, which names a bad byte where a decoder would replace it.
	if err != nil || charset == unicode.UTF8 {
		return form, err
	}
	for _, values := range form {
		for i, value := range values {
			if values[i], err = charset.NewDecoder().String(value); err != nil {
				return nil, s.unreadable(err)
			}
		}
	}
	return form, nil
}

func (s *Server) readBody(w http.ResponseWriter, r *http.Request, limit int64) (string, error) {
	if coding := r.Header.Get("Content-Encoding"); coding != "" && coding != "identity" {
		return "", refuse(http.StatusUnsupportedMediaType, "a query cannot be sent with the Content-Encoding %q", coding)
	}
	if r.ContentLength > limit {
		return "", s.tooLarge()
	}
	content, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if err != nil {
		return "", s.unreadable(err)
	}
	return string(content), nil
}

// unreadable explains an error in reading a request's body.
func (s *Server) unreadable(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return s.tooLarge()
	}
	return refuse(http.StatusBadRequest, "the request's body cannot be read: %v", err)
}

func (s *Server) admitRequest(r *http.Request, parameters url.Values) (result *fedquery.Result, done func(), err error) {
	if count := len(parameters["query"]); count != 1 {
		return nil, nil, refuse(http.StatusBadRequest, "a request needs one query, as the parameter \"query\" or as a body of the type %s; this one has %d",
			queryType, count)
	}
	options := []fedquery.QueryOption{fedquery.WithBase(addressOf(r))}
	var graphs [2][]string
	for i, name := range []string{"default-graph-uri", "named-graph-uri"} {
		for _, graph := range parameters[name] {
			// A form sends its empty fields too.
			if graph == "" {
				continue
			}
			if !lexical.IsAbsoluteIRI(graph) {
				return nil, nil, refuse(http.StatusBadRequest, "%s %q is not an absolute IRI", name, graph)
			}
			graphs[i] = append(graphs[i], graph)
		}
	}
	if graphs[0] != nil || graphs[1] != nil {
		options = append(options, fedquery.WithDataset(graphs[0], graphs[1]))
	}
	return s.admit(r, parameters.Get("query"), options...)
}

// addressOf returns the address that the client asked for, without its parameters and with any prefix that was stripped.
func addressOf(r *http.Request) string {
	address := url.URL{Scheme: "http", Host: r.Host, Path: r.URL.Path}
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		address.Scheme = "https"
	}
	if original, err := url.ParseRequestURI(r.RequestURI); err == nil {
		address.Path = original.Path
	}
	return address.String()
}
