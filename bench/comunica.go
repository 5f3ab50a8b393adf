package main

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/fedquery/fedquery/testbed/install"
)

func init() { addEngine(engine{name: "comunica", peer: true, prepare: prepareComunica}) }

func prepareComunica(ctx context.Context, s setting) (runner, error) {
	bin, err := install.Conda(ctx, "nodejs=22.22.3")
	if err != nil {
		return nil, err
	}
	modules, err := install.NPM(ctx, "@comunica/query-sparql@5.4.1")
	if err != nil {
		return nil, err
	}
	return command(ctx, s, func(q query) ([]string, error) {
		if strings.Contains(q.text, "PARAMS(") {
			return nil, errUnsupported
		}
		return []string{
			filepath.Join(bin, "node"), filepath.Join(modules, ".bin", "comunica-sparql"),
			"--outputType", "application/sparql-results+json", "--query", withAddresses(q.text, s),
		}, nil
	})
}

// withAddresses puts each member's address after SERVICE, for engines that read no description.
func withAddresses(text string, s setting) string {
	for server := range s.hosts {
		text = strings.ReplaceAll(text, "SERVICE world:"+path.Base(server.Service), "SERVICE <"+s.hosts.URL(server)+">")
	}
	return text
}
