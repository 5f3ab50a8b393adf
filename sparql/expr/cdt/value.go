package cdt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// The namespace of the datatypes and their functions, and the datatypes.
const (
	Namespace = "http://w3id.org/awslabs/neptune/SPARQL-CDTs/"
	List      = Namespace + "List"
	Map       = Namespace + "Map"
)

// MaxDepth bounds the nesting inside a literal.
const MaxDepth = 100

// The reasons why a term has no composite value.
var (
	ErrIllFormed = errors.New("not a well-formed list or map")
	ErrTooDeep   = fmt.Errorf("a list or map is nested more than %d deep", MaxDepth)
)

// Entry is one entry of a map. The zero Value is null.
type Entry struct{ Key, Value rdf.Term }

// Is reports whether t has a composite datatype, well-formed or not.
func Is(t rdf.Term) bool { return t.Datatype() == List || t.Datatype() == Map }

// IsKey reports whether t may be a key of a map.
func IsKey(t rdf.Term) bool { return t.IsIRI() || t.IsLiteral() }

// CompareKeys is the order of a map's keys: IRIs, then literals by datatype, lexical form and language.
func CompareKeys(a, b rdf.Term) int {
	return cmp.Or(strings.Compare(a.Datatype(), b.Datatype()), strings.Compare(a.Value(), b.Value()),
		strings.Compare(a.Language(), b.Language()), strings.Compare(a.Direction(), b.Direction()))
}

func byKey(a, b Entry) int { return CompareKeys(a.Key, b.Key) }

// NewList returns the literal of a list. A zero element is null.
func NewList(elements []rdf.Term) (rdf.Term, error) {
	w := writer{text: []byte{'['}}
	for i, element := range elements {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		w.element(element)
	}
	return w.finish(']', List)
}

// NewMap returns the literal of a map, in key order. It leaves out entries whose key cannot be one, and of several
// with the same key it keeps the last.
func NewMap(entries []Entry) (rdf.Term, error) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !IsKey(e.Key) })
	slices.Reverse(entries)
	slices.SortStableFunc(entries, byKey)
	w := writer{text: []byte{'{'}}
	for i, entry := range slices.CompactFunc(entries, func(a, b Entry) bool { return a.Key == b.Key }) {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		w.term(entry.Key)
		w.text = append(w.text, ':')
		w.element(entry.Value)
	}
	return w.finish('}', Map)
}

type writer struct {
	text []byte
	err  error
}

func (w *writer) finish(closer byte, datatype string) (rdf.Term, error) {
	if w.err != nil {
		return rdf.Term{}, w.err
	}
	return rdf.Literal(string(append(w.text, closer)), datatype), nil
}

func (w *writer) element(t rdf.Term) {
	switch {
	case t.IsZero():
		w.text = append(w.text, "null"...)
	case Is(t) && w.readsBack(t.Value(), t):
		w.text = append(w.text, t.Value()...)
	default:
		w.term(t)
	}
}

func (w *writer) term(t rdf.Term) {
	switch t.Datatype() {
	case rdf.XSDInteger, rdf.XSDDecimal, rdf.XSDDouble, rdf.XSDBoolean:
		if w.readsBack(t.Value(), t) {
			w.text = append(w.text, t.Value()...)
			return
		}
	}
	start := len(w.text)
	w.text = t.Append(w.text)
	// A member may send any text as a language tag, and nothing escapes that.
	if (t.Language() != "" || t.IsTriple()) && !w.readsBack(string(w.text[start:]), t) {
		w.err = cmp.Or(w.err, ErrIllFormed)
	}
}

// readsBack reports whether text, as an element, stands for t.
func (w *writer) readsBack(text string, t rdf.Term) bool {
	p := parser{text: text, depth: 1}
	element := p.element()
	if errors.Is(p.err, ErrTooDeep) {
		w.err = p.err
	}
	return p.err == nil && p.at == len(text) && element == t
}

// Relabel replaces the blank node labels in a composite literal and keeps the rest of its text. The function gets
// each label as it is written, like the labels of the document around the literal. Other terms are returned as they are.
func Relabel(t rdf.Term, relabel func(label string) string) rdf.Term { return relabelAt(t, relabel, 0) }

func relabelAt(t rdf.Term, relabel func(string) string, depth int) rdf.Term {
	// An escape may hide a label inside a quoted list.
	if !Is(t) || !strings.Contains(t.Value(), "_:") && !strings.Contains(t.Value(), `\`) {
		return t
	}
	p := parser{text: t.Value(), depth: depth, relabel: relabel}
	if p.whole(t.Datatype()); p.err != nil {
		return t
	}
	return rdf.Literal(string(p.rewritten)+p.text[p.copied:], t.Datatype())
}
