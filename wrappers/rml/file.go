package rml

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// File is one document of a logical source, for a caller that picks term maps and rows itself, and reads parts of the
// document side by side.
type File struct {
	input  Input
	source Source
	scan   *scan
	blame  func(error) error
	// unopened gives the bounds that its parts share.
	unopened func(path string) Part
	// opener has the document open, and notes failures to read it.
	opener  *run
	columns sync.Map

	mu     sync.Mutex
	faults faults
	found  matches
}

// NewFile returns the file at a path, for the evaluation of some term maps. It opens nothing. The input's Files and
// Predicates are not used. A failure to read the file, or a fault in it, is returned as blame words it.
func NewFile(input Input, source *LogicalSource, path string, maps []*TermMap, blame func(error) error) *File {
	input.Base = cmp.Or(input.Base, DefaultBase)
	f := &File{input: input, source: source.Source, scan: scanFor(source.own, maps), opener: &run{input: input},
		blame: blame}
	f.source.Path, f.found.references = path, make([]bool, len(f.scan.needed))
	f.unopened = func(path string) Part { return source.Unopened(path, maps) }
	return f
}

func scanFor(source *logicalSource, maps []*TermMap) *scan {
	s := &scan{source: source, needed: make([]bool, len(source.references))}
	for _, m := range maps {
		s.need(m.own)
	}
	return s
}

// Index returns the number that a reference has in rows and restrictions.
func (s *LogicalSource) Index(reference string) int { return slices.Index(s.own.references, reference) }

// Part is a run of a file's rows.
type Part struct {
	file *File
	// Part is also a [sources.Bounded] if the format keeps statistics.
	sources.Part
	// byPath, unless nil, knows what follows from the file's name and folders.
	byPath sources.Bounded
}

// Excludes returns true only if no row meets the restriction.
func (p Part) Excludes(restriction sources.Restriction) bool {
	own, ok := p.Part.(sources.Bounded)
	return p.byPath != nil && p.byPath.Excludes(restriction) || ok && own.Excludes(restriction)
}

// Apart returns true only if no value of a reference is in both parts.
func (p Part) Apart(reference int, other Part) bool {
	first, firstOK := p.Part.(sources.Bounded)
	second, secondOK := other.Part.(sources.Bounded)
	return p.byPath != nil && other.byPath != nil && p.byPath.Apart(reference, other.byPath) ||
		firstOK && secondOK && first.Apart(reference, second)
}

// Unopened returns the file at a path as a part that cannot be read, and is bounded by its name and its folders.
func (s *LogicalSource) Unopened(path string, maps []*TermMap) Part {
	// Under this order alone, a valid date stands for another.
	if slices.ContainsFunc(maps, func(m *TermMap) bool { return m.own != nil && m.own.notation.dates.Order == "ydm" }) {
		return Part{}
	}
	return Part{byPath: sources.Unopened(path, s.own.paths)}
}

// Split opens the file and gives each its parts in order, or the whole as one part. It then calls wait with whether
// those were all, and wait must not return while a part is being read. It returns the errors of each as they are.
func (f *File) Split(ctx context.Context, each func(Part) error, wait func(complete bool)) error {
	s, format := f.scan.source, f.scan.source.document.format
	scan := sources.Scan{Iterator: s.compiled, References: s.paths, Needed: f.scan.needed}
	var refusal error
	var byPath sources.Bounded
	give := func(part sources.Part) error {
		refusal = each(Part{f, part, byPath})
		return refusal
	}
	err := f.opener.withDocument(ctx, s.document, f.source, func(document sources.Document) (err error) {
		complete := false
		byPath = f.unopened(document.Path).byPath
		defer func() { wait(complete) }()
		if splitter, ok := format.(sources.Splitter); ok {
			err = sources.Split(splitter, document, scan, give)
		} else {
			err = give(whole{format, document, scan})
		}
		complete = err == nil
		return err
	})
	if refusal != nil || err == nil || ctx.Err() != nil {
		return cmp.Or(refusal, ctx.Err())
	}
	return f.blame(err)
}

// whole is the one part of a document that cannot be split.
type whole struct {
	format   sources.Format
	document sources.Document
	scan     sources.Scan
}

func (w whole) Read(_ []bool, visit func(*sources.Row) error) error {
	w.scan.Visit = visit
	return sources.Read(w.format, w.document, []sources.Scan{w.scan})
}

