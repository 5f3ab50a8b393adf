package syntax

import (
	"io"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

// parser reads Turtle and its relatives TriG, N-Triples and N-Quads by recursive descent.
type parser struct {
	scanner
	format  Format
	options Options
	emit    func(rdf.Quad) error

	base       string
	prefixes   map[string]string
	blanks     blanks
	keepLabels bool // no label is generated, so none has to make way
	graph      rdf.Term
	depth      int
	withinLine bool
	text       []byte // the decoded text of the token being read
	shared     string // the window, if that never changes and terms may be cut from it
}

func newParser(r io.Reader, format Format, options Options, emit func(rdf.Quad) error) *parser {
	p := &parser{
		scanner: scanner{file: options.File, reader: r},
		format:  format, options: options, emit: emit,
		base: options.Base, prefixes: map[string]string{}, blanks: blanks{prefix: options.BlankPrefix},
	}
	p.keepLabels = p.isLineBased()
	return p
}

func (p *parser) isLineBased() bool { return p.format == NTriples || p.format == NQuads }

func (p *parser) document() error {
	for p.next() != endOfInput {
		switch {
		case p.peek(0) != '<' && p.directive():
		case p.isLineBased():
			p.lineStatement()
		default:
			p.block()
		}
	}
	return p.err
}

// here returns the place of the next token, if anyone wants to know it.
func (p *parser) here() diag.Position {
	if p.options.OnPosition == nil {
		return diag.Position{}
	}
	p.next()
	return p.position(p.at)
}

func (p *parser) state(subject, predicate, object rdf.Term, position diag.Position) {
	if p.err != nil {
		return
	}
	quad := rdf.Quad{Triple: rdf.Triple{Subject: subject, Predicate: predicate, Object: object}, Graph: p.graph}
	if p.options.OnPosition != nil {
		p.options.OnPosition(quad, position)
	}
	if err := p.emit(quad); err != nil {
		p.stop(err)
	}
}

// directive reads a PREFIX, BASE or VERSION, in either spelling, if one comes next.
func (p *parser) directive() bool {
	var word string
	dotted := p.peek(0) == '@'
	if dotted {
		word = string(p.ahead(p.nameEnd(1)))
	} else {
		word = strings.ToUpper(string(p.keyword()))
	}
	var read func(*parser)
	switch word {
	case "@prefix", "PREFIX":
		read = (*parser).prefixDeclaration
	case "@base", "BASE":
		read = func(p *parser) { p.base = p.declaredIRI() }
	case "@version", "VERSION":
		read = (*parser).version
	default:
		if dotted {
			p.expected("@prefix, @base or @version")
		}
		return false
	}
	if p.isLineBased() && word != "VERSION" {
		p.fail(0, "%s has no %s; if this is Turtle, end the file's name in .ttl", p.format, word)
	}
	p.advance(len(word))
	read(p)
	if dotted {
		p.expect(".", "to end the "+word+" line")
	} else if p.next() == '.' {
		p.fail(0, `%s takes no "." at its end; only @%s does`, word, strings.ToLower(word))
	}
	return true
}

func (p *parser) prefixDeclaration() {
	p.next()
	n := p.wordLength()
	if p.peek(n) != ':' {
		p.expected(`a prefix and its colon, such as "ex:"`)
	}
	prefix := string(p.take(n))
	p.advance(1)
	p.prefixes[prefix] = p.declaredIRI()
	if p.options.OnPrefix != nil && p.err == nil {
		p.options.OnPrefix(prefix, p.prefixes[prefix])
	}
}

func (p *parser) declaredIRI() string {
	if p.next() != '<' {
		p.expected("an IRI between < and >")
	}
	return p.iriRef()
}

func (p *parser) version() {
	if c := p.next(); c != '"' && c != '\'' || p.lookingAt(`"""`) || p.lookingAt(`'''`) {
		p.expected(`a version such as "1.2"`)
	}
	p.quoted()
}

// lineStatement reads a statement of N-Triples or N-Quads.
func (p *parser) lineStatement() {
	p.withinLine = true
	subject, predicate := p.term(aPlainSubject), p.term(aPredicate)
	position := p.here()
	object := p.term(aPlainObject)
	p.graph = rdf.Term{}
	if c := p.next(); c == '<' || c == '_' {
		if p.format == NTriples {
			p.fail(0, "N-Triples has three terms to a line; if this is N-Quads, end the file's name in .nq")
		}
		p.graph = p.term(aGraphName)
	}
	p.expect(".", "to end the statement")
	if c := p.next(); c != '\n' && c != '\r' && c != endOfInput {
		p.expected("the end of the line")
	}
	p.withinLine = false
	p.state(subject, predicate, object, position)
}

// block reads a statement or, in TriG, a graph.
func (p *parser) block() {
	switch {
	case p.peek(0) == '{':
		p.wrappedGraph(rdf.Term{})
	case strings.EqualFold(string(p.keyword()), "GRAPH"):
		p.advance(len("GRAPH"))
		p.wrappedGraph(p.term(aGraphName))
	default:
		subject, form := p.termAndForm(aSubject)
		if form&(named|blank) != 0 && p.next() == '{' {
			p.wrappedGraph(subject)
			return
		}
		p.triples(subject, form)
		p.expect(".", `to end the statement, or ";" or "," to go on with it`)
	}
}

func (p *parser) wrappedGraph(name rdf.Term) {
	if p.format != TriG {
		p.fail(0, "Turtle has no graphs; if this is TriG, end the file's name in .trig")
	}
	p.expect("{", "to open the graph")
	p.graph = name
	for more := true; more && p.next() != '}'; more = p.accept(".") {
		p.triples(p.termAndForm(aSubject))
	}
	p.expect("}", `to close the graph, or "." to end the statement`)
	p.graph = rdf.Term{}
}

// triples reads what is said of a subject. A subject that makes statements by itself may stand alone.
func (p *parser) triples(subject rdf.Term, form forms) {
	if form&(propertyList|reifiedTriple) == 0 || !p.atEndOfList() {
		p.predicateObjectList(subject)
	}
}

func (p *parser) atEndOfList() bool {
	c := p.next()
	return c == '.' || c == ']' || c == '}' || c == '|' || c == endOfInput
}

func (p *parser) predicateObjectList(subject rdf.Term) {
	for {
		predicate := p.term(aPredicate)
		for more := true; more; more = p.accept(",") {
			position := p.here()
			object := p.term(anObject)
			p.state(subject, predicate, object, position)
			p.annotations(rdf.Triple{Subject: subject, Predicate: predicate, Object: object})
		}
		separated := false
		for p.accept(";") {
			separated = true
		}
		if !separated || p.atEndOfList() {
			return
		}
	}
}

// annotations reads the reifiers and {| |} blocks that follow a statement.
func (p *parser) annotations(triple rdf.Triple) {
	var reifier rdf.Term
	for p.next() == '~' || p.lookingAt("{|") {
		position := p.here()
		if p.accept("~") {
			reifier = p.reify(p.reifier(), triple, position)
			continue
		}
		if reifier.IsZero() {
			reifier = p.reify(p.blanks.fresh(), triple, position)
		}
		p.open("{|")
		p.predicateObjectList(reifier)
		p.close("|}", "to close the annotation")
		reifier = rdf.Term{}
	}
}

// reifier reads the name that may follow "~".
func (p *parser) reifier() rdf.Term {
	if c := p.next(); c == '<' || c == '_' || c == '[' || c == ':' || p.wordLength() > 0 {
		return p.term(aReifier)
	}
	return p.blanks.fresh()
}

func (p *parser) reify(reifier rdf.Term, triple rdf.Triple, position diag.Position) rdf.Term {
	p.state(reifier, rdf.IRI(rdf.RDFReifies), rdf.TripleTerm(triple), position)
	return reifier
}

const tooDeep = "the nesting is deeper than the limit of %d levels"

// open moves over a bracket that comes next.
func (p *parser) open(bracket string) {
	if p.depth++; p.depth > diag.MaxNesting {
		p.fail(0, tooDeep, diag.MaxNesting)
	}
	p.advance(len(bracket))
}

func (p *parser) close(bracket, purpose string) {
	p.depth--
	p.expect(bracket, purpose)
}
