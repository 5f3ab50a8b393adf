//go:build interop

package testbed

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fedquery/fedquery/testbed/world"
)

func callTool[T any](t *testing.T, session *mcp.ClientSession, name string, arguments map[string]any) (reply T) {
	t.Helper()
	result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments}))(t)
	if result.IsError {
		t.Fatalf("%s: %s", name, result.Content[0].(*mcp.TextContent).Text)
	}
	must(0, json.Unmarshal(must(json.Marshal(result.StructuredContent))(t), &reply))(t)
	return reply
}

func TestAnMCPClientExploresTheWorld(t *testing.T) {
	cmd := exec.Command(must(program())(t), "mcp", "--fd", describe(t, "federation.ttl"))
	cmd.Env, cmd.Stderr = append(os.Environ(), TokenVariable+"="+Token), os.Stderr
	dieWithParent(cmd)
	client := mcp.NewClient(&mcp.Implementation{Name: "testbed"}, nil)
	session := must(client.Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil))(t)
	defer func() { must(0, session.Close())(t) }()

	var tools []string
	for _, tool := range must(session.ListTools(t.Context(), nil))(t).Tools {
		if tool.Annotations.ReadOnlyHint {
			tools = append(tools, tool.Name)
		}
	}
	if slices.Sort(tools); !slices.Equal(tools, []string{"check_query", "describe_federation", "run_query"}) {
		t.Errorf("the tools that only read are %q", tools)
	}

	described := callTool[struct {
		Members []struct {
			Member, Known, Problem string
			Predicates             []struct{ Predicate string }
		}
	}](t, session, "describe_federation", nil)
	wanted := map[string]string{"airports": "runways", "routes": "route", "cities": "name", "countries": "code"}
	for _, m := range described.Members {
		t.Log(m)
		for member, predicate := range wanted {
			has := func(p struct{ Predicate string }) bool {
				return strings.HasSuffix(strings.Trim(p.Predicate, ">"), predicate)
			}
			if strings.Contains(m.Member, member) && m.Problem == "" && slices.ContainsFunc(m.Predicates, has) {
				delete(wanted, member)
			}
		}
	}
	if len(wanted) > 0 {
		t.Errorf("the description lacks %v", wanted)
	}

	query := func(predicate string) string {
		return world.Prefixes + `SELECT ?a ?to { SERVICE world:airports { ?a w:countryCode "IS" ; ` + predicate +
			` ?n } SERVICE world:routes { ?a w:route ?to } }`
	}
	verdict := callTool[struct {
		Members []string
		Unknown []struct{ Nearest []struct{ Text string } }
	}](t, session, "check_query", map[string]any{"query": query("w:runwyas")})
	if u := verdict.Unknown; len(verdict.Members) != 2 || len(u) != 1 || len(u[0].Nearest) == 0 || u[0].Nearest[0].Text != "w:runways" {
		t.Errorf("the verdict is %+v", verdict)
	}

	type answer struct {
		Complete bool
		Warnings []string
		Rows     [][]string
	}
	all := len(must(direct(t, Virtuoso, `SELECT ?to { <http://example.org/world/airport/KEF> w:route ?to }`))(t).Rows)
	fromKEF := world.Prefixes + `SELECT ?to { SERVICE world:airports { ?a w:code "KEF" } SERVICE world:routes { ?a w:route ?to } }`
	whole := callTool[answer](t, session, "run_query", map[string]any{"query": fromKEF, "limit": all})
	if !whole.Complete || len(whole.Rows) != all || all < 2 {
		t.Errorf("got %+v, want all %d rows", whole, all)
	}
	cut := callTool[answer](t, session, "run_query", map[string]any{"query": fromKEF, "limit": all - 1})
	if cut.Complete || len(cut.Rows) != all-1 || len(cut.Warnings) == 0 {
		t.Errorf("got %+v, want a cut answer", cut)
	}
}
