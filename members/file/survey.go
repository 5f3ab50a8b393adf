package file

import (
	"context"
	"io"
	"slices"

	rmldraft "github.com/fedquery/fedquery/wrappers/rml/draft"
)

// Survey reads the member's files to find out what they hold. A mapping that is drafted from it names them by their
// paths from the member's folder or, if byAddress is set, by their addresses.
func (m *Member) Survey(ctx context.Context, byAddress bool) (*rmldraft.Survey, error) {
	v := m.newVisit()
	defer v.close()
	if err := v.list(ctx); err != nil {
		return nil, err
	}
	needed := slices.DeleteFunc(slices.Clone(v.files), func(f *File) bool {
		format := rmldraft.FormatOfName(f.Name)
		return format == "" || format == rmldraft.RDF
	})
	if err := v.download(ctx, needed); err != nil {
		return nil, err
	}
	var files []rmldraft.File
	for _, f := range v.files {
		listed := rmldraft.File{Name: f.Name, Path: f.Name, Shown: f.shown}
		listed.Open = func(context.Context) (io.ReadCloser, error) { return f.Open() }
		if byAddress {
			listed.Path = f.Address
		}
		files = append(files, listed)
	}
	return rmldraft.Read(ctx, files)
}
