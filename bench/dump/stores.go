package main

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// store is a process that answers queries in JSON.
type store struct {
	cmd *exec.Cmd
	ask func(query string) ([]byte, error)
}

func serve(program string, flags ...string) (*store, error) {
	cmd := exec.Command(program, append([]string{"serve", "--port", "0", "--log-format", "json"}, flags...)...)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	s, log := &store{cmd: cmd}, bufio.NewReader(stderr)
	var record struct{ Endpoint string }
	if line, _ := log.ReadBytes('\n'); json.Unmarshal(line, &record) != nil || record.Endpoint == "" {
		s.stop()
		return nil, fmt.Errorf("the server says: %s", line)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	s.ask = func(query string) ([]byte, error) {
		response, err := http.Post(record.Endpoint, "application/sparql-query", strings.NewReader(query))
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	}
	return s, nil
}

//go:embed oxigraph.py
var oxigraphScript string

func oxigraph(packages, path string) (*store, error) {
	cmd := exec.Command("python3", "-c", oxigraphScript, path)
	cmd.Env, cmd.Stderr = append(os.Environ(), "PYTHONPATH="+packages), os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	answers := bufio.NewReader(stdout)
	return &store{cmd, func(query string) ([]byte, error) {
		if _, err := fmt.Fprintln(stdin, query); err != nil {
			return nil, err
		}
		return answers.ReadBytes('\n')
	}}, errors.Join(inErr, outErr, cmd.Start())
}

// stop ends the process, and returns the CPU time that it has used.
func (s *store) stop() time.Duration {
	if s.cmd.ProcessState == nil {
		_, _ = s.cmd.Process.Kill(), s.cmd.Wait() // Wait reports the kill.
	}
	return s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
}

// check times a query, and compares its answer with the right one.
func (s *store) check(pattern string, want []string) (time.Duration, error) {
	query, began := "BASE <"+namespace+"> SELECT ?answer { "+pattern+" }", time.Now()
	body, err := s.ask(query)
	took := time.Since(began)
	var answer struct {
		Results struct {
			Bindings []struct{ Answer struct{ Value string } }
		}
	}
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	var got []string
	for _, row := range answer.Results.Bindings {
		got = append(got, row.Answer.Value)
	}
	slices.Sort(got)
	if slices.Sort(want); err != nil || !slices.Equal(got, want) {
		return 0, errors.Join(err, fmt.Errorf("%s gives %.500s", query, body))
	}
	return took, nil
}

// memory returns the peak resident size, and what is held now: anonymous memory and the whole of every mapped
// temporary file, resident or not.
func (s *store) memory() (peak, held int64, err error) {
	status, statusErr := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	maps, mapsErr := os.ReadFile(fmt.Sprintf("/proc/%d/maps", s.cmd.Process.Pid))
	err = errors.Join(statusErr, mapsErr)
	for name, into := range map[string]*int64{"VmHWM:": &peak, "RssAnon:": &held} {
		_, rest, _ := strings.Cut(string(status), name)
		_, scanErr := fmt.Sscan(rest, into)
		*into, err = *into<<10, errors.Join(err, scanErr)
	}
	for line := range strings.Lines(string(maps)) {
		if strings.HasSuffix(line, "(deleted)\n") {
			var from, to int64
			_, scanErr := fmt.Sscanf(line, "%x-%x", &from, &to)
			held, err = held+to-from, errors.Join(err, scanErr)
		}
	}
	return peak, held, err
}
