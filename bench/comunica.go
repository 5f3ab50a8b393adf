package main

import (
	"context"
	_ "embed"
	"path/filepath"

	"github.com/fedquery/fedquery/testbed/install"
)

//go:embed launchers/comunica.cjs
var comunicaLauncher string

func installComunica(ctx context.Context) (node, modules string, err error) {
	bin, err := install.Conda(ctx, "nodejs=22.22.3")
	if err != nil {
		return "", "", err
	}
	modules, err = install.NPM(ctx, "@comunica/query-sparql@5.4.1")
	return filepath.Join(bin, "node"), modules, err
}

func comunicaCommand(ctx context.Context, s *setting) (runner, error) {
	if s.selectsSources {
		return nil, errUnsupported // It would only repeat the warm runs' time limits.
	}
	node, modules, err := installComunica(ctx)
	if err != nil {
		return nil, err
	}
	return command(ctx, func(q query) ([]string, error) {
		text, err := s.withAddresses(q.text, false)
		return []string{node, filepath.Join(modules, ".bin", "comunica-sparql"), "--outputType", "application/sparql-results+json", "--query", text}, err
	})
}

func comunicaResident(ctx context.Context, s *setting) (runner, error) {
	node, modules, err := installComunica(ctx)
	if err != nil {
		return nil, err
	}
	launcher, err := s.write("comunica.cjs", comunicaLauncher)
	if err != nil {
		return nil, err
	}
	args := []string{node, launcher, modules}
	if s.selectsSources {
		for _, m := range s.members {
			args = append(args, m.address())
		}
	}
	return resident(ctx, s, args, func(q query) (string, error) { return s.withAddresses(q.text, false) })
}
