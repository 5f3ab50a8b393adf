package testbed

import (
	"context"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/testbed/answer"
	"github.com/fedquery/fedquery/testbed/install"
	"github.com/fedquery/fedquery/testbed/world"
)

// Oracle is Oxigraph, with each member's RDF view as the graph that the member's IRI names.
var Oracle = register(&Server{
	Name:    "oracle",
	Port:    18300,
	Path:    "/query",
	Install: func(ctx context.Context) (string, error) { return install.PyPI(ctx, "oxigraph==0.5.13") },
	Start:   startOracle,
})

func runOxigraph(ctx context.Context, l *Launch) error {
	if err := l.Spawn(filepath.Join(l.Installed, "bin", "oxigraph"), "serve", "--bind", l.Host); err != nil {
		return err
	}
	return l.AwaitHTTP(ctx, "?query=ASK%7B%7D")
}

func putGraph(ctx context.Context, l *Launch, name string, triples []rdf.Triple) error {
	address := "http://" + l.Host + "/store?graph=" + url.QueryEscape(name)
	_, err := send(ctx, http.MethodPut, address, "application/n-triples", world.NTriples(triples))
	return err
}

func startOracle(ctx context.Context, l *Launch) error {
	if err := runOxigraph(ctx, l); err != nil {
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
		if err := putGraph(ctx, l, s.Service, triples); err != nil {
			return err
		}
	}
	return nil
}

// Expect asks the oracle a SELECT or ASK query, with each SERVICE clause read as a GRAPH clause. For that to mean the
// same, a pattern under PARAMS must itself bind the parameters' variables.
func (b *Bed) Expect(query string) (*answer.Expectation, error) {
	hosts, err := b.Hosts(Oracle)
	if err != nil {
		return nil, err
	}
	dataset := url.Values{}
	for _, s := range servers {
		if s.Triples != nil {
			dataset.Add("named-graph-uri", s.Service)
			if !s.NeedsParameters {
				dataset.Add("default-graph-uri", s.Service)
			}
		}
	}
	service := regexp.MustCompile(`SERVICE\s+(?:SILENT\s+)?(\S+)\s*(?:PARAMS\([^)]*\))?`)
	return answer.Expect(service.ReplaceAllString(query, "GRAPH $1 "), func(query string) (*answer.Answer, error) {
		return Ask(b.ctx, hosts.URL(Oracle)+"?"+dataset.Encode(), query)
	})
}
