package fedquery_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// forbidden lists, for a package and those below it, what it must not depend on, even indirectly.
var forbidden = map[string][]string{
	"rdf":        {"sparql", "members", "federation", "planner", "exec"},
	"sparql":     {"members", "federation", "planner", "exec"},
	"wrappers":   {"federation", "members/access", "planner", "exec"},
	"federation": {"members/access", "planner", "exec"},
	"summary":    {"members", "federation", "planner", "exec"},
	"planner":    {"members/access", "federation", "wrappers", "exec"},
	"exec":       {"members/access", "federation", "wrappers"},
	"members":    {"planner", "exec", "server"},
}

func TestImportsRunOneWay(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	within := func(path, layer string) bool {
		return strings.HasPrefix(path+"/", "github.com/fedquery/fedquery/"+layer+"/")
	}
	checked := map[string]bool{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for layer, others := range forbidden {
			// The suite for members drives them through the whole engine.
			if !within(paths[0], layer) || within(paths[0], "members/membertest") {
				continue
			}
			checked[layer] = true
			for _, other := range others {
				if i := slices.IndexFunc(paths[1:], func(path string) bool { return within(path, other) }); i >= 0 {
					t.Errorf("%s depends on %s", paths[0], paths[1+i])
				}
			}
		}
	}
	if len(checked) != len(forbidden) {
		t.Errorf("only %v were found", checked)
	}
}
