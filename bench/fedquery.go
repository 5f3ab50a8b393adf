package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A variant is a way to run fedquery.
type variant struct {
	summary bool
	// commit names another build than that of the working tree.
	commit string
}

func (v variant) build(ctx context.Context, s *setting) (string, error) {
	if v.commit != "" {
		return buildCommit(ctx, s, v.commit)
	}
	return s.build("cmd/fedquery")
}

// arguments gives a subcommand with the flags that query and serve share.
func (v variant) arguments(ctx context.Context, s *setting, subcommand string) ([]string, error) {
	if v.summary && !s.selectsSources {
		return nil, errUnsupported
	}
	fedquery, err := v.build(ctx, s)
	if err != nil {
		return nil, err
	}
	args := []string{fedquery, subcommand, "--fd", s.description, "--no-cache"}
	if !v.summary {
		return args, nil
	}
	if s.summaries[fedquery] == "" {
		file, start := filepath.Join(filepath.Dir(fedquery), "summary.json"), time.Now()
		s.network.requests.Store(0)
		if output, err := program(ctx, []string{fedquery, "profile", "--fd", s.description, "-o", file}).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("fedquery profile: %w: %.500s", err, output)
		}
		saved, err := os.Stat(file)
		if err != nil {
			return nil, err
		}
		fmt.Printf("The summary of %d members took %s %.1f s and %d requests to make, and has %d KiB.\n\n",
			len(s.members), cmp.Or(v.commit, "fedquery"), time.Since(start).Seconds(),
			s.network.requests.Load(), saved.Size()>>10)
		s.summaries[fedquery] = file
	}
	return append(args, "--summary", s.summaries[fedquery]), nil
}

func (v variant) command(ctx context.Context, s *setting) (runner, error) {
	args, err := v.arguments(ctx, s, "query")
	if err != nil {
		return nil, err
	}
	return command(ctx, func(q query) ([]string, error) {
		return slices.Concat(args, []string{"--results", "json", "-e", q.text}), nil
	})
}

// serve times requests to `fedquery serve`, from sending one to the last byte of its reply.
func (v variant) serve(ctx context.Context, s *setting) (runner, error) {
	args, err := v.arguments(ctx, s, "serve")
	if err != nil {
		return nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	host := free.Addr().String()
	if err := free.Close(); err != nil {
		return nil, err
	}
	var messages strings.Builder
	cmd := program(ctx, append(args, "--listen", host))
	cmd.Stderr = &messages
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		if connection, err := net.Dial("tcp", host); err == nil {
			_ = connection.Close()
			break
		}
		select {
		case err := <-ended:
			return nil, fmt.Errorf("fedquery serve: %w: %.500s", err, &messages)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return func(ctx context.Context, t trial) (sample, error) {
		return weighed(cmd.Process.Pid, t, func() (sample, error) { return post(ctx, host, t) })
	}, nil
}

func post(ctx context.Context, host string, t trial) (sample, error) {
	reply := &rowWatcher{start: time.Now()}
	ctx, cancel := context.WithTimeout(ctx, t.limit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+host+"/sparql", strings.NewReader(t.text))
	if err != nil {
		return sample{}, err
	}
	request.Header.Set("Content-Type", "application/sparql-query")
	request.Header.Set("Accept", "application/sparql-results+json")
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		defer response.Body.Close()
		_, err = io.Copy(reply, response.Body)
	}
	got := sample{total: time.Since(reply.start), firstRow: reply.firstRow, results: reply.text}
	switch {
	case got.total >= t.limit:
		return got, errTimeLimit
	case err == nil && response.StatusCode != http.StatusOK:
		return got, fmt.Errorf("%s: %.300s", response.Status, reply.text)
	}
	return got, err
}
