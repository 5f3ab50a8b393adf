package rml

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// DefaultBase is the base IRI that HeFQUIN gives the mappings of members.
const DefaultBase = "http://example.org/FixedBaseIRI/HardcodedInFederationDescriptionReader/"

// Input is what a mapping runs over.
type Input struct {
	// Base is put before relative IRIs, unless a triples map has its own. The default is [DefaultBase].
	Base string
	// Open gives a source's bytes from their start. It is called more than once for a source that is the parent
	// of a join, that is read in two ways, or in which an iterator or reference matches nothing.
	// What it returns may also be a [sources.Ranged] or an *os.File, and may have a method Path() string.
	Open func(Source) (io.ReadCloser, error)
	// Encoding is the character encoding that the transport declared, which goes before the mapping's.
	Encoding string
	// Part tells apart the inputs that go into one graph, such as the pages of a reply or the files of a directory.
	// The blank nodes that stand for rows are equal in runs with the same Part, and in no others.
	Part string
	// Files, if set, lists the files that together make up a source. Open then gets each as the Path of the source.
	// Joins reach across them, and the blank nodes of their rows stay apart.
	Files func(Source) []string
	// Predicates, unless nil, are the only predicates wanted. Rules that cannot give one are not run.
	Predicates []rdf.Term
	// Warn is told of values that form no valid term. If it is nil or Strict is set, such a value is an error.
	Warn   func(message string)
	Strict bool
	// WarnUnless, if set, is told of an iterator or reference that has matched nothing so far. The runs under one
	// journal share the flag matched, and the warning is void once any of them sets it.
	WarnUnless func(matched *atomic.Bool, message string)
}

// Run gives emit each quad that the mapping makes of the input; a quad may come more than once.
// A fault in the data is a [*DataError]. Errors of ctx, Open, its reader and emit are returned as they are.
func (m *Mapping) Run(ctx context.Context, input Input, emit func(rdf.Quad) error) error {
	input.Base = cmp.Or(input.Base, DefaultBase)
	if input.Warn == nil {
		input.Warn, input.Strict = func(string) {}, true
	}
	r := &run{input: input, emit: emit, parents: map[*join]*parentIndex{}}
	for _, pass := range m.plan(input.Predicates) {
		source := pass.document.Source
		files := []string{source.Path}
		if input.Files != nil {
			files = input.Files(source)
		}
		for i, file := range files {
			source.Path, r.part = file, strconv.Itoa(i)+"_"+input.Part
			if err := r.read(ctx, pass, source); err != nil {
				return err
			}
		}
	}
	return nil
}

// run is the state of one call of Run.
type run struct {
	generator
	input   Input
	emit    func(rdf.Quad) error
	parents map[*join]*parentIndex
	joined  joined
	// stopped is the error that ended the run from outside the data.
	stopped error

	// These are reused from row to row.
	subjects, predicates, objects, graphs, keyParts []rdf.Term
	keys                                            []string
	groups                                          [][]rdf.Term
}

func (r *run) read(ctx context.Context, p *pass, source Source) error {
	r.faults, r.columns = &faults{source: source, strict: r.input.Strict}, map[columnKey]*column{}
	defer r.report(r.input.Warn)

	scans, found := make([]sources.Scan, len(p.scans)), make([]matches, len(p.scans))
	for i, s := range p.scans {
		found[i].references = make([]bool, len(s.needed))
		visit := func(row *sources.Row) error {
			r.stopped = cmp.Or(r.stopped, ctx.Err())
			if r.stopped == nil {
				found[i].note(row, s.needed)
				r.stopped = r.visit(s, row)
			}
			return r.stopped
		}
		scans[i] = sources.Scan{Iterator: s.source.compiled, References: s.source.paths, Needed: s.needed, Visit: visit}
	}
	err := r.withDocument(ctx, p.document, source, func(document sources.Document) error {
		return sources.Read(p.document.format, document, scans)
	})
	for i := 0; i < len(p.scans) && err == nil; i++ {
		err = r.warnUnmatched(ctx, p.scans[i], &found[i], source)
	}
	return err
}

