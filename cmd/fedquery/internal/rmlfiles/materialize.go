package rmlfiles

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// DefaultBase is the base IRI of HeFQUIN's hefquin-rmlmat.
const DefaultBase = "http://example.org/FixedBaseIRI/HardcodedInMaterializeRDFViewFromRML/"

// Materialize gives emit the quads of the mapping in a file; a quad may come more than once. An empty base means
// [DefaultBase]. Faults in the mapping and in its data are of type *diag.Error.
func Materialize(ctx context.Context, mappingPath, base string, warn func(string), emit func(rdf.Quad) error) error {
	base = cmp.Or(base, DefaultBase)
	if !lexical.IsAbsoluteIRI(base) || lexical.HasNonIRIChar(base) {
		return diag.Errorf("the base %q is not an absolute IRI; write it like http://example.org/", base)
	}
	if warn == nil {
		warn = func(string) {}
	}
	mapping, err := load(mappingPath, warn)
	if err != nil {
		return err
	}
	files := &files{mappingDirectory: filepath.Dir(mappingPath)}
	unmatched := &journal.Journal{}
	err = mapping.Run(journal.With(ctx, unmatched), rml.Input{
		Base:   base,
		Open:   files.open,
		Warn:   func(message string) { warn(files.current + ": " + message) },
		Strict: true,
		WarnUnless: func(matched *atomic.Bool, message string) {
			unmatched.WarnUnless(matched, "%s: %s", files.current, message)
		},
	}, emit)
	for _, message := range unmatched.Warnings() {
		warn(message)
	}
	if fault, ok := errors.AsType[*rml.DataError](err); ok {
		return diag.At(diag.Position{File: files.current, Line: fault.Line}, "%s", fault.Message)
	}
	return err
}

func load(path string, warn func(string)) (*rml.Mapping, error) {
	document := &resource.Document{}
	mapping := rml.ParseFile(document, path)
	for _, warning := range document.Warnings() {
		warn(warning.Error())
	}
	if err := document.Err(); err != nil {
		return nil, err
	}
	if relational, _ := mapping.Relational(); relational > 0 {
		return nil, diag.At(diag.Position{File: path},
			"the mapping reads a database; describe that as a member with fq:SQLProtocol and fq:mappingFile, and use --member")
	}
	if mapping.IsEmpty() {
		return nil, diag.At(diag.Position{File: path}, "there is no triples map; check that the prefix rml: is <http://w3id.org/rml/>")
	}
	return mapping, nil
}

// files opens a mapping's sources, which are read one at a time.
type files struct {
	mappingDirectory string
	// current is the path of the one that was opened last.
	current string
}

func (f *files) open(source rml.Source) (io.ReadCloser, error) {
	name := source.Path
	if address, err := url.Parse(name); err == nil && address.Scheme == "file" {
		name = cmp.Or(address.Opaque, address.Path)
	} else if strings.Contains(name, "://") {
		return nil, diag.At(source.Position, "a stand-alone mapping reads only local files; download this one, or describe it as a file member")
	}
	if name == "" {
		return nil, diag.At(source.Position, `the logical source names no file; add rml:source [ rml:path "…" ]`)
	}
	candidates := f.candidates(source, name)
	for _, f.current = range candidates {
		info, err := os.Stat(f.current)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && info.IsDir() {
			return nil, diag.At(source.Position, "the source %s is a directory; name a file, or describe it as a file member", f.current)
		}
		file, err := os.Open(f.current)
		if err != nil {
			return nil, diag.At(source.Position, "cannot read the source: %v", err)
		}
		return file, nil
	}
	return nil, diag.At(source.Position, "the source does not exist; looked for %s", strings.Join(candidates, " and "))
}

// candidates returns the paths that a source may have, in the order to try them.
func (f *files) candidates(source rml.Source, name string) []string {
	switch {
	case filepath.IsAbs(name):
		return []string{name}
	case source.InMappingDirectory:
		return []string{filepath.Join(f.mappingDirectory, name)}
	case source.Root == ".", filepath.IsAbs(source.Root):
		return []string{filepath.Join(source.Root, name)}
	}
	return slices.Compact([]string{filepath.Join(f.mappingDirectory, source.Root, name), filepath.Join(source.Root, name)})
}
