//go:build interop

package testbed

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/fedquery/fedquery/testbed/answer"
	"github.com/fedquery/fedquery/testbed/world"
)

// startEndpoint runs "fedquery serve" over the world federation, and returns the endpoint's address.
func startEndpoint(t *testing.T, environment []string, flags ...string) (address string, stop func()) {
	t.Helper()
	args := []string{"serve", "--fd", describe(t, "federation.ttl"), "--port", "0", "--log-format", "json"}
	cmd := exec.Command(must(program())(t), append(args, flags...)...)
	cmd.Env = append(append(os.Environ(), TokenVariable+"="+Token), environment...)
	dieWithParent(cmd)
	log := bufio.NewReader(must(cmd.StderrPipe())(t))
	must(0, cmd.Start())(t)
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			t.Errorf("the server ended with %v", err)
		}
	})
	t.Cleanup(stop)
	var record struct{ Endpoint string }
	for record.Endpoint == "" {
		if line := must(log.ReadBytes('\n'))(t); json.Unmarshal(line, &record) != nil {
			t.Fatalf("the server says: %s", line)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return record.Endpoint, stop
}

func outputOf(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return output
}

// python runs a mode of clients.py.
func python[T any](t *testing.T, mode, endpoint, input string) (result T) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "python3", "clients.py", mode, endpoint)
	cmd.Env, cmd.Stdin = append(os.Environ(), "PYTHONPATH="+must(pythonClients(t.Context()))(t), "PYTHONUTF8=1"), strings.NewReader(input)
	return *must(&result, json.Unmarshal(outputOf(t, cmd), &result))(t)
}

func metricsOf(t *testing.T, endpoint string) string {
	return string(must(send(t.Context(), http.MethodGet, strings.Replace(endpoint, "sparql", "metrics", 1), "", nil))(t))
}

// inIceland has IRIs, numbers, unbound values and accents, in the query too, from three kinds of member.
const inIceland = `
	SERVICE world:airports { ?a w:countryCode "IS" ; w:countryCode ?c ; w:runways ?runways OPTIONAL { ?a w:city ?city } }
	SERVICE world:countries PARAMS(?c AS "code") { [] w:code ?c ; w:name ?country }
	SERVICE world:cities { <http://example.org/world/city/290680> w:name ?name FILTER(?name = "Ţarīf Kalbā") }`

func TestRealClientsGetRightAnswers(t *testing.T) {
	endpoint, _ := startEndpoint(t, nil)
	check := func(t *testing.T, query string, ways int, answers map[string]json.RawMessage) {
		t.Helper()
		want := expect(t, query)
		if len(answers) != ways {
			t.Errorf("there are %d answers, not %d", len(answers), ways)
		}
		for way, text := range answers {
			if err := want.Check(must(answer.Parse(text))(t)); err != nil {
				t.Errorf("%s: %v", way, err)
			}
		}
	}
	for _, mode := range []string{"through_sparqlwrapper", "through_rdflib"} {
		t.Run(mode, func(t *testing.T) {
			for _, query := range []string{"SELECT * {" + inIceland + "}", `ASK { SERVICE world:airports { ?a w:code "KEF" } }`} {
				check(t, query, 6, python[map[string]json.RawMessage](t, mode, endpoint, world.Prefixes+query))
			}
		})
	}
	t.Run("graphs", func(t *testing.T) {
		check(t, "SELECT DISTINCT (?a AS ?s) (w:name AS ?p) (?name AS ?o) {"+inIceland+"}", 3,
			python[map[string]json.RawMessage](t, "graphs", endpoint, world.Prefixes+"CONSTRUCT { ?a w:name ?name } {"+inIceland+"}"))
	})

	// The other engines see one endpoint, whose default graph is the union of the members.
	const federated = `SELECT ?code ?to { SERVICE world:airports { ?a w:countryCode "IS" ; w:code ?code } SERVICE world:routes { ?a w:route ?to } }`
	t.Run("Comunica", func(t *testing.T) {
		// Without a type before the address, Comunica goes by the service description.
		line := append(must(Comunica(t.Context()))(t), endpoint, "--outputType", "application/sparql-results+json",
			"--query", world.Prefixes+`SELECT ?code ?to { ?a w:countryCode "IS" ; w:code ?code ; w:route ?to }`)
		check(t, federated, 1, map[string]json.RawMessage{"a source": outputOf(t, exec.CommandContext(t.Context(), line[0], line[1:]...))})
	})
	t.Run("Fuseki", func(t *testing.T) {
		for _, pattern := range []string{"?a w:route ?to", "SERVICE world:routes { ?a w:route ?to }"} {
			got := must(direct(t, Fuseki, `SELECT ?code ?to { ?a w:countryCode "IS" ; w:code ?code SERVICE <`+endpoint+"> { "+pattern+" } }"))(t)
			if err := expect(t, federated).Check(got); err != nil {
				t.Errorf("%s: %v", pattern, err)
			}
		}
	})
}

