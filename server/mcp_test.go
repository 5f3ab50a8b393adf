package server_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/server"
)

// tools connects a client, and returns a function that calls a tool and gives the text of its reply.
func (s *site) tools() func(name string, arguments map[string]any) string {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(s.t.Context(),
		&mcp.StreamableClientTransport{Endpoint: s.http.URL + "/mcp", HTTPClient: s.client}, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = session.Close() })
	return func(name string, arguments map[string]any) string {
		result, err := session.CallTool(s.t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
		if err != nil {
			s.t.Fatal(err)
		}
		if result.IsError {
			return "error: " + result.Content[0].(*mcp.TextContent).Text
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.900s", part, text)
		}
	}
}

func TestMCPSaysWhetherAnAnswerIsWhole(t *testing.T) {
	call := start(t, over(
		member(t, "m", numbers(5, "v")), member(t, "down", status(403)),
		member(t, "wide", numbers(50, strings.Repeat("w", 1000))), member(t, "long", numbers(1, strings.Repeat("l", 9000))),
	), server.Options{MCP: true, AllowPartial: true}).tools()
	from := func(name string) string { return "{ SERVICE :" + name + " { ?s :value ?v } }" }
	for _, c := range []struct {
		query    string
		limit    int
		complete bool
		rows     int
		part     string
	}{
		{"SELECT * " + from("m"), 5, true, 5, `[":n0","\"v0\""]`},
		{"SELECT * " + from("m"), 4, false, 4, "cut at 4 rows"},
		{"SELECT * " + from("wide"), 0, false, 24, "bytes, after 24 rows"},
		{"SELECT * " + from("long"), 0, false, 1, "values were cut"},
		{"SELECT * {" + from("m") + "UNION" + from("down") + "}", 0, false, 5, "partial"},
		{"CONSTRUCT { ?s :is ?v } " + from("m"), 0, true, 5, `"columns":["subject","predicate","object"]`},
		{"ASK " + from("m"), 0, true, 0, `"boolean":true`},
		{"SELECT * { SERVICE :m { ?s :vaule ?v } }", 0, true, 0, "1:28: member :m has no predicate :vaule; did you mean :value?"},
	} {
		text := call("run_query", map[string]any{"query": c.query, "limit": c.limit})
		var got struct {
			Complete bool
			Rows     [][]string
		}
		if err := json.Unmarshal([]byte(text), &got); err != nil || got.Complete != c.complete || len(got.Rows) != c.rows {
			t.Errorf("%s: got %d rows in %.300s", c.query, len(got.Rows), text)
		}
		wantParts(t, text, c.part)
	}
}

func TestMCPOnlyReadsDescribedMembers(t *testing.T) {
	stranger := member(t, "stranger", newDoor().before(status(500)))
	call := start(t, over(member(t, "m", numbers(1, "v")), member(t, "down", status(403))), server.Options{MCP: true}).tools()
	for query, part := range map[string]string{
		"INSERT DATA { :a :b :c }":                                               "Update",
		"SELECT * {\n  ?s ?p }":                                                  "2:9: expected",
		"ASK { SERVICE <" + stranger.Address + "> { ?s ?p ?o } }":                "no member has the service IRI",
		"ASK { SERVICE :m { SERVICE <" + stranger.Address + "> { ?s ?p ?o } } }": "fq:passService",
	} {
		wantParts(t, call("run_query", map[string]any{"query": query}), "error: ", part)
		wantParts(t, call("check_query", map[string]any{"query": query}), `"valid":false`, part)
	}
	wantParts(t, call("run_query", map[string]any{"query": "ASK { SERVICE :down { ?s ?p ?o } }"}), "error: ", "403")
	wantParts(t, call("check_query", map[string]any{"query": "ASK { SERVICE :m { ?s ?p ?o } }"}), `"valid":true,"members":[":m"]`)
	if _, err := server.Open(fedquery.Options{AllowUnlisted: true}, server.Options{MCP: true}); err == nil {
		t.Error("MCP was offered with unlisted members")
	}
}

func TestMCPObeysTheServer(t *testing.T) {
	post := func(s *site, query string, headers ...string) reply {
		return s.do("POST", "/mcp", fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call",
			"params":{"name":"run_query","arguments":{"query":%q}}}`, query),
			slices.Concat(headers, []string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream"})...)
	}
	post(start(t, over(), server.Options{}), "ASK {}").is(t, 404, "no endpoint")
	s, token := start(t, over(), server.Options{MCP: true, Token: "secret", MaxQuerySize: 50}), []string{"Authorization", "Bearer secret"}
	post(s, "ASK {}").is(t, 401, "token")
	post(s, "ASK {}", token...).is(t, 200, `"complete":true`)
	post(s, "ASK {}", append(token, "Origin", "https://example.org")...).is(t, 403, "cross-origin")
	post(s, "ASK {}"+strings.Repeat(" ", 50), token...).is(t, 200, "limit of 50 bytes")

	slow := start(t, over(member(t, "slow", newDoor().before(status(500)))), server.Options{MCP: true, Timeout: 300 * time.Millisecond})
	post(slow, "ASK { SERVICE :slow { ?s ?p ?o } }").is(t, 200, "time limit")
}

func TestMCPKeepsADescriptionSmall(t *testing.T) {
	shared := member(t, "m", numbers(1, "v"))
	all := slices.Repeat([]federation.Member{shared}, 150)
	for i := range all {
		all[i].ServiceIRIs = []string{fmt.Sprint(ex, strings.Repeat("m", 100), i)}
	}
	call := start(t, over(all...), server.Options{MCP: true}).tools()
	text := call("describe_federation", nil)
	if wantParts(t, text, "ask again with member or search"); len(text) > 26<<10 {
		t.Errorf("the description has %d bytes", len(text))
	}
	wantParts(t, call("describe_federation", map[string]any{"member": all[149].ServiceIRIs[0]}), `"samples":["\"v0\""]`)
}
