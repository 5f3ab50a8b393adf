package draft

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/internal/spelling"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

func (f File) delimited(ctx context.Context) (*Shape, error) {
	var header []string
	err := f.read(ctx, func(document sources.Document) (err error) {
		header, err = sources.CSV{}.Header(document)
		return err
	})
	if err != nil {
		return nil, err
	}
	return f.table(ctx, sources.CSV{}, header)
}

func (f File) sheets(ctx context.Context) (found []*content, err error) {
	var sheets []sources.Sheet
	err = f.read(ctx, func(document sources.Document) (err error) {
		sheets, err = sources.XLSX{}.Sheets(document)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, sheet := range sheets {
		shape, err := f.table(ctx, sources.XLSX{Sheet: sheet.Name}, sheet.Header)
		if fault, ok := errors.AsType[*diag.Error](err); ok {
			fault.Message = fmt.Sprintf("in the sheet %q, %s", sheet.Name, fault.Message)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, &content{File: f, format: XLSX, sheet: sheet.Name, alone: len(sheets) == 1, shape: shape})
	}
	return found, nil
}

// table reads the named columns of a table, in parts side by side if its format can be cut.
func (f File) table(ctx context.Context, format sources.Format, header []string) (*Shape, error) {
	header = slices.DeleteFunc(header, func(name string) bool { return name == "" })
	scan := sources.Scan{Needed: slices.Repeat([]bool{true}, len(header))}
	for _, name := range header {
		column, _ := format.Compile(name) // Any text names a column.
		scan.References = append(scan.References, column)
	}
	var parts []*cells
	newPart := func() *cells {
		parts = append(parts, &cells{})
		return parts[len(parts)-1]
	}
	err := f.read(ctx, func(document sources.Document) error {
		splitter, ok := format.(sources.Splitter)
		if !ok {
			scan.Visit = newPart().add
			return format.Read(document, []sources.Scan{scan})
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		err := splitter.Split(document, scan, func(part sources.Part) error {
			visit := newPart().add
			group.Go(func() error { return panics.Call(func() error { return part.Read(scan.Needed, visit) }) })
			return ctx.Err()
		})
		if failure := group.Wait(); failure != nil {
			return failure
		}
		return err
	})
	shape := &Shape{}
	for i, name := range header {
		column := shape.Field(name)
		column.kinds = textKind
		for _, part := range parts {
			if part.columns != nil {
				column.texts.merge(part.columns[i])
			}
		}
	}
	return shape, err
}

// cells sums up the columns of some rows.
type cells struct{ columns []texts }

func (c *cells) add(row *sources.Row) error {
	if c.columns == nil {
		c.columns = make([]texts, len(row.Values))
		// A mapping drops the currency sign that a column's first rows have.
		for _, sample := range row.Sample {
			for i, text := range sample {
				if c.columns[i].currency == 0 {
					_, c.columns[i].currency = spelling.CutCurrency(spelling.Tidy(text))
				}
			}
		}
	}
	for i, values := range row.Values {
		for _, value := range values {
			c.columns[i].addCell(value.Text)
		}
	}
	return nil
}

// parquet reads only the schema. Each value keeps the type that its own file gives it.
func (f File) parquet(ctx context.Context) (*Shape, error) {
	shape := &Shape{}
	return shape, f.read(ctx, func(document sources.Document) error {
		columns, err := sources.Parquet{}.Columns(document)
		for _, column := range columns {
			shape.Field(column.Name).Declared = &Type{}
		}
		return err
	})
}
