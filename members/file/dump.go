package file

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// ErrNotRDF is wrapped by the error for a file of unknown syntax in a member without a mapping.
var ErrNotRDF = errors.New("nothing says that it is RDF")

func (r *reading) readRDF(ctx context.Context, f *File, blankPrefix string, add func(rdf.Quad) error) error {
	name, compression := sources.Unpacked(f.Name)
	format, err := r.syntaxOf(name, f)
	if err != nil {
		return err
	}
	opened, err := f.Open()
	if err != nil {
		return err
	}
	defer opened.Close()
	content, err := sources.Unpack(opened, compression)
	if err != nil {
		return err
	}
	var stopped error
	err = syntax.Read(content, format, syntax.Options{Base: f.Address, BlankPrefix: blankPrefix, Lenient: true}, func(quad rdf.Quad) error {
		if stopped = ctx.Err(); stopped == nil && (r.predicates == nil || slices.Contains(r.predicates, quad.Predicate)) {
			stopped = add(quad)
		}
		return stopped
	})
	// The fault is in the member's data, and not in what the user gave.
	if fault, ok := errors.AsType[*diag.Error](err); ok && stopped == nil {
		if fault.Line == 0 {
			return fmt.Errorf("it is not %s: %s", format, fault.Message)
		}
		return fmt.Errorf("line %d is not %s: %s", fault.Line, format, fault.Message)
	}
	return err
}

func (r *reading) syntaxOf(name string, f *File) (syntax.Format, error) {
	for _, mediaType := range []string{r.settings.MediaType, f.MediaType} {
		if format, known := syntax.FormatOfMediaType(mediaType); known {
			return format, nil
		}
	}
	// Plain JSON would pass for JSON-LD that says nothing.
	if format, err := syntax.FormatOfFile(name); err == nil && !strings.EqualFold(path.Ext(name), ".json") && !strings.EqualFold(path.Ext(name), ".xml") {
		return format, nil
	}
	remedy := `name its RDF syntax, as in fq:contentType "text/turtle", or give the member an fd:wrapper with RML triples maps`
	if f.relative != "" {
		remedy = "leave it out with fq:nameFilter, " + remedy
	}
	return 0, fmt.Errorf("%w; %s", ErrNotRDF, remedy)
}
