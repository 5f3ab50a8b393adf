package federation

import (
	"bytes"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/vocab"
)

// Overlay is RDF that adds members to the descriptions and overrides their settings.
type Overlay struct {
	// Name is the path of its file or, if there is Text, what messages call it.
	Name string
	// Text, unless nil, is its content in Turtle, TriG or N-Triples.
	Text []byte
}

type statements = []resource.Statement

// apply lays the overlay over a document, and reports whether it could be read.
func (o Overlay) apply(document *resource.Document) (read bool) {
	stored := documentOf(slices.Collect(document.Statements()))
	document.Replace(nil)
	if o.Text != nil {
		read = document.AddReader(o.Name, bytes.NewReader(o.Text), syntax.TriG)
	} else {
		read = document.AddFile(o.Name)
	}
	added := renamed(slices.Collect(document.Statements()), sameMembers(stored, document))
	top := documentOf(added)
	merged := documentOf(append(slices.DeleteFunc(slices.Collect(stored.Statements()), func(s resource.Statement) bool {
		return overrides(top.Node(s.Subject), s, stored)
	}), added...))
	for _, node := range top.Subjects(func(rdf.Triple) bool { return true }) {
		old := stored.Node(node.Term)
		if len(old.Predicates()) == 0 && !top.IsValue(node.Term) && !node.Has(vocab.FDServiceURI, vocab.FDInterface) {
			document.Warnf(node.Position, "nothing that is described is called %s, so its settings have no effect; "+
				"name a member by its service IRI", document.Node(node.Term).Name())
		}
		inherit(merged, old, node, vocab.FDURITemplate)
		inherit(merged, old, node, vocab.FDInterface)
		inherit(merged, first(old, vocab.FDInterface), first(node, vocab.FDInterface), vocab.FDURITemplate)
	}
	document.Replace(slices.Collect(merged.Statements()))
	return read
}

// inherit completes a blank interface or template of an overlay, which has only what is to change. It gets the rest
// as a copy, since the stored one may be shared with another member.
func inherit(merged *resource.Document, oldOwner, owner resource.Node, predicate string) {
	old, part := first(oldOwner, predicate), first(owner, predicate)
	if !part.Term.IsBlank() {
		return
	}
	for _, s := range merged.About(old.Term) {
		if !overrides(part, s, merged) {
			s.Subject = part.Term
			merged.Add(s.Triple, s.Position)
		}
	}
}

func documentOf(all statements) *resource.Document {
	document := &resource.Document{}
	document.Replace(all)
	return document
}

func first(node resource.Node, predicate string) resource.Node {
	if values := node.All(predicate); len(values) > 0 {
		return values[0]
	}
	return resource.Node{}
}

// overrides reports whether a node of an overlay replaces a stored statement. Service IRIs add up, and a header
// replaces only that of the same name.
func overrides(node resource.Node, s resource.Statement, stored *resource.Document) bool {
	switch predicate := s.Predicate.Value(); predicate {
	case vocab.FDServiceURI:
		return false
	case vocab.FQHeader:
		name := first(stored.Node(s.Object), vocab.FQName).Term.Value()
		return slices.ContainsFunc(node.All(predicate), func(header resource.Node) bool {
			return strings.EqualFold(first(header, vocab.FQName).Term.Value(), name)
		})
	default:
		return node.Has(predicate)
	}
}

// sameMembers maps the nodes of an overlay to the stored members that have one of their service IRIs, or whose
// service IRI they are.
func sameMembers(stored, top *resource.Document) map[rdf.Term]rdf.Term {
	byIRI, same := map[string]rdf.Term{}, map[rdf.Term]rdf.Term{}
	for s := range stored.Statements() {
		if s.Predicate.Value() == vocab.FDServiceURI {
			byIRI[s.Object.Value()] = s.Subject
		}
	}
	for s := range top.Statements() {
		if member, found := byIRI[s.Object.Value()]; found && s.Predicate.Value() == vocab.FDServiceURI {
			same[s.Subject] = member
		} else if member, found := byIRI[s.Subject.Value()]; found && len(stored.Node(s.Subject).Predicates()) == 0 && !top.Node(s.Subject).Has(vocab.FDServiceURI) {
			same[s.Subject] = member
		}
	}
	return same
}

func renamed(all statements, names map[rdf.Term]rdf.Term) statements {
	for i, s := range all {
		if name, found := names[s.Subject]; found {
			all[i].Subject = name
		}
	}
	return all
}
