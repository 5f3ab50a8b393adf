//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestManual follows each page of the manual in an empty folder.
//
// A block after a line that ends in "`NAME`:" is saved as that file. In a console block each "$ " line is run, and must
// print the lines below it, where "…" stands for any text. A command that fails must be followed by "echo $?".
// One that ends in "&" is a server, which gets a free port for 8080.
func TestManual(t *testing.T) {
	t.Parallel()
	for page, text := range manualPages(t) {
		if !strings.Contains(text, "```console") {
			continue
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			r := manualReader{t: t, folder: t.TempDir(), address: shownAddress}
			for _, block := range regexp.MustCompile("(?s)(?:`([\\w./]+)`:\n\n)?```(\\w*)\n(.*?)```").FindAllStringSubmatch(text, -1) {
				if name, language, content := block[1], block[2], block[3]; language == "console" {
					r.follow(content)
				} else if name != "" {
					r.save(name, content)
				}
			}
			if r.commands == 0 || r.commands != strings.Count(text, "\n$ ") {
				t.Errorf("%d commands were run, which are not all", r.commands)
			}
		})
	}
}

const shownAddress = "127.0.0.1:8080"

type manualReader struct {
	t                  *testing.T
	folder, address    string
	commands, lastCode int
}

func (r *manualReader) save(name, content string) {
	if err := os.MkdirAll(filepath.Join(r.folder, filepath.Dir(name)), 0o777); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(r.folder, name), []byte(strings.ReplaceAll(content, shownAddress, r.address)), 0o666); err != nil {
		r.t.Fatal(err)
	}
}

func (r *manualReader) follow(console string) {
	for _, step := range strings.Split("\n"+console, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		if r.lastCode != 0 && line != "echo $?" {
			break
		}
		r.commands++
		if server, ok := strings.CutSuffix(line, " &"); ok {
			r.compare(line, r.start(server), shown)
			continue
		}
		command := r.shell(fmt.Sprintf("(exit %d); %s", r.lastCode, line))
		printed, err := command.CombinedOutput()
		if command.ProcessState == nil {
			r.t.Fatal(err)
		}
		r.lastCode = command.ProcessState.ExitCode()
		r.compare(line, string(printed), shown)
	}
	if r.lastCode != 0 {
		r.t.Fatalf("the exit code %d is not shown in\n%s", r.lastCode, console)
	}
}

func (r *manualReader) shell(line string) *exec.Cmd {
	command := exec.CommandContext(r.t.Context(), "sh", "-c", strings.ReplaceAll(line, shownAddress, r.address))
	command.Dir, command.Env = r.folder, append(os.Environ(), "GORACE="+raceOptions())
	return command
}

// start runs a server until the test ends, and returns its first line, which has its address.
func (r *manualReader) start(line string) string {
	command := r.shell("exec " + line + " --port 0")
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = command.Wait() })
	first, _ := bufio.NewReader(log).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, log) }()
	if r.address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(first); r.address == "" {
		r.t.Fatalf("$ %s\n%s", line, first)
	}
	return first
}

// compare takes a run of spaces for any other, since columns are as wide as ports and times make them.
func (r *manualReader) compare(line, printed, shown string) {
	printed = strings.NewReplacer(r.address, shownAddress, "\r\n", "\n").Replace(printed)
	pattern := regexp.MustCompile(` +`).ReplaceAllString(regexp.QuoteMeta(strings.TrimRight(shown, "\n")), " +")
	pattern = regexp.MustCompile(`(?m)^…$`).ReplaceAllString(pattern, "(?s:.*)")
	if !regexp.MustCompile(`\A` + strings.ReplaceAll(pattern, "…", ".*") + `\n*\z`).MatchString(printed) {
		r.t.Errorf("$ %s\nprints\n%s\nbut the page shows\n%s", line, printed, shown)
	}
}
