package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members/file"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// localIRI makes up the service IRI of a file or a folder.
func localIRI(location string) string {
	if absolute, err := filepath.Abs(location); err == nil {
		location = absolute
	}
	stem, _, _ := strings.Cut(filepath.Base(location), ".")
	return draft.Namespace + cmp.Or(draft.Name(stem), "file")
}

// addFiles reads a file, a folder or a bucket. Its tables become one member, and its RDF files another.
func (d *description) addFiles(ctx context.Context, iri, location string, l login) error {
	survey, err := surveyOf(ctx, iri, location, l)
	if err != nil {
		return err
	}
	if len(survey.RDF) == 0 && !survey.HasTables() {
		return diag.At(diag.Position{File: location}, "init finds no table and no RDF here; "+
			"it knows .csv, .tsv, .xlsx, .json, .jsonl, .xml, .parquet, RDF files and SQLite databases")
	}
	if survey.HasTables() {
		if err := d.addTables(iri, location, l, survey); err != nil {
			return err
		}
		iri += "_rdf"
	}
	return d.addDumps(iri, location, l, survey)
}

func surveyOf(ctx context.Context, iri, location string, l login) (*draft.Survey, error) {
	descriptor := federation.Member{ServiceIRIs: []string{iri}, Protocol: federation.File, Address: location}
	descriptor.Access = l.Access
	member, client, err := catalog.Direct(descriptor, "")
	defer client.Close()
	if err != nil {
		return nil, err
	}
	files := member.(*file.Member)
	defer files.Close()
	defer showProgress(func() string { return "reading " + client.Redact(location) })()
	survey, err := files.Survey(ctx, false)
	switch _, inFile := errors.AsType[*diag.Error](err); {
	case err == nil || inFile || ctx.Err() != nil:
		return survey, client.RedactError(err)
	case strings.Contains(location, "://"):
		return nil, &fedquery.MemberError{Member: iri, Err: client.RedactError(err)}
	}
	return nil, diag.Errorf("%v", err)
}

func (d *description) addTables(iri, location string, l login, survey *draft.Survey) error {
	view := draft.View{Names: d.labels}
	view.Add(survey, draft.Options{OnlyLocation: true})
	if len(view.Maps) == 0 {
		return diag.At(diag.Position{File: location}, "it has no field from which to draft a mapping")
	}
	warn(view.Doubts...)
	comment := fmt.Sprintf(
		"This looks like %s. Each record is a blank node, and each datatype fits all the values that were there.",
		survey.Describe())
	if len(comment) > 116 {
		comment = strings.Replace(comment, ". ", ".\n", 1)
	}
	return d.add(iri, location, draft.Member{
		Comment: comment, IRI: iri, Interface: fileInterface(location) + l.turtle, Maps: view.Maps,
	}.String())
}

// addDumps describes RDF files. One whose name does not tell its syntax is a member of its own.
func (d *description) addDumps(iri, location string, l login, survey *draft.Survey) error {
	var filters []string
	var problems []error
	isFolder := slices.ContainsFunc(survey.RDF, func(f draft.File) bool { return strings.Contains(f.Name, "/") })
	for _, f := range survey.RDF {
		name, _ := sources.Unpacked(f.Name)
		if format, _ := syntax.FormatOfFile(name); draft.FormatOfName(name) != draft.RDF {
			own, place := iri, location
			if isFolder {
				_, relative, _ := strings.Cut(f.Name, "/")
				own, place = iri+"_"+draft.Name(relative), strings.TrimSuffix(location, "/")+"/"+relative
			}
			face := fileInterface(place) + " ; fq:contentType " + rdf.String(format.MediaType()).String() + l.turtle
			problems = append(problems, d.add(own, place, dumpMember(own, face)))
		} else if filter := draft.Quoted("*" + path.Ext(name) + f.Name[len(name):]); !slices.Contains(filters, filter) {
			filters = append(filters, filter)
		}
	}
	if len(filters) > 0 {
		face := fileInterface(location)
		if isFolder {
			face += " ; fq:nameFilter " + strings.Join(filters, " , ")
		}
		problems = append(problems, d.add(iri, location, dumpMember(iri, face+l.turtle)))
	}
	return errors.Join(problems...)
}

func fileInterface(location string) string {
	return "a fq:FileInterface ; fq:location " + rdf.String(location).String()
}

func dumpMember(iri, face string) string {
	return draft.Member{Comment: "This looks like an RDF file.", IRI: iri, Interface: face}.String()
}
