package sources

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The references that stand for something of a row's file, in every format.
const (
	FileName = "fq:fileName"
	FilePath = "fq:filePath"
	// FolderPrefix is followed by the key of a folder named key=value.
	FolderPrefix = "fq:folder."
)

// NullFolder is the value that Hive, Spark and DuckDB give the folder of nulls.
const NullFolder = "__HIVE_DEFAULT_PARTITION__"

// fileReference is a compiled one of those references.
type fileReference string

// Of returns the document with its Path and Ranged, as far as the opened source has them.
func (d Document) Of(opened io.Reader, compression string) Document {
	ranged, _ := opened.(Ranged)
	switch file := opened.(type) {
	case interface{ Path() string }:
		d.Path = file.Path()
	case *os.File:
		d.Path = file.Name()
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			ranged = io.NewSectionReader(file, 0, info.Size())
		}
	}
	if compression == "" || compression == "none" {
		d.Ranged = ranged
	}
	return d
}

// CompileReference is [Format.Compile] with the references that no iterator may have.
func CompileReference(format Format, expression string) (Path, error) {
	if expression == FileName || expression == FilePath || strings.HasPrefix(expression, FolderPrefix) {
		return fileReference(expression), nil
	}
	if json, ok := format.(JSON); ok {
		return json.compileReference(expression)
	}
	return format.Compile(expression)
}

// RefersToFile reports whether a reference selects nothing in the content of any document.
func RefersToFile(reference Path) bool {
	_, refers := reference.(fileReference)
	return refers
}

// Folder is a folder named key=value.
type Folder struct{ Key, Value string }

// Folders returns those in the path or address of a file, from the outside in and without percent-encoding.
func Folders(file string) (folders []Folder) {
	unescaped := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	for name := range strings.SplitSeq(path.Dir(filepath.ToSlash(file)), "/") {
		if key, value, _ := strings.Cut(name, "="); key != "" && key != name {
			folders = append(folders, Folder{unescaped(key), unescaped(value)})
		}
	}
	return folders
}

// folderValue returns what the innermost folder with a key gives.
func folderValue(file, key string) (values []Value, found bool) {
	for _, folder := range slices.Backward(Folders(file)) {
		switch {
		case !strings.EqualFold(folder.Key, key):
		case folder.Value == NullFolder:
			return nil, true
		case folder.Value == "":
			return []Value{{Kind: EmptyCell}}, true
		default:
			return []Value{{Text: folder.Value}}, true
		}
	}
	return nil, false
}

// fileValue returns what a reference selects in every row of a file, if that follows from the file's path.
func fileValue(file string, reference Path) (values []Value, follows bool) {
	// As in Hive, Spark and DuckDB, a folder stands for a column of Parquet files, which most writers leave out.
	if column, ok := reference.(parquetName); ok {
		return folderValue(file, string(column))
	}
	switch written, _ := reference.(fileReference); {
	case written == "", file == "":
		return nil, false
	case written == FileName:
		return []Value{{Text: path.Base(filepath.ToSlash(file))}}, true
	case written == FilePath:
		return []Value{{Text: file}}, true
	default:
		return folderValue(file, string(written[len(FolderPrefix):]))
	}
}

// Read is [Format.Read] for scans that may refer to the file.
func Read(format Format, document Document, scans []Scan) error {
	if err := document.checkFormat(format); err != nil {
		return err
	}
	inner := make([]Scan, len(scans))
	for i, scan := range scans {
		view, err := newFileView(document.Path, scan)
		if err != nil {
			return err
		}
		if inner[i] = scan; view != nil {
			inner[i] = view.scan(scan)
		}
	}
	return format.Read(document, inner)
}

// Split is [Splitter.Split] for a scan that may refer to the file.
func Split(format Splitter, document Document, scan Scan, each func(Part) error) error {
	if err := document.checkFormat(format); err != nil {
		return err
	}
	view, err := newFileView(document.Path, scan)
	if err != nil {
		return err
	} else if view == nil {
		return format.Split(document, scan, each)
	}
	return format.Split(document, view.scan(scan), func(part Part) error {
		if spans, ok := part.(spanned); ok {
			return each(boundedFilePart{filePart{view, part}, spans})
		}
		return each(filePart{view, part})
	})
}

