package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/fedquery/fedquery/testbed/world"
)

func handCommand(ctx context.Context, s *setting) (runner, error) {
	hand, err := s.build("bench/hand")
	if err != nil {
		return nil, err
	}
	return command(ctx, func(q query) ([]string, error) {
		task, err := handTask(q)
		if err != nil {
			return nil, err
		}
		file, err := s.write("task", task)
		return append([]string{hand, file}, handMembers(s)...), err
	})
}

func handResident(ctx context.Context, s *setting) (runner, error) {
	hand, err := s.build("bench/hand")
	if err != nil {
		return nil, err
	}
	return resident(ctx, s, append([]string{hand, "-"}, handMembers(s)...), handTask)
}

func handTask(q query) (string, error) {
	if q.assignment == nil {
		return q.name, nil
	}
	text, err := json.Marshal(q.assignment)
	return string(text), err
}

func handMembers(s *setting) (args []string) {
	for _, m := range s.members {
		args = append(args, strings.TrimPrefix(m.service, world.Base)+"="+m.address())
	}
	return args
}
