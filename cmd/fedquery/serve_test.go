//go:build unix

package main

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

// served is a running server. Its log must be read with await.
type served struct {
	t       *testing.T
	cmd     *exec.Cmd
	log     *bufio.Scanner
	address string
	client  *http.Client
}

func startServing(t *testing.T, args ...string) *served {
	// TestMain has put the command on the PATH.
	s := &served{t: t, cmd: exec.CommandContext(t.Context(), "fedquery", append(args, "--port", "0")...), client: http.DefaultClient}
	s.cmd.Env = append(s.cmd.Environ(), "GORACE=atexit_sleep_ms=0")
	stderr, err := s.cmd.StderrPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.cmd.Wait() })
	s.log = bufio.NewScanner(stderr)
	_, s.address, _ = strings.Cut(s.await("msg=serving"), " workbench=")
	if s.address, _, _ = strings.Cut(s.address, "/ "); !strings.Contains(s.address, "://127.0.0.1:") {
		t.Fatalf("the server listens at %q", s.address)
	}
	return s
}

func (s *served) await(part string) string {
	s.t.Helper()
	var lines []string
	for s.log.Scan() {
		if lines = append(lines, s.log.Text()); strings.Contains(s.log.Text(), part) {
			return s.log.Text()
		}
	}
	s.t.Fatalf("the log has no %q:\n%s", part, strings.Join(lines, "\n"))
	return ""
}

func (s *served) signal(signal os.Signal, logged string) string {
	s.t.Helper()
	if err := s.cmd.Process.Signal(signal); err != nil {
		s.t.Fatal(err)
	}
	return s.await(logged)
}

// get returns the status and the body, as in "200 ok". Headers are given as name, value.
func (s *served) get(path string, headers ...string) string {
	request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.address+path, nil)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(response.StatusCode, " ", strings.Join(strings.Fields(string(body)), " "))
}

func (s *served) expect(start, path string, headers ...string) {
	s.t.Helper()
	if got := s.get(path, headers...); !strings.HasPrefix(got, start) {
		s.t.Errorf("%s gives %q, not %q", path, got, start)
	}
}

func csvOf(query string) string { return "/sparql?format=csv&query=" + url.QueryEscape(query) }

func saveFile(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// describeEndpoint starts an endpoint with one triple, whose object is value, and describes it as <urn:m>.
func describeEndpoint(t *testing.T, value string, before func()) string {
	var data graph.DatasetBuilder
	data.Add(rdf.Quad{Triple: rdf.Triple{Subject: rdf.IRI("urn:s"), Predicate: rdf.IRI("urn:p"), Object: rdf.String(value)}})
	endpoint := standin.SPARQL(data.Dataset())
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		before()
		endpoint.ServeHTTP(w, r)
	}))
	t.Cleanup(mock.Close)
	return `PREFIX fd: <http://w3id.org/hefquin/feddesc#>
		[] a fd:RDFBasedFederationMember ; fd:serviceURI "urn:m" ; fd:interface [
			a fd:FixedEndpointInterface ; fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress "` + mock.URL + `" ] .`
}

var askMember = csvOf("SELECT ?o { SERVICE <urn:m> { ?s ?p ?o } }")

func TestServeReloadsOnHangUp(t *testing.T) {
	description := saveFile(t, filepath.Join(t.TempDir(), "federation.ttl"), describeEndpoint(t, "old", func() {}))
	s := startServing(t, "serve", "--federationDescription", description)
	s.expect("200 o old", askMember)

	saveFile(t, description, "nonsense")
	if line := s.signal(syscall.SIGHUP, "the reload failed"); !strings.Contains(line, "federation.ttl:1:") {
		t.Error(line)
	}
	s.expect("200 o old", askMember)

	saveFile(t, description, describeEndpoint(t, "new", func() {}))
	s.signal(syscall.SIGHUP, "msg=reloaded")
	s.expect("200 o new", askMember)
}

func TestServeFinishesItsQueriesBeforeItStops(t *testing.T) {
	arrived, proceed, answer := make(chan struct{}), make(chan struct{}), make(chan string)
	s := startServing(t, "serve", "--fd", saveFile(t, filepath.Join(t.TempDir(), "federation.ttl"), describeEndpoint(t, "late", func() {
		close(arrived)
		<-proceed
	})))
	go func() { answer <- s.get(askMember) }()
	<-arrived
	s.signal(syscall.SIGTERM, "shutting down")
	close(proceed)
	if got, err := <-answer, s.cmd.Wait(); got != "200 o late" || err != nil {
		t.Errorf("the answer is %q, and the server ends with %v", got, err)
	}
}

