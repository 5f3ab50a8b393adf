package sparql

import (
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// block reads the triples of one basic graph pattern, or of a template, into a group.
type block struct {
	*parser
	group *group
	// template keeps blank nodes as they are. It and noPaths belong to CONSTRUCT.
	template, noPaths bool
}

// verb is a predicate or else a path.
type verb struct {
	predicate rdf.Term
	path      algebra.Path
}

func (p *parser) startsTriples() bool {
	switch p.symbol() {
	case "[", "(", "<<", "<<(":
		return true
	}
	return p.isVariable() || p.isIRI() || p.isLiteral() || p.token.kind == tokenBlank
}

func (b *block) emit(subject, predicate, object rdf.Term) {
	b.group.addTriples(rdf.Triple{Subject: subject, Predicate: predicate, Object: object})
}

// triples reads a subject and all that is said of it.
func (b *block) triples() {
	subject, standsAlone := b.node("a subject")
	if !standsAlone || b.startsVerb() {
		b.properties(subject)
	}
}

func (b *block) startsVerb() bool {
	return b.isVariable() || b.isIRI() || b.is("a") || b.is("^") || b.is("!") || b.is("(")
}

func (b *block) properties(subject rdf.Term) {
	for more := true; more; {
		v := b.verb()
		b.object(subject, v)
		for b.accept(",") {
			b.object(subject, v)
		}
		more = false
		for b.accept(";") {
			more = b.startsVerb()
		}
	}
}

func (b *block) verb() verb {
	if b.isVariable() || b.noPaths {
		return verb{predicate: b.plainVerb()}
	}
	path := b.path()
	if link, ok := path.(*algebra.Link); ok {
		return verb{predicate: link.Predicate}
	}
	return verb{path: path}
}

func (b *block) plainVerb() rdf.Term {
	if b.isVariable() {
		return b.term("a predicate")
	}
	return b.predicate()
}

func (b *block) object(subject rdf.Term, v verb) {
	object, _ := b.node("an object")
	if v.path == nil {
		b.emit(subject, v.predicate, object)
		b.annotations(rdf.Triple{Subject: subject, Predicate: v.predicate, Object: object})
		return
	}
	b.group.join(&algebra.PathPattern{Subject: subject, Path: v.path, Object: object})
	if b.is("~") || b.is("{|") {
		b.fail("a property path cannot have a reifier or an annotation")
	}
}

func (b *block) annotations(t rdf.Triple) {
	for b.is("~") || b.is("{|") {
		reifier := b.reify(t)
		if b.is("{|") {
			b.open("{|")
			b.properties(reifier)
			b.close("|}")
		}
	}
}

// reify reads a triple's reifier, which may be left out, and says what it reifies.
func (b *block) reify(t rdf.Triple) rdf.Term {
	var reifier rdf.Term
	if b.accept("~") && (b.isVariable() || b.isIRI() || b.token.kind == tokenBlank || b.is("[")) {
		reifier = b.term("a reifier")
	} else {
		reifier = b.anonymous()
	}
	b.emit(reifier, rdf.IRI(rdf.RDFReifies), rdf.TripleTerm(t))
	return reifier
}

// node reads a subject or an object, and reports whether it brought triples of its own.
func (b *block) node(role string) (node rdf.Term, hasTriples bool) {
	switch b.symbol() {
	case "[":
		b.open("[")
		node, hasTriples = b.anonymous(), !b.is("]")
		if hasTriples {
			b.properties(node)
		}
		b.close("]")
		return node, hasTriples
	case "(":
		node = b.collection()
		return node, !node.IsIRI()
	case "<<":
		return b.reifiedTriple(), true
	}
	return b.term(role), false
}

func (b *block) collection() rdf.Term {
	b.open("(")
	cell := func() rdf.Term {
		if b.startsTriples() {
			return b.anonymous()
		}
		return rdf.IRI(rdf.RDFNil)
	}
	head := cell()
	for current := head; !current.IsIRI(); {
		item, _ := b.node("an item")
		b.emit(current, rdf.IRI(rdf.RDFFirst), item)
		rest := cell()
		b.emit(current, rdf.IRI(rdf.RDFRest), rest)
		current = rest
	}
	b.close(")")
	return head
}

func (b *block) reifiedTriple() rdf.Term {
	part := func(role string) rdf.Term {
		if b.is("<<") {
			return b.reifiedTriple()
		}
		return b.term(role)
	}
	b.open("<<")
	reifier := b.reify(rdf.Triple{Subject: part("a subject"), Predicate: b.plainVerb(), Object: part("an object")})
	b.close(">>")
	return reifier
}

// term reads a term that brings no triples.
func (b *block) term(role string) rdf.Term {
	switch {
	case b.isVariable():
		b.group.scope.add(b.token.text)
		return rdf.Variable(b.variable())
	case b.token.kind == tokenBlank:
		return b.labelled()
	case b.accept("["):
		b.expect("]")
		return b.anonymous()
	case b.is("<<("):
		b.open("<<(")
		t := rdf.Triple{Subject: b.term("a subject"), Predicate: b.plainVerb(), Object: b.term("an object")}
		b.close(")>>")
		return rdf.TripleTerm(t)
	}
	return b.constant(role)
}

func (b *block) anonymous() rdf.Term {
	name := b.names.anonymous()
	if b.template {
		return blankFor(name)
	}
	b.group.scope.hasBlanks = true
	return rdf.Variable(name)
}

// blankFor returns the blank node that a made-up variable stands for.
func blankFor(name string) rdf.Term { return rdf.Blank(name[1:]) }

func (b *block) labelled() rdf.Term {
	if b.template {
		return rdf.Blank(b.advance().text)
	}
	variable, ok := b.names.forLabel(b.token.text, b)
	if !ok {
		b.fail("_:%s is already used in another basic graph pattern; use a variable to join the two", b.token.text)
	}
	b.advance()
	b.group.scope.hasBlanks = true
	return variable
}

// bracedTriples reads the braces of CONSTRUCT.
func (b *block) bracedTriples() []rdf.Triple {
	b.open("{")
	for b.startsTriples() {
		if b.triples(); !b.accept(".") {
			break
		}
	}
	b.close("}")
	return b.group.triples
}
