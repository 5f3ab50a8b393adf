package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with cmp")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fedquery": main, "sqlite3": sqliteShell})
}

// scriptCommands are what scripts can use besides testscript's own commands. Other test files add to them in init.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"exits":  exits,
	"expand": expand,
}

// TestScripts runs the command as a user would, from the scripts in testdata/script.
func TestScripts(t *testing.T) {
	runScripts(t, testscript.Params{Dir: "testdata/script", UpdateScripts: *update})
}

func runScripts(t *testing.T, params testscript.Params) {
	params.Cmds, params.RequireExplicitExec, params.RequireUniqueNames = scriptCommands, true, true
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("GORACE", raceOptions())
		return nil
	}
	testscript.Run(t, params)
}

// raceOptions keep the race detector from waiting a second at the end of each command.
func raceOptions() string { return strings.TrimSpace(os.Getenv("GORACE") + " atexit_sleep_ms=0") }

// runScript runs one script that a test has put together.
func runScript(t *testing.T, script string) {
	path := filepath.Join(t.TempDir(), "script.txtar")
	if err := os.WriteFile(path, []byte(script), 0o666); err != nil {
		t.Fatal(err)
	}
	runScripts(t, testscript.Params{Files: []string{path}})
}

// exits is "exits CODE PROGRAM ARG...". It is exec for a program that must end with that code.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if ended, ok := errors.AsType[*exec.ExitError](err); ok {
		code = ended.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", code, args[0])
	}
}

// expand is "expand FILE...". It replaces each ${NAME} in the files by that variable, and leaves every other $ alone.
func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		pieces := strings.Split(ts.ReadFile(file), "${")
		for i := 1; i < len(pieces); i++ {
			name, rest, _ := strings.Cut(pieces[i], "}")
			if ts.Getenv(name) == "" {
				ts.Fatalf("%s uses ${%s}, which is not set", file, name)
			}
			pieces[i] = ts.Getenv(name) + rest
		}
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(strings.Join(pieces, "")), 0o666))
	}
}
