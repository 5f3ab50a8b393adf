package resource

import (
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

// Node is a term of a document, as reached by one way. The zero Node is a missing value.
type Node struct {
	Term rdf.Term
	// Position is the place of the statement that led to the node.
	Position diag.Position

	document *Document
	// predicate led to the node, and owner is what it belongs to. Both are for messages.
	predicate, owner string
}

// Exists reports whether the node is there.
func (n Node) Exists() bool { return !n.Term.IsZero() }

// Document returns the document that the node is in, or nil for the zero Node.
func (n Node) Document() *Document { return n.document }

// Within returns the node with an owner, such as "member ex:cities", which starts every message about it and about
// the nodes reached from it.
func (n Node) Within(owner string) Node {
	n.owner = owner
	return n
}

// Name writes the node's term for a message.
func (n Node) Name() string {
	switch {
	case n.Term.IsIRI():
		return n.Short(n.Term.Value())
	case n.Term.IsBlank():
		return "a blank node"
	case n.Term.IsLiteral():
		return fmt.Sprintf("%q", n.Term.Value())
	}
	return n.Term.String()
}

// Short writes an IRI for a message, with the document's prefixes.
func (n Node) Short(iri string) string {
	if n.document == nil {
		return rdf.IRI(iri).String()
	}
	return n.document.Short(iri)
}

// Problemf records a fault at the node. The message should name the cause and the remedy.
func (n Node) Problemf(format string, args ...any) {
	if fault := n.newFault(format, args...); fault != nil {
		n.document.problems = append(n.document.problems, fault)
	}
}

// Warnf records a warning at the node.
func (n Node) Warnf(format string, args ...any) {
	if fault := n.newFault(format, args...); fault != nil {
		n.document.warnings = append(n.document.warnings, fault)
	}
}

// newFault returns nil for the zero Node, and for a fault that is known already.
func (n Node) newFault(format string, args ...any) *diag.Error {
	if n.document == nil {
		return nil
	}
	message := fmt.Sprintf(format, args...)
	key := report{n.Term, n.Position, message}
	if n.document.reported[key] {
		return nil
	}
	if n.document.reported == nil {
		n.document.reported = map[report]bool{}
	}
	n.document.reported[key] = true
	if n.owner != "" {
		message = n.owner + ": " + message
	}
	return &diag.Error{Position: n.Position, Message: hideUserinfo(message)}
}

// ask visits the node's statements with the predicates, and marks them as asked for.
func (n Node) ask(predicates []string, visit func(*Statement)) {
	if n.document == nil {
		return
	}
	for _, index := range n.document.bySubject[n.Term] {
		if s := &n.document.statements[index]; slices.Contains(predicates, s.Predicate.Value()) {
			n.document.asked[index] = true
			visit(s)
		}
	}
}

// All returns the values of the predicates, in the order of reading. Several predicates are spellings of one.
func (n Node) All(predicates ...string) (values []Node) {
	n.ask(predicates, func(s *Statement) {
		values = append(values, Node{s.Object, s.Position, n.document, s.Predicate.Value(), n.owner})
	})
	return values
}

// Has reports whether the node has a value for any of the predicates.
func (n Node) Has(predicates ...string) (found bool) {
	n.ask(predicates, func(*Statement) { found = true })
	return found
}

// Predicates returns the predicates that the node has, each once.
func (n Node) Predicates() (predicates []string) {
	if n.document == nil {
		return nil
	}
	for _, index := range n.document.bySubject[n.Term] {
		if predicate := n.document.statements[index].Predicate.Value(); !slices.Contains(predicates, predicate) {
			predicates = append(predicates, predicate)
		}
	}
	return predicates
}

// Optional returns the only value of the predicates, or the zero Node. A second value is a problem.
func (n Node) Optional(predicates ...string) Node {
	values := n.All(predicates...)
	if len(values) == 0 {
		return Node{}
	}
	for _, extra := range values[1:] {
		if extra.Term != values[0].Term {
			extra.Problemf("%s has another value at %s; keep only one", extra.role(), values[0].Position)
		}
	}
	return values[0]
}

// One is like Optional, but a missing value is a problem too.
func (n Node) One(predicates ...string) Node {
	value := n.Optional(predicates...)
	switch {
	case value.Exists():
	case n.predicate == "":
		n.Problemf("%s is missing; add it", n.Short(predicates[0]))
	case n.Term.IsLiteral():
		n.Problemf("%s must be a resource such as [ … ], not a literal", n.role())
	case len(n.Predicates()) == 0 && n.Term.IsIRI():
		n.Problemf("%s is %s, which is not described; check its spelling, or add its description", n.role(), n.Name())
	default:
		n.Problemf("%s has no %s; add it", n.role(), n.Short(predicates[0]))
	}
	return value
}

// Types returns the IRIs of the node's classes.
func (n Node) Types() (classes []string) {
	for _, class := range n.All(rdf.RDFType) {
		if class.Term.IsIRI() {
			classes = append(classes, class.Term.Value())
		}
	}
	return classes
}

// Is reports whether the node has the class as an rdf:type.
func (n Node) Is(class string) (found bool) {
	n.ask([]string{rdf.RDFType}, func(s *Statement) { found = found || s.Object == rdf.IRI(class) })
	return found
}

// List returns the elements of an RDF list.
func (n Node) List() (elements []Node) {
	seen := map[rdf.Term]bool{}
	for cell := n; n.Exists() && cell.Term != rdf.IRI(rdf.RDFNil); {
		first, rest := cell.All(rdf.RDFFirst), cell.All(rdf.RDFRest)
		if len(first) != 1 || len(rest) != 1 || seen[cell.Term] {
			n.Problemf("%s must be a list; write its elements in parentheses, as ( … )", n.role())
			return nil
		}
		seen[cell.Term] = true
		first[0].predicate = n.predicate
		elements = append(elements, first[0])
		cell = rest[0]
	}
	return elements
}

// role names the node by the predicate that led to it.
func (n Node) role() string {
	if n.predicate == "" {
		return n.Name()
	}
	return n.Short(n.predicate)
}
