package resource

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

// Document is the merge of some RDF files, with the faults found in them. The zero Document is empty and ready to use.
type Document struct {
	files      []string
	prefixes   map[string]string
	statements []Statement
	// asked says for each statement whether a reader has asked for it.
	asked     []bool
	bySubject map[rdf.Term][]int
	// known has the statements that come after the first few of their subject.
	known map[rdf.Triple]bool
	// firstUse is the statement in which a term first appears as an object. It covers the first indexed ones.
	firstUse map[rdf.Term]int
	indexed  int

	problems, warnings []*diag.Error
	reported           map[report]bool
}

// Statement is a triple and the place where it was first written.
type Statement struct {
	rdf.Triple
	Position diag.Position
}

// report identifies a fault, whichever way it was reached: members may share an interface or a wrapper.
type report struct {
	term     rdf.Term
	position diag.Position
	message  string
}

// Add adds one triple. Adding it again changes nothing.
func (d *Document) Add(triple rdf.Triple, position diag.Position) {
	if d.known == nil {
		d.known, d.bySubject, d.firstUse = map[rdf.Triple]bool{}, map[rdf.Term][]int{}, map[rdf.Term]int{}
	}
	// Most subjects have a few statements, which are compared sooner than they are hashed.
	const few = 16
	about := d.bySubject[triple.Subject]
	if slices.ContainsFunc(about[:min(len(about), few)], func(i int) bool { return d.statements[i].Triple == triple }) {
		return
	}
	if len(about) >= few {
		if d.known[triple] {
			return
		}
		d.known[triple] = true
	}
	d.bySubject[triple.Subject] = append(about, len(d.statements))
	if len(d.statements) == cap(d.statements) {
		d.statements = slices.Grow(d.statements, len(d.statements)) // append alone would copy them five times over
	}
	d.statements, d.asked = append(d.statements, Statement{triple, position}), append(d.asked, false)
}

// useOf returns where a term first appears as an object. Few readers ask, so the index is made on demand.
func (d *Document) useOf(term rdf.Term) (position diag.Position, used bool) {
	for ; d.indexed < len(d.statements); d.indexed++ {
		object := d.statements[d.indexed].Object
		if _, seen := d.firstUse[object]; !seen {
			d.firstUse[object] = d.indexed
		}
	}
	if first, used := d.firstUse[term]; used {
		return d.statements[first].Position, true
	}
	return position, false
}

// Replace puts other statements in the place of all. The files, prefixes and faults stay.
func (d *Document) Replace(statements []Statement) {
	d.statements, d.asked, d.known, d.bySubject, d.firstUse, d.indexed = nil, nil, nil, nil, nil, 0
	for _, s := range statements {
		d.Add(s.Triple, s.Position)
	}
}

// About returns the statements that have a term as their subject.
func (d *Document) About(term rdf.Term) (about []Statement) {
	for _, index := range d.bySubject[term] {
		about = append(about, d.statements[index])
	}
	return about
}

// IsValue reports whether a term is the object of a statement.
func (d *Document) IsValue(term rdf.Term) bool {
	_, used := d.useOf(term)
	return used
}

// Statements yields every statement, in the order of reading.
func (d *Document) Statements() iter.Seq[Statement] { return slices.Values(d.statements) }

// Unread returns the statements that no method of a [Node] has asked for by their predicate.
func (d *Document) Unread() (unread []Statement) {
	for i, s := range d.statements {
		if !d.asked[i] {
			unread = append(unread, s)
		}
	}
	return unread
}

// WasRead reports whether a method of a [Node] has given any statement about a term.
func (d *Document) WasRead(term rdf.Term) bool {
	return slices.ContainsFunc(d.bySubject[term], func(i int) bool { return d.asked[i] })
}

// Prefixes returns the declared prefixes, without colons, and their namespaces. The first declaration wins.
func (d *Document) Prefixes() map[string]string { return maps.Clone(d.prefixes) }

// Node returns the node of a term, placed at the first statement about it.
func (d *Document) Node(term rdf.Term) Node {
	if about := d.bySubject[term]; len(about) > 0 {
		return Node{document: d, Term: term, Position: d.statements[about[0]].Position}
	}
	position, _ := d.useOf(term)
	return Node{document: d, Term: term, Position: position}
}

// Subjects returns the subjects of the statements that pass a test, each once, in the order of reading.
func (d *Document) Subjects(test func(rdf.Triple) bool) (nodes []Node) {
	seen := map[rdf.Term]bool{}
	for _, s := range d.statements {
		if test(s.Triple) && !seen[s.Subject] {
			seen[s.Subject] = true
			nodes = append(nodes, d.Node(s.Subject))
		}
	}
	return nodes
}

// OfType returns the nodes that have any of the classes as an rdf:type.
func (d *Document) OfType(classes ...string) []Node {
	return d.Subjects(func(t rdf.Triple) bool {
		return t.Predicate.Value() == rdf.RDFType && t.Object.IsIRI() && slices.Contains(classes, t.Object.Value())
	})
}

// With returns the nodes that have any of the predicates.
func (d *Document) With(predicates ...string) []Node {
	return d.Subjects(func(t rdf.Triple) bool { return slices.Contains(predicates, t.Predicate.Value()) })
}

// Short writes an IRI for a message: with a declared prefix if one fits, else in angle brackets.
func (d *Document) Short(iri string) string {
	short := ""
	for prefix, namespace := range d.prefixes {
		local, ok := strings.CutPrefix(iri, namespace)
		if !ok || strings.ContainsAny(local, "/#?") {
			continue
		}
		name := prefix + ":" + local
		if short == "" || cmp.Or(cmp.Compare(len(name), len(short)), cmp.Compare(name, short)) < 0 {
			short = name
		}
	}
	return cmp.Or(short, rdf.IRI(iri).String())
}

// Problemf records a fault at a position. [Node.Problemf] is the usual way.
func (d *Document) Problemf(position diag.Position, format string, args ...any) {
	Node{document: d, Position: position}.Problemf(format, args...)
}

// Warnf records a warning at a position. [Node.Warnf] is the usual way.
func (d *Document) Warnf(position diag.Position, format string, args ...any) {
	Node{document: d, Position: position}.Warnf(format, args...)
}

// Problems returns the faults so far, in the order of the files and their lines.
func (d *Document) Problems() []*diag.Error { return d.inFileOrder(d.problems) }

// Warnings returns the warnings so far, in the order of the files and their lines.
func (d *Document) Warnings() []*diag.Error { return d.inFileOrder(d.warnings) }

// Err returns all Problems joined, or nil if there are none.
func (d *Document) Err() error {
	var all []error
	for _, problem := range d.Problems() {
		all = append(all, problem)
	}
	return errors.Join(all...)
}

func (d *Document) inFileOrder(faults []*diag.Error) []*diag.Error {
	return slices.SortedStableFunc(slices.Values(faults), func(a, b *diag.Error) int {
		return cmp.Or(
			cmp.Compare(slices.Index(d.files, a.File), slices.Index(d.files, b.File)),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column))
	})
}
