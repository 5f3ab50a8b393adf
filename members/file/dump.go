package file

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/dump"
	"github.com/fedquery/fedquery/internal/packed"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// ErrNotRDF is wrapped by the error for a file of unknown syntax in a member without a mapping.
var ErrNotRDF = errors.New("nothing says that it is RDF")

// keptDump is the dataset of a member's RDF files, as it was last read.
type keptDump struct {
	once sync.Once
	// turn is held by the query that compares the files with the dataset, or reads them.
	turn    *semaphore.Weighted
	dataset atomic.Pointer[graph.Dataset]
	// readAs says how the files were read, stamps what state they were in, and faults why some were left out.
	readAs []string
	stamps []dump.Stamp
	faults []error
}

// Dataset implements [dump.Keeper] for a member without a mapping. It reads the files again only if one has changed.
func (m *Member) Dataset(ctx context.Context, blankPrefix string, enough func(*graph.Dataset) bool,
) (*graph.Dataset, error) {
	if m.mapping != nil {
		return nil, errors.ErrUnsupported
	}
	v := m.newVisit()
	defer v.close()
	if err := v.list(ctx); err != nil {
		return nil, err
	}
	if err := v.download(ctx, v.files); err != nil {
		return nil, m.client.RedactError(err)
	}
	dataset, err := v.dataset(ctx, blankPrefix)
	if err != nil {
		return nil, m.client.RedactError(err)
	}
	return dataset, v.warnOfUnreadPages(ctx, func() bool { return enough != nil && enough(dataset) })
}

// LastDataset returns what Dataset has kept, or nil. It may be out of date, and is for estimates only.
func (m *Member) LastDataset() *graph.Dataset { return m.dump.dataset.Load() }

func (v *visit) dataset(ctx context.Context, blankPrefix string) (*graph.Dataset, error) {
	kept := &v.dump
	kept.once.Do(func() { kept.turn = semaphore.NewWeighted(1) })
	if err := kept.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer kept.turn.Release(1)
	files := intact(v.files)
	dumps, readAs := make([]dump.File, len(files)), []string{blankPrefix}
	for i, f := range files {
		dumps[i] = v.dumpOf(f, blankPrefix+"f"+strconv.Itoa(i)+"_")
		readAs = append(readAs, f.Address, f.Name, f.MediaType)
	}
	stamps := dump.Stamps(dumps)
	dataset := kept.dataset.Load()
	if dataset == nil || !slices.Equal(kept.readAs, readAs) || !dump.Unchanged(kept.stamps, stamps) {
		kept.dataset.Store(nil) // so that it can go before the new one is whole
		var err error
		if dataset, kept.faults, err = v.readDumps(ctx, files, dumps); err != nil {
			return nil, err
		}
		kept.readAs, kept.stamps = readAs, stamps
		kept.dataset.Store(dataset)
	}
	for i, fault := range kept.faults {
		// A file that could not be opened may be fine next time, and look the same.
		if _, isSystem := errors.AsType[syscall.Errno](fault); isSystem {
			kept.dataset.Store(nil)
		}
		if err := v.leaveOut(ctx, files[i], fault); err != nil {
			return nil, err
		}
	}
	return dataset, nil
}

// readDumps returns the dataset of the files, and the fault of each that may be skipped and has one.
func (v *visit) readDumps(ctx context.Context, files []*File, dumps []dump.File) (*graph.Dataset, []error, error) {
	faults := make([]error, len(files))
	// Quads cannot be taken out of a dataset, so after a fault the other files are read again.
	for {
		var numbers []int
		var sound []dump.File
		for i, fault := range faults {
			if fault == nil {
				numbers, sound = append(numbers, i), append(sound, dumps[i])
			}
		}
		dataset, err := dump.Read(ctx, sound, func(number int, fault error) error {
			f := files[numbers[number]]
			if faults[numbers[number]] = fault; !v.settings.SkipFailed {
				return f.unreadable(fault)
			}
			f.content.forget()
			return nil
		})
		if dataset != nil || err != nil {
			return dataset, faults, err
		}
	}
}

func (v *visit) dumpOf(f *File, blankPrefix string) dump.File {
	return dump.File{
		Path: f.content.path, Immutable: f.content.labelled, BlankPrefix: blankPrefix,
		Read: func(emit func(rdf.Quad) error) error { return v.parse(f, blankPrefix, emit) },
	}
}

// readRDF streams a file, for whoever wants the quads and no dataset.
func (r *reading) readRDF(ctx context.Context, f *File, blankPrefix string, add func(rdf.Quad) error) error {
	return r.dumpOf(f, blankPrefix).Each(func(quad rdf.Quad) error {
		if err := ctx.Err(); err != nil || r.predicates != nil && !slices.Contains(r.predicates, quad.Predicate) {
			return err
		}
		// The receiver may keep a few terms, which must not keep the text around them.
		for _, term := range []*rdf.Term{&quad.Subject, &quad.Predicate, &quad.Object, &quad.Graph} {
			*term = packed.Clone(*term)
		}
		return add(quad)
	})
}

func (v *visit) parse(f *File, blankPrefix string, emit func(rdf.Quad) error) error {
	name, compression := sources.Unpacked(f.Name)
	format, err := v.syntaxOf(name, f)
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
		return syntax.CutShort(err)
	}
	read := syntax.Read
	if compression != "" {
		read = syntax.ReadUnpacked
	}
	var stopped error
	options := syntax.Options{Base: f.Address, BlankPrefix: blankPrefix, Lenient: true, Parallel: true}
	err = read(content, format, options, func(quad rdf.Quad) error {
		stopped = emit(quad)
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

func (v *visit) syntaxOf(name string, f *File) (syntax.Format, error) {
	for _, mediaType := range []string{v.settings.MediaType, f.MediaType} {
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