// fileView hides from a format the references that a file's path answers, and adds their values to its rows.
type fileView struct {
	// inner has for each reference its index among the format's, or -1 if it has the values in constants.
	inner     []int
	constants [][]Value
}

// newFileView returns nil if the scan has no such reference.
func newFileView(file string, scan Scan) (*fileView, error) {
	view, count := &fileView{}, 0
	for _, reference := range scan.References {
		values, follows := fileValue(file, reference)
		switch {
		case follows:
			view.inner = append(view.inner, -1)
		case RefersToFile(reference) && file == "":
			return nil, fmt.Errorf("%s has no value, since the source is not a file", reference)
		case RefersToFile(reference):
			key := strings.TrimPrefix(string(reference.(fileReference)), FolderPrefix)
			return nil, fmt.Errorf("%s has no value, since the file is in no folder named %s=…", reference, key)
		default:
			view.inner, count = append(view.inner, count), count+1
		}
		view.constants = append(view.constants, values)
	}
	if count == len(scan.References) {
		return nil, nil
	}
	return view, nil
}

// narrow keeps of a list with an item for each reference those that the format knows of.
func narrow[T any](view *fileView, all []T) (inner []T) {
	for i, item := range all {
		if view.inner[i] >= 0 {
			inner = append(inner, item)
		}
	}
	return inner
}

func (v *fileView) scan(scan Scan) Scan {
	scan.References, scan.Needed, scan.Visit = narrow(v, scan.References), narrow(v, scan.Needed), v.widen(scan.Visit)
	return scan
}

func (v *fileView) widen(visit func(*Row) error) func(*Row) error {
	row, values := &Row{}, make([][]Value, len(v.inner))
	var sample [][]string
	return func(inner *Row) error {
		for i, at := range v.inner {
			if at >= 0 {
				values[i] = inner.Values[at]
			} else {
				values[i] = append(values[i][:0], v.constants[i]...)
			}
		}
		if sample == nil && inner.Sample != nil {
			sample = v.sample(inner.Sample)
		}
		*row = *inner
		row.Values, row.Sample = values, sample
		return visit(row)
	}
}

func (v *fileView) sample(inner [][]string) [][]string {
	sample := make([][]string, len(inner))
	for r, cells := range inner {
		sample[r] = make([]string, len(v.inner))
		for i, at := range v.inner {
			if at >= 0 {
				sample[r][i] = cells[at]
			} else if len(v.constants[i]) > 0 {
				sample[r][i] = v.constants[i][0].Text
			}
		}
	}
	return sample
}

// filePart is a part under a view.
type filePart struct {
	view  *fileView
	inner Part
}

func (p filePart) Read(needed []bool, visit func(*Row) error) error {
	return p.inner.Read(narrow(p.view, needed), p.view.widen(visit))
}

// boundedFilePart is a filePart with statistics.
type boundedFilePart struct {
	filePart
	spans spanned
}

func (p boundedFilePart) span(reference int) span {
	if at := p.view.inner[reference]; at >= 0 {
		return p.spans.span(at)
	}
	return span{} // See Unopened.
}

func (p boundedFilePart) Excludes(restriction Restriction) bool {
	return p.span(restriction.Reference).excludes(restriction)
}

func (p boundedFilePart) Apart(reference int, other Bounded) bool { return apart(p, reference, other) }

// Unopened returns a file as one part that cannot be read, and knows the values that follow from its path.
func Unopened(file string, references []Path) Bounded {
	spans := make(unopened, len(references))
	for i, reference := range references {
		if values, follows := fileValue(file, reference); len(values) > 0 {
			spans[i] = span{kind: Text, known: true, mayBeTyped: true, least: values[0].Text, greatest: values[0].Text}
		} else {
			spans[i].empty = follows
		}
	}
	return spans
}

type unopened []span

func (unopened) Read([]bool, func(*Row) error) error { return errors.ErrUnsupported }

func (u unopened) span(reference int) span { return u[reference] }

func (u unopened) Excludes(restriction Restriction) bool {
	return u[restriction.Reference].excludes(restriction)
}

func (u unopened) Apart(reference int, other Bounded) bool { return apart(u, reference, other) }
