package draft

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// File is one of the files of a location.
type File struct {
	// Name is its own name or, in a folder, the folder's name and then its path there.
	Name string
	// Path is how a mapping's source names it, and Shown how a message does.
	Path, Shown string
	// Open gives its bytes, as they are stored.
	Open func(context.Context) (io.ReadCloser, error)
}

// Format is a kind of file.
type Format string

// The formats. Files of the others are left out.
const (
	RDF     Format = "RDF"
	CSV     Format = "CSV"
	XLSX    Format = "XLSX"
	Parquet Format = "Parquet"
	JSON    Format = "JSON"
	XML     Format = "XML"
)

var extensions = map[string]Format{
	".csv": CSV, ".tsv": CSV, ".tab": CSV, ".psv": CSV, ".txt": CSV, ".xlsx": XLSX, ".xlsm": XLSX,
	".parquet": Parquet, ".pq": Parquet, ".json": JSON, ".jsonl": JSON, ".ndjson": JSON, ".geojson": JSON, ".xml": XML,
}

// Formulation returns the format's rml:referenceFormulation.
func (f Format) Formulation() string {
	return map[Format]string{
		CSV: "rml:CSV", XLSX: "fq:XLSX", Parquet: "fq:Parquet", JSON: "rml:JSONPath", XML: "rml:XPath",
	}[f]
}

// Describe names a file of the format, as in "a CSV file".
func (f Format) Describe() string {
	if f == XLSX || f == XML || f == RDF {
		return "an " + string(f) + " file"
	}
	return "a " + string(f) + " file"
}

// FormatOfName returns the format that a file's name tells, or "". JSON and XML may yet turn out to be RDF.
func FormatOfName(name string) Format {
	inside, _ := sources.Unpacked(name)
	if format := extensions[strings.ToLower(path.Ext(inside))]; format != "" {
		return format
	}
	if _, err := syntax.FormatOfFile(inside); err == nil {
		return RDF
	}
	return ""
}

// Format returns a file's format, for which it reads the start of .json and .xml.
func (f File) Format(ctx context.Context) Format {
	format := FormatOfName(f.Name)
	inside, _ := sources.Unpacked(f.Name)
	if _, err := syntax.FormatOfFile(inside); err == nil && format != RDF {
		// A file that cannot be read fails later, with the cause.
		_ = f.read(ctx, func(document sources.Document) error {
			if format == JSON && isJSONLD(document) || format == XML && isRDFXML(document) {
				format = RDF
			}
			return nil
		})
	}
	return format
}

func (f File) read(ctx context.Context, use func(sources.Document) error) error {
	opened, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	compression := sources.CompressionOf(f.Name)
	content, err := sources.Unpack(cancellable{ctx, opened}, compression)
	if err != nil {
		return err
	}
	return use(sources.Document{Reader: content, Warn: func(string) {}}.Of(opened, compression))
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}

// stem returns a file's name without its folders and extensions.
func (f File) stem() string {
	stem, _, _ := strings.Cut(path.Base(f.Name), ".")
	return stem
}

// content is what one file holds, or one sheet of it.
type content struct {
	File
	format Format
	// sheet is set for a workbook, and alone says that it has no other table.
	sheet string
	alone bool
	shape *Shape
	// root is the steps to a document's outermost value, and single says that the file has but one document.
	root   string
	single bool
}

// Survey is what the files of a location hold.
type Survey struct {
	// RDF are the files that need no mapping, and Unknown those that have no format.
	RDF, Unknown []File

	contents []*content
}

// HasTables reports whether some file needs a mapping.
func (s *Survey) HasTables() bool { return len(s.contents) > 0 }

// Describe says what the files that need a mapping are.
func (s *Survey) Describe() string {
	if first := s.contents[0]; !strings.Contains(first.Name, "/") {
		return first.format.Describe()
	}
	return "a folder of tables"
}

// Read reads all the rows of files, since a type that is guessed from some may not fit the others. A fault in a file is
// a [*diag.Error].
func Read(ctx context.Context, files []File) (*Survey, error) {
	formats, found := make([]Format, len(files)), make([][]*content, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		group.Go(func() (err error) {
			defer panics.Catch(&err)
			formats[i] = f.Format(ctx)
			found[i], err = f.contents(ctx, formats[i])
			// In a folder, a text file may be a table or a note.
			isTable := err == nil && len(found[i]) == 1 && len(found[i][0].shape.Fields) > 1
			if strings.EqualFold(path.Ext(f.Name), ".txt") && len(files) > 1 && !isTable {
				formats[i], found[i], err = "", nil, nil
			}
			return f.blame(ctx, err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	survey := &Survey{contents: slices.Concat(found...)}
	for i, format := range formats {
		switch format {
		case RDF:
			survey.RDF = append(survey.RDF, files[i])
		case "":
			survey.Unknown = append(survey.Unknown, files[i])
		}
	}
	return survey, nil
}

func (f File) blame(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		return diag.At(diag.Position{File: f.Shown, Line: fault.Line}, "%s", fault.Message)
	}
	return diag.At(diag.Position{File: f.Shown}, "%v", err)
}

func (f File) contents(ctx context.Context, format Format) ([]*content, error) {
	only := &content{File: f, format: format, alone: true, single: true}
	var err error
	switch format {
	case XLSX:
		return f.sheets(ctx)
	case CSV:
		only.shape, err = f.delimited(ctx)
	case Parquet:
		only.shape, err = f.parquet(ctx)
	case JSON:
		err = f.read(ctx, func(document sources.Document) (err error) {
			var documents int
			only.shape, documents, err = ReadJSON(document)
			only.single = documents == 1 && !strings.Contains(strings.ToLower(path.Base(f.Name)), "jsonl")
			return err
		})
	case XML:
		err = f.read(ctx, func(document sources.Document) (err error) {
			only.shape, only.root, err = ReadXML(document)
			only.root = "/" + only.root
			return err
		})
	default:
		return nil, nil
	}
	if err == nil && (only.shape.kinds&crowdedKind != 0 || only.shape.Elements != nil &&
		only.shape.Elements.kinds&crowdedKind != 0) {
		err = fmt.Errorf("its records have more than %d fields, which seem to be data; write an RML mapping for it",
			maxFields)
	}
	return []*content{only}, err
}
