package test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/fedquery/fedquery"

type layer struct {
	name string
	// packages are paths from the module's root. "a/..." stands for a and all below it that no layer names better.
	packages []string
	// uses names the other layers that the packages may import. Those come earlier, so imports run one way.
	uses []string
}

var layers = []layer{
	{"leaves", []string{
		"internal/budget", "internal/charset", "internal/dbaddress", "internal/diag", "internal/journal", "internal/langtag", "internal/lexical",
		"internal/limits", "internal/panics", "internal/spelling", "internal/table", "internal/tuning",
		"internal/xpath", "vocab",
	}, nil},
	{"rdf", []string{"rdf/...", "internal/outline", "internal/packed", "internal/payload", "internal/resource", "internal/spool"}, []string{"leaves"}},
	{"sparql", []string{"sparql/...", "summary", "internal/dump"}, []string{"leaves", "rdf"}},
	{"contract", []string{"members"}, []string{"leaves", "rdf", "sparql"}},
	{"wrappers", []string{"wrappers/..."}, []string{"leaves", "rdf", "sparql", "contract"}},
	{"descriptions", []string{"federation"}, []string{"leaves", "rdf", "contract", "wrappers"}},
	{"access", []string{"members/access/..."}, []string{"leaves", "rdf", "contract", "descriptions"}},
	{"protocols", []string{"members/..."}, []string{"leaves", "rdf", "sparql", "contract", "wrappers", "descriptions", "access"}},
	{"plan", []string{"planner/plan"}, []string{"rdf", "sparql", "contract"}},
	{"logical", []string{"planner/logical"}, []string{"leaves", "rdf", "sparql", "contract", "plan"}},
	{"rules", []string{"planner/rules"}, []string{"rdf", "sparql", "contract", "plan", "logical"}},
	{"statistics", []string{"planner/stats"}, []string{"leaves", "rdf", "sparql", "contract", "plan", "logical"}},
	{"planner", []string{"planner/..."}, []string{"leaves", "rdf", "sparql", "contract", "plan", "logical", "rules", "statistics"}},
	{"exec", []string{"exec"}, []string{"leaves", "rdf", "sparql", "contract", "plan"}},
	{"catalog", []string{"internal/catalog"}, []string{"leaves", "rdf", "sparql", "contract", "wrappers", "descriptions", "access", "protocols", "plan"}},
	{"holdings", []string{"internal/holdings"}, []string{"leaves", "rdf", "sparql", "contract", "wrappers", "descriptions", "plan", "catalog"}},
	{"library", []string{"."}, []string{"holdings", "leaves", "rdf", "sparql", "contract", "descriptions", "plan", "statistics", "planner", "exec", "catalog"}},
	{"stand-ins", []string{"internal/standin", "internal/demo"}, []string{"leaves", "rdf", "sparql", "descriptions", "plan", "planner", "exec"}},
	{"member suite", []string{"members/membertest"}, []string{"leaves", "rdf", "sparql", "contract", "exec", "library", "stand-ins"}},
	{"server", []string{"server/...", "internal/agent", "internal/stored"}, []string{"holdings", "leaves", "rdf", "sparql", "access", "catalog", "library"}},
	{"command", []string{"cmd/..."}, []string{
		"leaves", "rdf", "sparql", "contract", "wrappers", "descriptions", "access", "protocols", "catalog", "library", "stand-ins", "server",
		"holdings",
	}},
	// Nothing uses this layer, and it may use all.
	{"tests", []string{"test/...", "testbed/...", "internal/testkit/..."}, nil},
}

// layerOf returns the position of the layer that names a package best, or -1.
func layerOf(path string) int {
	found, best := -1, 0
	for i, l := range layers {
		for _, pattern := range l.packages {
			folder, recursive := strings.CutSuffix(pattern, "/...")
			if pattern == path {
				return i
			}
			if recursive && strings.HasPrefix(path+"/", folder+"/") && len(folder) > best {
				found, best = i, len(folder)
			}
		}
	}
	return found
}

// packages returns the module's packages, each with those of them that it imports.
func packages(t *testing.T) map[string][]string {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		var own []string
		for _, path := range strings.Fields(line) {
			if path == module {
				own = append(own, ".")
			} else if rest, ok := strings.CutPrefix(path, module+"/"); ok {
				own = append(own, rest)
			}
		}
		imports[own[0]] = own[1:]
	}
	return imports
}

func TestImportsRunOneWay(t *testing.T) {
	for i, l := range layers {
		for _, name := range l.uses {
			if !slices.ContainsFunc(layers[:i], func(earlier layer) bool { return earlier.name == name }) {
				t.Errorf("the layer %q uses %q, which does not come before it", l.name, name)
			}
		}
	}
	for path, imports := range packages(t) {
		from := layerOf(path)
		if from < 0 {
			t.Errorf("%s is in no layer", path)
			continue
		}
		for _, imported := range imports {
			to := layerOf(imported)
			if to >= 0 && to != from && from != len(layers)-1 && !slices.Contains(layers[from].uses, layers[to].name) {
				t.Errorf("%s imports %s, but the layer %q may not use %q", path, imported, layers[from].name, layers[to].name)
			}
		}
	}
}

func TestTheArchitectureNamesEveryPackage(t *testing.T) {
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	for path := range packages(t) {
		if path != "." && !strings.Contains(string(page), "`"+path+"`") {
			t.Errorf("docs/architecture.md does not name %s", path)
		}
	}
}
