package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"
)

// Whatever a member sends, no table, error, warning or statistic can steer a terminal.
func TestTextFromMembersStaysText(t *testing.T) {
	t.Parallel()
	const hostile = "MARK\x1b[2J\x07\r\u009b31m\u202e\u2066"
	quoted, _ := json.Marshal("urn:" + hostile + " x")
	rows := fmt.Sprintf(`{"head":{"vars":["s"]},"results":{"bindings":[{"s":{"type":"uri","value":%s}},{"s":{"type":"literal","value":%[1]s}}]}}`, quoted)
	for name, c := range map[string]struct {
		status              int
		header, value, body string
	}{
		"rows":       {200, "Content-Type", "application/sparql-results+json", rows},
		"a refusal":  {400, "Content-Type", "text/plain", hostile + "\x9b"},
		"a cut":      {200, "Content-Type", "application/sparql-results+json", rows[:40] + hostile},
		"XML":        {200, "Content-Type", "application/sparql-results+xml", "<sparql><MARK\u202e\u009b/></sparql>"},
		"a type":     {200, "Content-Type", "text/MARK\u009b\u202e\x9b", hostile},
		"a redirect": {302, "Location", "MARK:\u009b\u202e\x9b", ""},
		"a timeout":  {206, "X-SQL-Message", "MARK\u009b\u202e\x9b", ""},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(c.header, c.value)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		defer server.Close()
		// The second clause makes the member's text the name of a member, for the statistics.
		query := fmt.Sprintf(`SELECT * { SERVICE <%s> { ?s ?p ?o } SERVICE SILENT ?s { ?a ?b ?c } }`, server.URL)
		for _, args := range [][]string{{"query", "--stats"}, {"query", "--stats", "--allow-partial"}, {"explain", "--analyze"}} {
			command := exec.CommandContext(t.Context(), "fedquery", append(args, "-e", query)...)
			command.Env = append(command.Environ(), "GORACE="+raceOptions())
			printed, _ := command.CombinedOutput()
			text := strings.NewReplacer("\n", "", "\t", "").Replace(string(printed))
			if !strings.Contains(text, "MARK") || strings.ContainsAny(text, "\x1b\x07\r\u009b\u202e\u2066") || !utf8.ValidString(text) {
				t.Errorf("%s, with %q: printed %q", name, args, printed)
			}
		}
	}
}

func TestATerminalGetsCharactersThatAreWrittenInPieces(t *testing.T) {
	var screen strings.Builder
	out := &terminal{screen: &screen}
	for _, b := range []byte("é\u202e名\n") {
		_, _ = out.Write([]byte{b})
	}
	if got, want := screen.String(), `é\u202E名`+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