// withDocument opens and unpacks a source for use, whose errors are faults in the data unless the run was stopped.
func (r *run) withDocument(ctx context.Context, d *document, source Source, use func(sources.Document) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	opened, err := r.input.Open(source)
	if err != nil {
		return err
	}
	defer opened.Close()
	compression := cmp.Or(d.compression, sources.CompressionOf(source.Path))
	content, err := sources.Unpack(watchedReader{ctx, opened, &r.stopped}, compression)
	if err == nil {
		document := sources.Document{Reader: content, Encoding: cmp.Or(r.input.Encoding, d.encoding), Warn: r.input.Warn}
		err = use(document.Of(opened, compression))
	}
	if failure, ok := errors.AsType[*sources.ReadError](err); ok {
		r.stopped = cmp.Or(r.stopped, failure.Err)
	}
	if r.stopped != nil || err == nil {
		return r.stopped
	}
	return dataError(source, err)
}

func dataError(source Source, err error) error {
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		return &DataError{source, fault.Line, fault.Message}
	}
	return &DataError{Source: source, Message: err.Error()}
}

// watchedReader keeps a failure to read from being taken for faulty data, or for the end of it.
type watchedReader struct {
	ctx    context.Context
	reader io.Reader
	failed *error
}

func (w watchedReader) Read(p []byte) (n int, err error) {
	err = w.ctx.Err()
	if err == nil {
		n, err = w.reader.Read(p)
	}
	if err != nil && err != io.EOF && *w.failed == nil { //nolint:errorlint // A wrapped io.EOF is a broken connection.
		*w.failed = err
	}
	return n, err
}

// moveTo makes a row the current one, without the values that mean none.
func (r *run) moveTo(row *sources.Row) {
	r.row = row
	if nulls := r.nulls; len(nulls) > 0 {
		for i, values := range row.Values {
			row.Values[i] = slices.DeleteFunc(values, func(v sources.Value) bool { return slices.Contains(nulls, v.Text) })
		}
	}
}

func (r *run) visit(s *scan, row *sources.Row) error {
	r.nulls = s.source.nulls
	r.moveTo(row)
	for _, join := range s.parents {
		r.index(join)
	}
	for _, triples := range s.maps {
		if err := r.apply(triples); err != nil {
			return err
		}
	}
	if r.fatal != nil {
		return r.fatal
	}
	return nil
}

// subjectsOf appends a triples map's subjects for the current row, and takes on its base IRI.
func (r *run) subjectsOf(subjects []rdf.Term, triples *triplesMap) []rdf.Term {
	r.base = cmp.Or(triples.base, r.input.Base)
	return r.terms(subjects, triples.subject)
}

func (r *run) apply(triples *triplesMap) error {
	r.subjects = r.subjectsOf(r.subjects[:0], triples)
	if len(r.subjects) == 0 {
		return nil
	}
	r.graphs = r.allTerms(r.graphs[:0], triples.graphs)
	subjectGraphs := len(r.graphs)
	for _, rule := range triples.rules {
		r.predicates = r.allTerms(r.predicates[:0], rule.predicates)
		r.objects = r.allTerms(r.objects[:0], rule.objects)
		r.groups = r.groups[:0]
		for _, join := range rule.joins {
			r.join(join)
		}
		r.graphs = r.allTerms(r.graphs[:subjectGraphs], rule.graphs)
		if len(r.graphs) == 0 {
			r.graphs = append(r.graphs, rdf.Term{})
		}
		for _, predicate := range r.predicates {
			if r.input.Predicates != nil && !slices.Contains(r.input.Predicates, predicate) {
				continue
			}
			if err := r.emitAll(predicate); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) allTerms(terms []rdf.Term, maps []*termMap) []rdf.Term {
	for _, m := range maps {
		terms = r.terms(terms, m)
	}
	return terms
}

// graphOf returns the zero Term for the name of the default graph.
func graphOf(name rdf.Term) rdf.Term {
	if name.Value() == vocab.RML+"defaultGraph" || name.Value() == vocab.R2RML+"defaultGraph" {
		return rdf.Term{}
	}
	return name
}

func (r *run) emitAll(predicate rdf.Term) error {
	for _, graph := range r.graphs {
		graph = graphOf(graph)
		for _, subject := range r.subjects {
			start := rdf.Quad{Triple: rdf.Triple{Subject: subject, Predicate: predicate}, Graph: graph}
			if err := r.emitEach(start, r.objects); err != nil {
				return err
			}
			for _, group := range r.groups {
				if !r.joined.add(start, group) {
					continue
				}
				if err := r.emitEach(start, group); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *run) emitEach(quad rdf.Quad, objects []rdf.Term) error {
	for _, quad.Object = range objects {
		if err := r.emit(quad); err != nil {
			return err
		}
	}
	return nil
}
