package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql/expr"
)

// GraphFile is an RDF file whose triples form a named graph.
type GraphFile struct{ IRI, Path string }

// LoadData reads the local dataset, which is nil if there is no file.
func LoadData(paths []string, graphs []GraphFile, fetchContexts bool) (*graph.Dataset, error) {
	var files []GraphFile
	var problems []error
	for _, path := range paths {
		files = append(files, GraphFile{Path: path})
	}
	for _, file := range graphs {
		if !lexical.IsAbsoluteIRI(file.IRI) {
			problems = append(problems, diag.At(diag.Position{File: file.Path}, "the graph name %q is not an absolute IRI", file.IRI))
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil, nil
	}
	var builder graph.DatasetBuilder
	for number, file := range files {
		reading := syntax.Options{BlankPrefix: fmt.Sprintf("d%d_", number)}
		if fetchContexts {
			reading.FetchContext = fetchContext
		}
		problems = append(problems, readInto(&builder, file, reading))
	}
	return builder.Dataset(), errors.Join(problems...)
}

func readInto(builder *graph.DatasetBuilder, file GraphFile, reading syntax.Options) error {
	var name rdf.Term
	if file.IRI != "" {
		name = rdf.IRI(file.IRI)
	}
	unnamed := builder.Graph(name)
	relabel := func(label string) string { return reading.BlankPrefix + label }
	err := syntax.ReadFile(file.Path, reading, func(q rdf.Quad) error {
		if !q.Object.IsBlank() {
			q.Object = expr.RelabelBlanks(q.Object, relabel)
		}
		if q.Graph.IsZero() {
			unnamed.Add(q.Triple)
		} else {
			builder.Add(q)
		}
		return nil
	})
	if _, placed := errors.AsType[*diag.Error](err); err != nil && !placed {
		return diag.Errorf("cannot read the data: %v", err)
	}
	return err
}

func fetchContext(address string) ([]byte, error) {
	client := access.New(address, federation.Access{}, address)
	defer client.Close()
	response, err := client.Do(context.Background(), access.Request{
		Method: http.MethodGet, URL: address, Header: http.Header{"Accept": {"application/ld+json, application/json;q=0.9"}},
	})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return limits.Description.ReadAll(response.Body, "the context")
}