func TestRealClientsNoticeAnAbortedAnswer(t *testing.T) {
	late := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(500 * time.Millisecond)
		http.Error(w, "no", http.StatusForbidden)
	}))
	defer late.Close()
	endpoint, _ := startEndpoint(t, nil, "--allow-unlisted")
	pattern := "{ VALUES ?s { <urn:first> } } UNION { SERVICE <" + late.URL + "> { ?s ?p ?o } }"
	query := "SELECT ?s { " + pattern + " }"

	raised := python[map[string]string](t, "failures", endpoint, query)
	if fmt.Sprint(raised) != "map[csv:IncompleteRead json:IncompleteRead tsv:IncompleteRead xml:IncompleteRead]" {
		t.Errorf("SPARQLWrapper raises %v", raised)
	}
	if got, err := direct(t, Fuseki, "SELECT ?s { SERVICE <"+endpoint+"> { "+pattern+" } }"); err == nil {
		t.Errorf("Fuseki answers %v", got)
	}
	if text := metricsOf(t, endpoint); !strings.Contains(text, "fedquery_answers_aborted_total 5\n") {
		t.Errorf("not every client met an aborted answer:\n%s", text)
	}
}

func TestOfficialReadersTakeMetricsAndTraces(t *testing.T) {
	exports := make(chan string, 10)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		exports <- string(body)
	}))
	defer collector.Close()
	// The long delay leaves one export, at the end.
	endpoint, stop := startEndpoint(t, []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL, "OTEL_BSP_SCHEDULE_DELAY=600000", TokenVariable + "=wrong"})
	if _, err := Ask(t.Context(), endpoint, world.Prefixes+`ASK { VALUES ?c { "SE" } SERVICE world:countries PARAMS(?c AS "code") { ?s ?p ?o } }`); err == nil {
		t.Fatal("the API took a wrong token")
	}

	samples := python[map[string]float64](t, "metrics", "", metricsOf(t, endpoint))
	if samples["fedquery_member_errors_total "+CountryAPI.Service] != 1 || samples["fedquery_member_request_duration_seconds_bucket "+CountryAPI.Service+" +Inf"] != 1 {
		t.Errorf("the metrics are %v", samples)
	}

	if stop(); len(exports) != 1 {
		t.Fatalf("there were %d exports", len(exports))
	}
	spans := python[[]struct {
		Name, Kind, Status, ID, Parent string
		Nanoseconds                    int64
	}](t, "spans", "", <-exports)
	if len(spans) != 2 || spans[0].Name != CountryAPI.Service || spans[0].Kind != "SPAN_KIND_CLIENT" || spans[0].Status != "STATUS_CODE_ERROR" ||
		spans[1].Kind != "SPAN_KIND_SERVER" || len(spans[1].ID) != 16 || spans[0].Parent != spans[1].ID || spans[0].Nanoseconds <= 0 {
		t.Errorf("the spans are %+v", spans)
	}
}
