package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const ex = "http://example.org/"

// site is a server on loopback.
type site struct {
	*server.Server
	t      *testing.T
	http   *httptest.Server
	client *http.Client
}

func start(t *testing.T, engine fedquery.Options, options server.Options) *site {
	t.Helper()
	engine.Prefixes = map[string]string{"": ex}
	endpoint, err := server.Open(engine, options)
	if err != nil {
		t.Fatal(err)
	}
	s := &site{Server: endpoint, t: t, http: httptest.NewServer(endpoint), client: &http.Client{Transport: &http.Transport{DisableCompression: true}}}
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		_ = endpoint.Shutdown(ctx)
		s.http.Close()
	})
	return s
}

func over(members ...federation.Member) fedquery.Options { return fedquery.Options{Members: members} }

// reply is a response that has been read. Its err is set if the response was broken off.
type reply struct {
	status          int
	header, trailer http.Header
	body            string
	err             error
}

// open sends a request with headers given as name, value, and leaves the response unread.
func (s *site) open(ctx context.Context, method, path, body string, headers ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.http.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	return s.client.Do(request)
}

func (s *site) do(method, path, body string, headers ...string) reply {
	response, err := s.open(s.t.Context(), method, path, body, headers...)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, response.Trailer, string(content), err}
}

func pathOf(query string) string { return "/sparql?query=" + url.QueryEscape(query) }

func (s *site) get(path string, headers ...string) reply { return s.do("GET", path, "", headers...) }

func (s *site) ask(query string, headers ...string) reply { return s.get(pathOf(query), headers...) }

func (s *site) csv(query string) reply { return s.ask(query, "Accept", "text/csv") }

// later asks in the background.
func (s *site) later(query string) <-chan reply {
	replies := make(chan reply, 1)
	go func() { replies <- s.csv(query) }()
	return replies
}

func (s *site) awaitMetric(line string) {
	s.t.Helper()
	await(s.t, line, func() bool { return strings.Contains("\n"+s.get("/metrics").body, "\n"+line+"\n") })
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (r reply) is(t *testing.T, status int, part string) {
	t.Helper()
	if r.err != nil || r.status != status || !strings.Contains(r.body, part) {
		t.Errorf("got status %d (error %v) with %.300q, want %d with %q", r.status, r.err, r.body, status, part)
	}
}

// member starts a SPARQL member with the service IRI ex+name. Its retries do not wait.
func member(t *testing.T, name string, handler http.Handler) federation.Member {
	mock := httptest.NewServer(handler)
	t.Cleanup(mock.Close)
	return federation.Member{
		ServiceIRIs: []string{ex + name}, Protocol: federation.SPARQL, Address: mock.URL,
		Access: federation.Access{BackoffStart: time.Microsecond, BackoffCap: time.Microsecond},
	}
}

// numbers is an endpoint in which :n0 to :n<count-1> have their number, after the prefix, as :value.
func numbers(count int, prefix string) http.Handler {
	var data graph.DatasetBuilder
	for i := range count {
		data.Add(rdf.Quad{Triple: rdf.Triple{
			Subject: rdf.IRI(fmt.Sprint(ex, "n", i)), Predicate: rdf.IRI(ex + "value"), Object: rdf.String(fmt.Sprint(prefix, i)),
		}})
	}
	return standin.SPARQL(data.Dataset())
}

func status(code int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "out of order", code) })
}

// door holds requests back until it is opened.
type door struct{ arrived, left, opened chan struct{} }

func newDoor() *door {
	return &door{make(chan struct{}, 1000), make(chan struct{}, 1000), make(chan struct{})}
}

func (d *door) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Only once the body has been read does the server notice that its client has left.
		standin.QueryText(r)
		d.arrived <- struct{}{}
		select {
		case <-d.opened:
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
			d.left <- struct{}{}
		}
	})
}

func file(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
