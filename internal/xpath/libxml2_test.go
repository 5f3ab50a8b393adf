//go:build interop

package xpath_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/fedquery/fedquery/internal/xpath"
	"github.com/fedquery/fedquery/testbed/install"
)

var (
	seed      = flag.Uint64("xpath.seed", 1, "the seed of the generated documents and expressions")
	documents = flag.Int("xpath.documents", 40, "how many documents to generate, each with 100 expressions")
)

// describe tells nodes apart. The node stands for each %[1]s.
const describe = "concat(name(%[1]s), '#', %[1]s/ancestor-or-self::*[1]/@id, '#', " +
	"count(%[1]s/preceding-sibling::node()), '=', %[1]s)"

// withLibxml2 answers trials through lxml. A value becomes a string, and nodes a string each.
const withLibxml2 = `
import json, sys
from lxml import etree
parser = etree.XMLParser(attribute_defaults=True)
def answer(trial):
    # Written once more, it has no DOCTYPE, whose entities libxml2 would count into the root's text.
    document = etree.tostring(etree.fromstring(trial["Document"], parser))
    context = etree.fromstring(document).xpath("//*")[trial["Context"]]
    ask = lambda text: context.xpath(text, namespaces={"p": "urn:p"})
    text = trial["Expression"]
    if not isinstance(ask(text), list):
        return [ask("string(%s)" % text)]
    return [ask(sys.argv[1].replace("%[1]s", "(%s)[%d]" % (text, i + 1))) for i in range(int(ask("count(%s)" % text)))]
json.dump([answer(trial) for trial in json.load(sys.stdin)], sys.stdout)
`

type trial struct {
	Document, Expression string
	Context              int // counts the document's elements from 0
}

func (c trial) answer(t *testing.T) (texts []string) {
	d, namespaces := read(t, c.Document), map[string]string{"p": "urn:p"}
	context := evaluate(t, d, xpath.Root, "//*", nil).([]xpath.Node)[c.Context]
	nodes, areNodes := evaluate(t, d, context, c.Expression, namespaces).([]xpath.Node)
	if !areNodes {
		return []string{evaluate(t, d, context, "string("+c.Expression+")", namespaces).(string)}
	}
	for _, n := range nodes {
		texts = append(texts, evaluate(t, d, n, fmt.Sprintf(describe, "."), nil).(string))
	}
	return texts
}

func TestSameAsLibxml2(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	var trials []trial
	for range *documents {
		document := g.document()
		for range 100 {
			trials = append(trials, trial{document, g.fill("V", 1+g.IntN(3)), g.IntN(g.elements + 1)})
		}
	}
	telling := 0
	for i, want := range askLibxml2(t, trials) {
		if got := trials[i].answer(t); !slices.Equal(got, want) {
			t.Errorf("%+v\n got %q\nwant %q", trials[i], got, want)
		}
		if len(want) > 0 && !slices.Contains([]string{"", "0", "NaN", "false"}, want[0]) {
			telling++
		}
	}
	t.Logf("%d of %d answers are neither empty, 0, NaN nor false", telling, len(trials))
	if 4*telling < len(trials) {
		t.Error("too few expressions select anything")
	}
}

func askLibxml2(t *testing.T, trials []trial) (answers [][]string) {
	lxml, err := install.PyPI(t.Context(), "lxml==6.0.2")
	if err != nil {
		t.Fatal(err)
	}
	input, _ := json.Marshal(trials) // They hold only strings and numbers.
	python := exec.CommandContext(t.Context(), "python3", "-c", withLibxml2, describe)
	python.Env, python.Stdin, python.Stderr = append(os.Environ(), "PYTHONPATH="+lxml), bytes.NewReader(input), os.Stderr
	output, err := python.Output()
	if err == nil {
		err = json.Unmarshal(output, &answers)
	}
	if err != nil || len(answers) != len(trials) {
		t.Fatalf("libxml2 gave %d answers to %d trials: %v", len(answers), len(trials), err)
	}
	return answers
}
