package main

import "context"

func init() { addEngine(engine{name: "fedquery", prepare: prepareFedquery}) }

func prepareFedquery(ctx context.Context, s setting) (runner, error) {
	program, err := s.bed.Build("cmd/fedquery")
	if err != nil {
		return nil, err
	}
	return command(ctx, s, func(q query) ([]string, error) {
		return []string{program, "query", "--fd", s.description, "--results", "json", "-e", q.text}, nil
	})
}
