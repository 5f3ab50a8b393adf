//go:build interop

package testbed

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fedquery/fedquery/testbed/answer"
	"github.com/fedquery/fedquery/testbed/world"
)

// bed is shared by all tests, which only read from its servers.
var bed *Bed

func TestMain(m *testing.M) {
	var err error
	if bed, err = New(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer bed.Close()
	m.Run()
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

var program = sync.OnceValues(func() (string, error) { return bed.Build("cmd/fedquery") })

// describe starts the members of a description in examples/world and returns a copy that has their addresses.
func describe(t *testing.T, name string) string {
	t.Helper()
	text := must(Example(name))(t)
	return must(bed.WriteDescription(text, must(bed.Members(text))(t)))(t)
}

// outcome is how a run of the command ended.
type outcome struct {
	code           int
	stdout, stderr string
}

// fedquery runs the command, with a token for the country API.
func fedquery(t *testing.T, token, stdin string, args ...string) outcome {
	t.Helper()
	path := must(program())(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append(os.Environ(), TokenVariable+"="+token)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%v (%v)\n%s", err, ctx.Err(), &stderr)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// run answers a query over the world federation, with world.Prefixes declared.
func run(t *testing.T, query string, flags ...string) outcome {
	t.Helper()
	args := []string{"query", "--fd", describe(t, "federation.ttl"), "--results", "json", "--query", "-"}
	return fedquery(t, Token, world.Prefixes+query, append(args, flags...)...)
}

// answer reads the results of a run that must have succeeded.
func (o outcome) answer(t *testing.T) *answer.Answer {
	t.Helper()
	if o.code != 0 {
		t.Fatalf("exit code %d\n%s", o.code, o.stderr)
	}
	return must(answer.Parse([]byte(o.stdout)))(t)
}

// expect asks the oracle. An empty answer would prove little, so it is a fault in the test.
func expect(t *testing.T, query string) *answer.Expectation {
	t.Helper()
	want := must(bed.Expect(world.Prefixes + query))(t)
	if want.Rows() == 0 {
		t.Fatal("the oracle's answer is empty")
	}
	return want
}

// agree checks that the world federation gives the oracle's answer, and returns it.
func agree(t *testing.T, query string, flags ...string) *answer.Answer {
	t.Helper()
	want := expect(t, query)
	got := run(t, query, flags...).answer(t)
	if err := want.Check(got); err != nil {
		t.Fatal(err)
	}
	return got
}

// direct asks a server with no engine in between.
func direct(t *testing.T, s *Server, query string) (*answer.Answer, error) {
	t.Helper()
	return Ask(t.Context(), must(bed.Hosts(s))(t).URL(s), world.Prefixes+query)
}
