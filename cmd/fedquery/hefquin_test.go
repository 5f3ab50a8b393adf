package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/testkit/suite"
)

func init() { scriptCommands["relocate"], scriptCommands["unlabel"] = relocate, unlabel }

func TestHeFQUINsExamples(t *testing.T) {
	t.Parallel()
	examples := suite.Dir(t, "suites", "hefquin", "examples")
	script, err := os.ReadFile("testdata/hefquin_examples.txtar")
	if err != nil {
		t.Fatal(err)
	}
	runScript(t, "env 'EXAMPLES="+examples+"'\n"+string(script))
}

// relocate is "relocate FROM TO WORD=SERVER...". It copies a description, and moves each member to the server of the
// first word that its address holds. It fails if any member is then not on loopback.
func relocate(ts *testscript.TestScript, _ bool, args []string) {
	address := regexp.MustCompile(`(?:fd:endpointAddress|fd:exampleFragmentAddress|hydra:template)\s+"(https?://[^/"]+)[^"]*"`)
	moved := address.ReplaceAllStringFunc(ts.ReadFile(args[0]), func(statement string) string {
		for _, rule := range args[2:] {
			if word, server, _ := strings.Cut(rule, "="); strings.Contains(statement, word) {
				return strings.Replace(statement, address.FindStringSubmatch(statement)[1], server, 1)
			}
		}
		return statement
	})
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(moved), 0o666))
	described, err := federation.Load(ts.MkAbs(args[1]))
	ts.Check(err)
	for _, member := range described.Members {
		if !strings.HasPrefix(member.Address+member.Template, "http://127.0.0.1:") {
			ts.Fatalf("%s is still at %s", member.ServiceIRIs[0], member.Address+member.Template)
		}
	}
}

// unlabel repeats the last command's output without the labels of its blank nodes.
func unlabel(ts *testscript.TestScript, _ bool, _ []string) {
	text := regexp.MustCompile(`_:\S+`).ReplaceAllString(ts.ReadFile("stdout"), "_:")
	_, err := ts.Stdout().Write([]byte(text))
	ts.Check(err)
}
