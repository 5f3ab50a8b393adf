// Serve measures what "fedquery serve" adds to a lookup at one member. It sends the same lookups straight to the member
// and through the server, in turns, over loopback and on open connections, and checks every answer.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/testbed"
)

const warmUp = 200

func main() {
	lookups := flag.Int("lookups", 5000, "how many lookups to time each way")
	flag.Parse()
	if err := run(max(*lookups, 1)); err != nil {
		fmt.Fprintln(os.Stderr, "serve:", err)
		os.Exit(1)
	}
}

func run(lookups int) error {
	var data graph.DatasetBuilder
	for key := range warmUp + lookups {
		data.Add(rdf.Quad{Triple: rdf.Triple{
			Subject: rdf.IRI(fmt.Sprint("urn:key:", key)), Predicate: rdf.IRI("urn:value"), Object: rdf.String(fmt.Sprint("value ", key)),
		}})
	}
	member := httptest.NewServer(standin.SPARQL(data.Dataset()))
	defer member.Close()
	dir, err := os.MkdirTemp("", "fedquery-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, endpoint, err := startServer(dir, member.URL)
	if err != nil {
		return err
	}

	// Each key is asked for once, so no cache can help.
	var direct, served []time.Duration
	for key := 0; key < warmUp+lookups && err == nil; key++ {
		pattern := fmt.Sprintf("{ <urn:key:%d> <urn:value> ?value }", key)
		first, firstErr := look(member.URL, "SELECT ?value "+pattern, key)
		second, secondErr := look(endpoint, "SELECT ?value { SERVICE <urn:member> "+pattern+" }", key)
		direct, served, err = append(direct, first), append(served, second), errors.Join(firstErr, secondErr)
	}
	if err := errors.Join(err, server.Process.Signal(os.Interrupt), server.Wait()); err != nil {
		return err
	}
	direct, served = slices.Sorted(slices.Values(direct[warmUp:])), slices.Sorted(slices.Values(served[warmUp:]))
	fmt.Printf("| %d lookups | At the member | Through the server | Added |\n|---|---|---|---|\n", lookups)
	for _, percentile := range []int{50, 90, 99} {
		a, b := direct[lookups*percentile/100].Seconds()*1000, served[lookups*percentile/100].Seconds()*1000
		fmt.Printf("| %dth percentile | %.3f ms | %.3f ms | %.3f ms |\n", percentile, a, b, b-a)
	}
	cpu := server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	fmt.Printf("\nThe server used %.3f ms of CPU time for each lookup.\n", cpu.Seconds()*1000/float64(warmUp+lookups))
	return nil
}

// startServer builds the command and serves one member, with a log line for each request and all other defaults.
func startServer(dir, member string) (server *exec.Cmd, endpoint string, err error) {
	program, err := testbed.Build(context.Background(), "cmd/fedquery", dir)
	if err != nil {
		return nil, "", err
	}
	description := filepath.Join(dir, "federation.ttl")
	err = os.WriteFile(description, []byte(`PREFIX fd: <http://w3id.org/hefquin/feddesc#>
		[] a fd:RDFBasedFederationMember ; fd:serviceURI "urn:member" ; fd:interface [
			a fd:FixedEndpointInterface ; fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress "`+member+`" ] .`), 0o600)
	if err != nil {
		return nil, "", err
	}
	server = exec.Command(program, "serve", "--fd", description, "--port", "0", "--log-format", "json")
	stderr, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return nil, "", err
	}
	log := bufio.NewReader(stderr)
	var record struct{ Endpoint string }
	if line, _ := log.ReadBytes('\n'); json.Unmarshal(line, &record) != nil || record.Endpoint == "" {
		return nil, "", errors.Join(fmt.Errorf("the server says: %s", line), server.Process.Kill())
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return server, record.Endpoint, nil
}

// look times a query, from sending it to the last byte of its answer.
func look(endpoint, query string, key int) (time.Duration, error) {
	began := time.Now()
	response, err := http.Post(endpoint, "application/sparql-query", strings.NewReader(query))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	elapsed := time.Since(began)
	var answer struct {
		Results struct {
			Bindings []map[string]struct{ Value string }
		}
	}
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	if rows := answer.Results.Bindings; err != nil || len(rows) != 1 || rows[0]["value"].Value != fmt.Sprint("value ", key) {
		return 0, errors.Join(err, fmt.Errorf("%s answers %s with %s", endpoint, query, body))
	}
	return elapsed, nil
}
