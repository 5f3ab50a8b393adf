package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/dump"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// GraphFile is an RDF file whose triples form a named graph.
type GraphFile struct{ IRI, Path string }

// Data is the local dataset, which follows its files. It is safe for concurrent use.
type Data struct {
	files []dump.File

	// turn is held by whoever looks at the files. stamps is their state when they were last read, and failure is why
	// that gave no dataset.
	turn    *semaphore.Weighted
	dataset *graph.Dataset
	stamps  []dump.Stamp
	failure error
}

// LoadData reads the local dataset, which is nil if there is no file.
func LoadData(paths []string, graphs []GraphFile, fetchContexts bool) (*Data, error) {
	if len(paths)+len(graphs) == 0 {
		return nil, nil
	}
	d := &Data{turn: semaphore.NewWeighted(1)}
	for _, path := range paths {
		d.add(path, rdf.Term{}, fetchContexts)
	}
	var problems []error
	for _, file := range graphs {
		if !lexical.IsAbsoluteIRI(file.IRI) {
			problems = append(problems, diag.At(diag.Position{File: file.Path}, "the graph name %q is not an absolute IRI", file.IRI))
		}
		d.add(file.Path, rdf.IRI(file.IRI), fetchContexts)
	}
	var err error
	d.stamps = dump.Stamps(d.files)
	d.dataset, err = d.read(context.Background())
	return d, errors.Join(append(problems, err)...)
}

func (d *Data) add(path string, name rdf.Term, fetchContexts bool) {
	options := syntax.Options{File: path, BlankPrefix: fmt.Sprintf("d%d_", len(d.files)), Parallel: true}
	if fetchContexts {
		options.FetchContext = fetchContext
	}
	// The program may change its working directory later.
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	d.files = append(d.files, dump.File{
		Name: options.File, Path: path, Graph: name, BlankPrefix: options.BlankPrefix,
		Read: func(emit func(rdf.Quad) error) error { return syntax.ReadFile(path, options, emit) },
	})
}

func (d *Data) read(ctx context.Context) (*graph.Dataset, error) {
	problems := make([]error, len(d.files))
	dataset, err := dump.Read(ctx, d.files, func(number int, err error) error {
		if _, placed := errors.AsType[*diag.Error](err); !placed {
			err = diag.At(diag.Position{File: d.files[number].Name}, "cannot read the data: %v", err)
		}
		problems[number] = err
		return nil
	})
	return dataset, errors.Join(append(problems, err)...)
}

// Current returns the dataset, which it first reads again if a file has changed. While the files cannot be read it
// returns the last good one, as a failed reload of the server does, and warns. The nil Data has the nil dataset.
func (d *Data) Current(ctx context.Context) (*graph.Dataset, error) {
	if d == nil {
		return nil, nil
	}
	if err := d.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer d.turn.Release(1)
	if now := dump.Stamps(d.files); !dump.Unchanged(d.stamps, now) && !slices.ContainsFunc(d.stamps, dump.Stamp.IsPipe) {
		dataset, err := d.read(ctx)
		if ctx.Err() != nil && err != nil {
			return nil, ctx.Err()
		}
		d.dataset, d.stamps, d.failure = cmp.Or(dataset, d.dataset), now, err
	}
	if d.failure != nil {
		first, _, _ := strings.Cut(d.failure.Error(), "\n")
		journal.From(ctx).Warn("the local data is as it was before its files changed, since they cannot be read: %s", first)
	}
	return d.dataset, nil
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
