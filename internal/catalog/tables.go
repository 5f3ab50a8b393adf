package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/file"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// TablesNamespace is that of the classes and properties of tables.
const TablesNamespace = draft.Namespace

// localName stands for the local data in messages and plans, where a member has its service IRI.
const localName = "urn:fedquery:local-data"

// Tables is the part of the local dataset that is not RDF. It is one file member under the default view, which is
// drafted again when a file changes. It is safe for concurrent use.
type Tables struct {
	// Warnings are the doubts about the first view.
	Warnings []string

	locations []GraphFile
	client    *access.Client

	// turn is held by whoever looks at the files. version is their state when the view was drafted.
	turn    *semaphore.Weighted
	version string
	// source is nil if the files have no fields. member is made of it when a query first needs it.
	source members.Member
	member *plan.Member
	// others is the member for the RDF files' dataset.
	others *plan.Member
}

// SplitData returns the tables among the files and folders of the local dataset, or nil if there are none, and what
// is left for [LoadData].
func SplitData(paths []string, graphs []GraphFile) (_ *Tables, rdfPaths []string, rdfGraphs []GraphFile, err error) {
	t := &Tables{client: access.New(localName, federation.Access{}, ""), turn: semaphore.NewWeighted(1)}
	for _, path := range paths {
		if !t.take(GraphFile{Path: path}) {
			rdfPaths = append(rdfPaths, path)
		}
	}
	for _, named := range graphs {
		if !lexical.IsAbsoluteIRI(named.IRI) || !t.take(named) {
			rdfGraphs = append(rdfGraphs, named)
		}
	}
	if len(t.locations) == 0 {
		return nil, rdfPaths, rdfGraphs, nil
	}
	ctx := context.Background()
	if t.version, err = t.currentVersion(ctx); err != nil {
		return nil, rdfPaths, rdfGraphs, diag.Errorf("cannot read the data: %v", err)
	}
	inFolders, warnings, err := t.draft(ctx)
	for _, f := range inFolders {
		if f.IRI == "" {
			rdfPaths = append(rdfPaths, f.Path)
		} else {
			rdfGraphs = append(rdfGraphs, f)
		}
	}
	if t.Warnings = warnings; len(t.locations) == 0 {
		t = nil
	}
	return t, rdfPaths, rdfGraphs, err
}

// take adds a location, unless it is not for a view to read.
func (t *Tables) take(given GraphFile) bool {
	absolute, err := filepath.Abs(given.Path)
	if err != nil || !mayHoldTables(given.Path) {
		return false
	}
	if location := (GraphFile{given.IRI, absolute}); !slices.Contains(t.locations, location) {
		t.locations = append(t.locations, location)
	}
	return true
}

// mayHoldTables leaves it to the readers of RDF to deal with .json and .xml that is empty, or comes through a pipe.
func mayHoldTables(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return err == nil
	}
	if _, err := syntax.FormatOfFile(path); err == nil && (info.Size() == 0 || !info.Mode().IsRegular()) {
		return false
	}
	open := func(context.Context) (io.ReadCloser, error) { return os.Open(path) }
	format := draft.File{Name: path, Open: open}.Format(context.Background())
	return format != "" && format != draft.RDF
}

func (t *Tables) descriptor(locations ...GraphFile) federation.Member {
	descriptor := federation.Member{ServiceIRIs: []string{localName}, Protocol: federation.File,
		Address: locations[0].Path}
	for _, location := range locations[1:] {
		descriptor.Files.Further = append(descriptor.Files.Further, location.Path)
	}
	return descriptor
}

func (t *Tables) currentVersion(ctx context.Context) (string, error) {
	files, err := file.New(t.descriptor(t.locations...), t.client, "")
	if err != nil {
		return "", err
	}
	return files.Version(ctx)
}

// draft reads the files and makes their member. It returns the files that are RDF, and forgets locations that are.
func (t *Tables) draft(ctx context.Context) (rdfFiles []GraphFile, warnings []string, err error) {
	var view draft.View
	var kept []GraphFile
	var problems []error
	for _, location := range t.locations {
		survey, err := t.survey(ctx, location)
		if problems = append(problems, err); err != nil {
			continue
		}
		for _, f := range survey.RDF {
			rdfFiles = append(rdfFiles, GraphFile{location.IRI, f.Shown})
		}
		if len(survey.RDF) == 0 || survey.HasTables() {
			kept = append(kept, location)
		}
		view.Add(survey, draft.Options{Graph: location.IRI})
	}
	if err := errors.Join(problems...); err != nil {
		return nil, nil, err
	}
	t.locations, t.source, t.member = kept, nil, nil
	if len(view.Maps) > 0 {
		t.source, err = t.connect(&view)
	}
	return rdfFiles, view.Doubts, err
}

func (t *Tables) connect(view *draft.View) (_ members.Member, err error) {
	descriptor := t.descriptor(t.locations...)
	if descriptor.Mapping, err = rml.ParseTurtle("the default view", view.Turtle()); err != nil {
		return nil, err
	}
	files, err := file.New(descriptor, t.client, "")
	if err != nil {
		return nil, err
	}
	return files.Scanning(), nil
}

func (t *Tables) survey(ctx context.Context, location GraphFile) (*draft.Survey, error) {
	files, err := file.New(t.descriptor(location), t.client, "")
	if err != nil {
		return nil, err
	}
	return files.Survey(ctx, true)
}

// LocalHome returns the members whose union is the local dataset: the tables, and the RDF data if that is not nil.
func (c *Catalog) LocalHome(ctx context.Context, t *Tables, data *graph.Dataset) (home []*plan.Member, err error) {
	if err := t.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.turn.Release(1)
	if err := t.refresh(ctx); err != nil {
		// The fault is not the query's.
		return nil, fmt.Errorf("the local data has changed, and cannot be read: %s", err.Error())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.member == nil && t.source != nil {
		t.member = c.number(localName, t.source)
	}
	if t.member != nil {
		home = append(home, t.member)
	}
	if data != nil || home == nil {
		if t.others == nil || t.others.Source != (held{data}) {
			t.others = c.number(localName+":rdf", held{data})
		}
		home = append(home, t.others)
	}
	return home, nil
}

func (t *Tables) refresh(ctx context.Context) error {
	version, err := t.currentVersion(ctx)
	if err != nil || version == t.version {
		return err
	}
	locations := t.locations
	_, warnings, err := t.draft(ctx)
	if t.locations = locations; err != nil {
		return err
	}
	t.version = version
	for _, warning := range warnings {
		journal.From(ctx).Warn("%s", warning)
	}
	return nil
}
