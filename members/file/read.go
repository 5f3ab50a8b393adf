package file

import (
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// load downloads the listed files that are needed, and gives add their quads.
func (v *visit) load(ctx context.Context, predicates []rdf.Term, add func(rdf.Quad) error) error {
	r := reading{visit: v, predicates: predicates}
	needed, err := r.assign()
	if err == nil {
		err = v.download(ctx, needed)
	}
	if err != nil {
		return err
	}
	if err := r.leaveOutFaulty(ctx, needed); err != nil {
		return err
	}
	var refusal error
	culprit, err := r.read(ctx, intact(needed), func(quad rdf.Quad) error {
		refusal = add(quad)
		return refusal
	})
	if err == nil || refusal != nil || ctx.Err() != nil {
		return err
	}
	return culprit.unreadable(err)
}

// leaveOutFaulty tries the files that may be skipped, so that nothing of one goes out if it has a fault further down.
func (r *reading) leaveOutFaulty(ctx context.Context, files []*File) error {
	if !r.settings.SkipFailed {
		return nil
	}
	for _, f := range intact(files) {
		_, failure := r.read(journal.With(ctx, nil), []*File{f}, func(rdf.Quad) error { return nil })
		if failure != nil && ctx.Err() == nil {
			f.content.forget()
		}
		if err := r.leaveOut(ctx, f, failure); err != nil {
			return err
		}
	}
	return nil
}

// unreadable names the file in the error of reading it, and forgets its download.
func (f *File) unreadable(err error) error {
	f.content.forget()
	if strings.HasPrefix(f.MediaType, "text/html") {
		return fmt.Errorf("%s: %w; the server sent a web page, so check the address and the credentials", f.shown, err)
	}
	return fmt.Errorf("%s: %w", f.shown, err)
}

// reading turns the files of a visit into quads.
type reading struct {
	*visit
	predicates []rdf.Term
	// byPath holds the files of the mapping's sources, by the path that those give.
	byPath map[string][]*File
}

// assign returns the files to read. A source with a path reads the files that have it, and one without reads the rest.
func (r *reading) assign() (needed []*File, err error) {
	if r.mapping == nil {
		return r.files, nil
	}
	r.byPath = map[string][]*File{}
	for _, source := range r.mapping.Sources(nil) {
		r.byPath[source.Path] = nil
	}
	// One file is the only one that a mapping with one source can mean, whatever it was called when that was written.
	onlyFile := len(r.byPath) == 1 && len(r.locations) == 1 && len(r.files) == 1 && r.files[0].relative == ""
	for _, f := range r.files {
		named := false
		for name := range r.byPath {
			if name != "" && (onlyFile || f.hasPath(name)) {
				r.byPath[name], named = append(r.byPath[name], f), true
			}
		}
		if !named {
			r.byPath[""] = append(r.byPath[""], f)
		}
	}
	wanted := map[*File]bool{}
	for _, source := range r.mapping.Sources(r.predicates) {
		if len(r.byPath[source.Path]) == 0 && !r.skipped {
			return nil, r.unassigned(source)
		}
		for _, f := range r.byPath[source.Path] {
			wanted[f] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.files), func(f *File) bool { return !wanted[f] }), nil
}

func (f *File) hasPath(name string) bool {
	whole := "/" + filepath.ToSlash(f.shown)
	unpacked, _ := sources.Unpacked(whole)
	end := path.Clean("/" + name)
	if strings.Contains(name, "*") && (sources.MatchesEnd(name, whole) || sources.MatchesEnd(name, f.Address)) {
		return true
	}
	return name == f.Address || strings.HasSuffix(whole, end) || strings.HasSuffix(unpacked, end)
}

func (r *reading) unassigned(source rml.Source) error {
	if source.Path == "" {
		return fmt.Errorf("the source at %s names no file, and other sources name them all; give it a path", source.Position)
	}
	var names []string
	for _, f := range r.files {
		names = append(names, path.Base(f.Name))
	}
	return fmt.Errorf("the source at %s names %q, but the nearest of the member's files is %q; correct it, or remove the path to read every file",
		source.Position, source.Path, diag.Nearest(source.Path, names))
}

// read gives add the quads of some files. With an error it returns the file that was being read.
func (r *reading) read(ctx context.Context, files []*File, add func(rdf.Quad) error) (current *File, err error) {
	if r.mapping == nil {
		for i, f := range files {
			if err := r.readRDF(ctx, f, "f"+strconv.Itoa(i)+"_", add); err != nil {
				return f, err
			}
		}
		return nil, nil
	}
	// The mapping knows a file by its number, and its compression by its name.
	numbers := map[*File]int{}
	for i, f := range files {
		numbers[f] = i
	}
	err = r.mapping.Run(ctx, rml.Input{
		Files: func(source rml.Source) (names []string) {
			for _, f := range r.byPath[source.Path] {
				if i, ok := numbers[f]; ok {
					names = append(names, strconv.Itoa(i)+"/"+f.Name)
				}
			}
			return names
		},
		Open: func(source rml.Source) (io.ReadCloser, error) {
			number, _, _ := strings.Cut(source.Path, "/")
			i, _ := strconv.Atoi(number)
			current = files[i]
			return current.Open()
		},
		Predicates: r.predicates,
		WarnUnless: func(matched *atomic.Bool, message string) {
			journal.From(ctx).WarnUnless(matched, "%s: %s", r.client.Member(), r.client.Redact(message))
		},
		Warn: func(message string) {
			journal.From(ctx).Warn("%s: %s: %s", r.client.Member(), current.shown, r.client.Redact(message))
		},
	}, add)
	return current, err
}
