package main

import (
	"context"
	"path"
	"slices"
)

func init() { addEngine(engine{name: "hand", prepare: prepareHand}) }

func prepareHand(ctx context.Context, s setting) (runner, error) {
	_, known, err := loadWorld()
	if err != nil {
		return nil, err
	}
	program, err := s.bed.Build("bench/hand")
	if err != nil {
		return nil, err
	}
	var members []string
	for server := range s.hosts {
		members = append(members, path.Base(server.Service)+"="+s.hosts.URL(server))
	}
	return command(ctx, s, func(q query) ([]string, error) {
		if !slices.Contains(known, q) {
			return nil, errUnsupported
		}
		return append([]string{program, q.name}, members...), nil
	})
}
