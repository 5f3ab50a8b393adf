//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	signals "os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/fedquery/fedquery/internal/testkit/faults"
)

// A run that has spilled rows, buffered a reply and begun a download leaves nothing, however it ends.
func TestTemporaryFilesAreRemovedOnEveryExit(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{
		"failure": 0, "SIGINT": syscall.SIGINT, "SIGTERM": syscall.SIGTERM, "SIGHUP": syscall.SIGHUP, "SIGKILL": syscall.SIGKILL,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if signal == syscall.SIGHUP && signals.Ignored(signal) {
				t.Skip("under nohup the command ignores SIGHUP too")
			}
			giveUp, wanted := make(chan struct{}), []string{"fedquery-rows-", "fedquery-reply-"}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/turtle")
				if r.URL.Path == "/endpoint" {
					w.Header().Set("Content-Type", "application/sparql-results+json")
					_, _ = io.WriteString(w, `{"results":{"bindings":[`)
					for i := range 20_000 {
						fmt.Fprintf(w, `{"o":{"type":"literal","value":"%0100d"}},`, i)
					}
				}
				_, _ = io.WriteString(w, strings.Repeat(" ", 2<<20))
				select {
				case <-giveUp:
					_, _ = io.WriteString(w, "<<< broken")
				case <-r.Context().Done():
				}
			}))
			defer server.Close()
			folder, temporary := t.TempDir(), t.TempDir()
			description := fmt.Sprintf(`PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
				[] fd:serviceURI <urn:endpoint> ; fd:interface [ a fd:FixedEndpointInterface ; fd:endpointAddress <%s/endpoint> ; fd:supportedProtocol fd:SPARQLProtocol ] .
				[] fd:serviceURI <urn:api> ; fd:interface [ a fd:FixedEndpointInterface ; fd:endpointAddress <%[1]s/api> ; fd:supportedProtocol fd:GenericWebAPIProtocol ] .
				[] fd:serviceURI <urn:file> ; fd:interface [ a fq:FileInterface ; fq:location <%[1]s/file.ttl> ] .`, server.URL)
			if err := os.WriteFile(filepath.Join(folder, "fd.ttl"), []byte(description), 0o600); err != nil {
				t.Fatal(err)
			}
			pattern, args := "{ SERVICE <urn:endpoint> { ?s ?p ?o } } UNION { SERVICE <urn:api> { ?s ?p ?o } }", []string{"--fd", "fd.ttl", "--max-memory", "2MiB"}
			// Downloads and the draft of -o need their names, and so outlast SIGKILL.
			if signal != syscall.SIGKILL {
				pattern, args, wanted = pattern+" UNION { SERVICE <urn:file> { ?s ?p ?o } }", append(args, "-o", "out.csv"), append(wanted, "fedquery-files-")
			}
			var said strings.Builder
			command := exec.CommandContext(t.Context(), "fedquery", append(args, "-e", "SELECT ?o { "+pattern+" } ORDER BY STRLEN(?o) ?o")...)
			command.Dir, command.Stderr, command.Env = folder, &said, append(os.Environ(), "TMPDIR="+temporary, "GORACE="+raceOptions())
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			err := faults.Eventually(func() error {
				for _, prefix := range wanted {
					if !strings.Contains(strings.Join(faults.OpenFiles(command.Process.Pid, temporary), " "), prefix) {
						return errors.New("no file was opened for " + prefix)
					}
				}
				return nil
			})
			if signal == 0 {
				close(giveUp)
			} else {
				err = errors.Join(err, command.Process.Signal(signal))
			}
			if command.Wait() == nil || err != nil {
				t.Fatalf("it ended with %v: %v\n%s", command.ProcessState, err, &said)
			}
			inTemporary, _ := os.ReadDir(temporary)
			inFolder, _ := os.ReadDir(folder)
			if len(inTemporary) > 0 || len(inFolder) != 1 {
				t.Errorf("it left %v and %v", inTemporary, inFolder)
			}
		})
	}
}