func TestServeWithTLSAndAToken(t *testing.T) {
	// httptest has a certificate for loopback, and a client that trusts it.
	lender := httptest.NewUnstartedServer(nil)
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	certificate, key := savePEM(t, lender.TLS.Certificates[0])
	t.Setenv("SERVE_TOKEN", "secret\n")
	s := startServing(t, "serve", "--data", saveFile(t, filepath.Join(t.TempDir(), "data.nt"), `<urn:s> <urn:p> "o" .`),
		"--tls-cert", certificate, "--tls-key", key, "--token-env", "SERVE_TOKEN", "--timeout", "300ms")
	s.client = lender.Client()
	if !strings.HasPrefix(s.address, "https:") {
		t.Fatal(s.address)
	}
	s.expect("401", csvOf("SELECT ?o { ?s ?p ?o }"))
	s.expect("200 o o", csvOf("SELECT ?o { ?s ?p ?o }"), "Authorization", "Bearer secret")

	// HTTP/2 aborts by resetting the stream.
	endless := "{ VALUES ?a { 0 } } UNION { SELECT (SUM(?v0 + ?v11) AS ?a) { "
	for i := range 12 {
		endless += fmt.Sprintf("VALUES ?v%d { 0 1 2 3 4 5 6 7 8 9 } ", i)
	}
	s.expect("stream error", csvOf("SELECT ?a { "+endless+"} } }"), "Authorization", "Bearer secret")

	saveFile(t, certificate, "nonsense")
	s.signal(syscall.SIGHUP, "the certificate stays as it was")
	s.client.CloseIdleConnections()
	s.expect("200 ok", "/healthz")
}

func savePEM(t *testing.T, pair tls.Certificate) (certificate, key string) {
	encoded, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	save := func(kind string, content []byte) string {
		return saveFile(t, filepath.Join(t.TempDir(), "file.pem"), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	return save("CERTIFICATE", pair.Certificate[0]), save("PRIVATE KEY", encoded)
}

func TestServeWithoutADescriptionCallsNobody(t *testing.T) {
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server called out") }))
	defer outside.Close()
	s := startServing(t, "serve", "--data", saveFile(t, filepath.Join(t.TempDir(), "data.nt"), ""), "--allow-host", "proxy.example")
	s.expect("400 ", csvOf("ASK { SERVICE <"+outside.URL+"> { ?s ?p ?o } }"))
	for host, start := range map[string]string{"localhost:1": "200", "[::1]:1": "200", "Proxy.example": "200", "rebound.example:1": "403"} {
		s.expect(start, "/healthz", "Host", host)
	}
}

func TestDemoServesItsExamples(t *testing.T) {
	s := startServing(t, "demo", "--serve")
	var info struct{ Examples []struct{ Query string } }
	if err := json.Unmarshal([]byte(strings.TrimPrefix(s.get("/workbench/info"), "200 ")), &info); err != nil || len(info.Examples) == 0 {
		t.Fatal(err, info)
	}
	for _, example := range info.Examples {
		s.expect("200 ", csvOf(example.Query))
	}
	s.signal(syscall.SIGHUP, "msg=reloaded")
	s.expect("200 ", csvOf(info.Examples[0].Query))
}

func TestServeMakesItsSummary(t *testing.T) {
	args := []string{"serve", "--summary", filepath.Join(t.TempDir(), "summary"), "--refresh-summary", "1h"}
	for _, predicate := range []string{"urn:p", "urn:q"} {
		data := graph.Of(rdf.Triple{Subject: rdf.IRI("urn:s"), Predicate: rdf.IRI(predicate), Object: rdf.IRI("urn:o")})
		member := httptest.NewServer(standin.SPARQL(&graph.Dataset{Default: data}))
		defer member.Close()
		args = append(args, "--at", member.URL)
	}
	s := startServing(t, args...)
	s.await("refreshed the summary")
	response, err := http.PostForm(s.address+"/sparql", url.Values{"query": {"SELECT * { ?s <urn:p> ?o }"}})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), "urn:o") {
		t.Errorf("got %s", body)
	}
	if logged := s.await("requests="); !strings.Contains(logged+" ", "requests=1 ") {
		t.Errorf("the members were probed: %s", logged)
	}
}
