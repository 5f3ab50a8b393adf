package testbed

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/fedquery/fedquery/testbed/install"
)

// InstallClients installs the programs that tests use as clients of fedquery's endpoint.
func InstallClients(ctx context.Context) error {
	_, pythonErr := pythonClients(ctx)
	_, comunicaErr := Comunica(ctx)
	return errors.Join(pythonErr, comunicaErr)
}

// pythonClients returns a PYTHONPATH with two SPARQL clients, and the official readers of metrics and traces.
func pythonClients(ctx context.Context) (string, error) {
	return install.PyPI(ctx, "sparqlwrapper==2.0.0", "rdflib==7.6.0", "prometheus-client==0.26.0", "opentelemetry-proto==1.45.2")
}

// Comunica installs comunica-sparql and returns the start of its command line.
func Comunica(ctx context.Context) ([]string, error) {
	bin, err := install.Conda(ctx, "nodejs=22.22.3")
	if err != nil {
		return nil, err
	}
	modules, err := install.NPM(ctx, "@comunica/query-sparql@5.4.1")
	if err != nil {
		return nil, err
	}
	return []string{filepath.Join(bin, "node"), filepath.Join(modules, ".bin", "comunica-sparql")}, nil
}
