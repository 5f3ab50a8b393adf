package sources

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/wrappers/rml/sources/parquet"
)

// Parquet is Apache Parquet. References are column names, with dots into structs; a list gives each element.
// It is a [Splitter] whose parts are row groups, and are [Bounded].
type Parquet struct{}

// ParquetMediaType is the media type of sources in [Parquet].
const ParquetMediaType = "application/vnd.apache.parquet"

// ReadError is a failure of a document's Ranged, and no fault of the data.
type ReadError = parquet.ReadError

// parquetName is a compiled reference.
type parquetName string

// Column describes what a reference selects in a Parquet file.
type Column struct {
	Name string
	Kind Kind
	// List is set if a row may have several values.
	List bool
}

// MediaType implements [Format].
func (Parquet) MediaType() string { return ParquetMediaType }

// Compile implements [Format].
func (Parquet) Compile(column string) (Path, error) { return parquetName(column), nil }

// Columns lists the references that a file offers.
func (Parquet) Columns(document Document) ([]Column, error) {
	file, err := openParquet(document)
	if err != nil {
		return nil, err
	}
	columns := make([]Column, len(file.Columns))
	for i, c := range file.Columns {
		columns[i] = Column{c.Name, kindNamed(c.Datatype), c.Repeated}
	}
	return columns, nil
}

// Read implements [Format].
func (Parquet) Read(document Document, scans []Scan) error {
	file, err := openParquet(document)
	for i := 0; i < len(scans) && err == nil; i++ {
		err = splitParquet(file, scans[i], func(part Part) error { return part.Read(scans[i].Needed, scans[i].Visit) })
	}
	return err
}

// Split implements [Splitter].
func (Parquet) Split(document Document, scan Scan, each func(Part) error) error {
	file, err := openParquet(document)
	if err != nil {
		return err
	}
	return splitParquet(file, scan, each)
}

func openParquet(document Document) (*parquet.File, error) {
	content := document.Ranged
	if content == nil {
		whole, err := limits.MappedFile.ReadAll(document, "a Parquet file that is packed or streamed")
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(whole)
	}
	file, err := parquet.Open(content, content.Size())
	if err == nil && document.Encoding != "" {
		for i := range file.Columns {
			file.Columns[i].AsText()
		}
	}
	return file, err
}

func splitParquet(file *parquet.File, scan Scan, each func(Part) error) (err error) {
	columns, kinds := make([]int, len(scan.References)), make([]Kind, len(scan.References))
	for i, reference := range scan.References {
		if columns[i], err = findColumn(file.Columns, string(reference.(parquetName))); err != nil {
			return err
		}
		kinds[i] = kindNamed(file.Columns[columns[i]].Datatype)
	}
	for _, group := range file.RowGroups {
		if err := each(&rowGroup{group, columns, kinds}); err != nil {
			return err
		}
	}
	return nil
}

// findColumn takes another letter case only if no column is named just so.
func findColumn(columns []parquet.Column, name string) (int, error) {
	names := make([]string, len(columns))
	for i := range columns {
		names[i] = columns[i].Name
	}
	for _, matches := range []func(string) bool{
		func(other string) bool { return other == name },
		func(other string) bool { return strings.EqualFold(other, name) },
	} {
		if at := slices.IndexFunc(names, matches); at >= 0 && slices.ContainsFunc(names[at+1:], matches) {
			return 0, fmt.Errorf("several columns are named %q", name)
		} else if at >= 0 {
			return at, nil
		}
	}
	if at := slices.IndexFunc(names, func(other string) bool { return strings.HasPrefix(other, name+".") }); at >= 0 {
		return 0, fmt.Errorf("%q is a struct or a map; refer to one of its fields, such as %q", name, names[at])
	}
	return 0, fmt.Errorf("there is no column %q; the nearest is %.80q", name, diag.Nearest(name, names))
}

// rowGroup is a part of a Parquet file. It has a column and a kind for each reference.
type rowGroup struct {
	group   parquet.RowGroup
	columns []int
	kinds   []Kind
}

func (g *rowGroup) Read(needed []bool, visit func(*Row) error) error {
	var references, columns []int
	for reference, column := range g.columns {
		if needed[reference] {
			references, columns = append(references, reference), append(columns, column)
		}
	}
	row, cells := &Row{Values: make([][]Value, len(g.columns))}, make([][]Value, len(columns))
	number := int(g.group.First)
	return g.group.Read(columns, func(rows int, batches []parquet.Batch) error {
		for i, batch := range batches {
			kind, values := g.kinds[references[i]], slices.Grow(cells[i][:0], len(batch.Values))[:len(batch.Values)]
			for at, text := range batch.Values {
				values[at] = Value{text, kind}
			}
			cells[i] = values
		}
		for r := range rows {
			for i, reference := range references {
				start, end := batches[i].Starts[r], batches[i].Starts[r+1]
				row.Values[reference] = cells[i][start:end:end]
			}
			number++
			row.Number = number
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
}

func (g *rowGroup) span(reference int) span {
	column := g.columns[reference]
	s := span{kind: g.kinds[reference], empty: g.group.Empty(column)}
	s.least, s.greatest, s.known = g.group.Bounds(column)
	return s
}

func (g *rowGroup) Excludes(restriction Restriction) bool {
	return g.span(restriction.Reference).excludes(restriction)
}

func (g *rowGroup) Apart(reference int, other Bounded) bool { return apart(g, reference, other) }
