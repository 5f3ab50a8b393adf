package testbed

import (
	"context"
	"net/http"
	"net/url"
	"path/filepath"

	"github.com/fedquery/fedquery/testbed/install"
	"github.com/fedquery/fedquery/testbed/world"
)

// Oracle is Oxigraph, at /query, with each member's RDF view as the graph that the member's IRI names.
var Oracle = register(&Server{
	Name:    "oracle",
	Port:    18300,
	Install: func(ctx context.Context) (string, error) { return install.PyPI(ctx, "oxigraph==0.5.13") },
	Start:   startOracle,
})

func startOracle(ctx context.Context, l *Launch) error {
	if err := l.Spawn(filepath.Join(l.Installed, "bin", "oxigraph"), "serve", "--bind", l.Host); err != nil {
		return err
	}
	if err := l.AwaitHTTP(ctx, "/query?query=ASK%7B%7D"); err != nil {
		return err
	}
	for _, s := range servers {
		if s.Triples == nil {
			continue
		}
		triples, err := s.Triples(l.Data)
		if err != nil {
			return err
		}
		address := "http://" + l.Host + "/store?graph=" + url.QueryEscape(s.Service)
		if _, err := send(ctx, http.MethodPut, address, "application/n-triples", world.NTriples(triples)); err != nil {
			return err
		}
	}
	return nil
}