// Rows visits the part's rows, in which some of the file's term maps can be evaluated. It returns the errors of visit
// as they are.
func (p Part) Rows(maps []*TermMap, visit func(*Row) error) error {
	f, source := p.file, p.file.scan.source
	needed, found := scanFor(source, maps).needed, matches{references: make([]bool, len(source.references))}
	row := &Row{run: run{input: f.input}}
	row.generator = generator{faults: &faults{source: f.source, strict: f.input.Strict}, part: f.input.Part,
		nulls: source.nulls, columns: map[columnKey]*column{}, sharedColumns: &f.columns}
	defer f.merge(row.faults, &found)
	var stopped error
	err := p.Read(needed, func(next *sources.Row) error {
		if !found.all {
			found.note(next, needed)
		}
		row.moveTo(next)
		if stopped = visit(row); stopped == nil && row.fatal != nil {
			return row.fatal
		}
		return stopped
	})
	failure, isRanged := errors.AsType[*sources.ReadError](err)
	_, isWhole := p.Part.(whole)
	switch {
	case row.fatal != nil:
		return f.blame(row.fatal)
	case stopped != nil:
		return stopped
	case isWhole && f.opener.stopped != nil:
		return f.blame(f.opener.stopped)
	case isRanged:
		return f.blame(failure.Err)
	case err != nil:
		return f.blame(dataError(f.source, err))
	}
	return nil
}

func (f *File) merge(faults *faults, found *matches) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults.merge(faults)
	f.found.iterator = f.found.iterator || found.iterator
	for i, matched := range found.references {
		f.found.references[i] = f.found.references[i] || matched
	}
}

// Report warns of the faulty values in the rows that were read, once for each query. If those were all the rows, it
// also warns of iterators and references that matched nothing.
func (f *File) Report(ctx context.Context, allRows bool) error {
	for key, c := range f.columns.Range {
		if c.(*column).sawPoint.Load() {
			f.faults.withdraw(key.(columnKey).termMap, readAsWritten)
		}
	}
	type reported struct {
		source *logicalSource
		part   string
		tally  tally
	}
	f.faults.tallies = slices.DeleteFunc(f.faults.tallies, func(t *tally) bool {
		first := false
		key := reported{f.scan.source, f.input.Part, tally{position: t.position, outcome: t.outcome}}
		journal.PerQuery[sync.Once](ctx, key).Do(func() { first = true })
		return !first
	})
	f.faults.report(f.input.Warn)
	if !allRows {
		return nil
	}
	if err := f.opener.warnUnmatched(ctx, f.scan, &f.found, f.source); err != nil {
		return f.blame(err)
	}
	return nil
}

// Row is the current row of a part.
type Row struct {
	run
	// pointed are the term maps whose numbers are known to have a decimal point, and page holds the latest IRIs.
	pointed []*termMap
	page    strings.Builder
}

// Terms appends the terms that a term map gives. Their texts may share memory with the whole part.
func (r *Row) Terms(terms []rdf.Term, m *TermMap) []rdf.Term {
	if term, ok := r.Term(m); ok {
		return append(terms, term)
	}
	r.base = cmp.Or(m.Base, r.input.Base)
	return r.terms(terms, m.own)
}

// Values returns what a reference selects.
func (r *Row) Values(reference int) []sources.Value { return r.row.Values[reference] }

// JoinKeys returns a key for each combination of the values of one side of some join conditions.
// The next call overwrites them.
func (r *Row) JoinKeys(side []*TermMap) []string {
	var few [4]*termMap
	own := few[:0]
	for _, m := range side {
		own = append(own, m.own)
	}
	return r.keysOf(own)
}

// Cell returns the number of the reference that fills a template, if the template has only that one and gives an IRI
// for every text but the empty one. Rows then have the same IRI exactly if they have the same text.
func (m *TermMap) Cell() (reference int, ok bool) {
	if m.Computed || !m.own.alwaysValid || len(m.own.references) != 1 {
		return 0, false
	}
	return m.own.references[0], true
}

// Graphs appends the graphs that some graph maps give. The zero Term is the default graph, which is also what no
// graph stands for.
func (r *Row) Graphs(graphs []rdf.Term, maps []*TermMap) []rdf.Term {
	start := len(graphs)
	for _, m := range maps {
		graphs = r.Terms(graphs, m)
	}
	if len(graphs) == start {
		return append(graphs, rdf.Term{})
	}
	for i, graph := range graphs[start:] {
		graphs[start+i] = graphOf(graph)
	}
	return graphs
}

// Statistics returns what is worth keeping of a part after it has been read: its bounds.
func (p Part) Statistics() Part {
	if _, ok := p.Part.(sources.Bounded); !ok {
		return Part{byPath: p.byPath}
	}
	return p
}
