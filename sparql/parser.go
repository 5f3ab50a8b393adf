package sparql

import (
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// maxChain bounds the operators that are flat in the text but nest in the algebra, as in 1+1+1 or a run of OPTIONALs.
// Without it a large enough query would overflow the stack of whatever walks the tree.
const maxChain = 100_000

// Options is what a query's text does not say itself.
type Options struct {
	// OnLanguageTag, if set, is told how the text spells each language tag. Terms hold their tags in lower case.
	OnLanguageTag func(spelling string)
	// OnIRI, if set, is told of each IRI and prefixed name after the prologue.
	OnIRI func(Mention)
	// OnParameter, if set, is given the values of each block of the form VALUES $name { … }, and returns those to use.
	OnParameter func(name string, values []rdf.Term) []rdf.Term
	// File names the query in errors.
	File string
	// Base resolves relative IRIs until the query declares its own. With none, they stay relative.
	Base string
	// Prefixes holds default namespaces by prefix, which the query may override.
	Prefixes map[string]string
	// Tables are read as if they were VALUES blocks at the start of the query's WHERE clause.
	Tables []*algebra.Values
}

// Parse translates a query to the algebra. Any error is a *diag.Error.
func Parse(text string, options Options) (*algebra.Query, error) {
	if len(text) > int(limits.Query) {
		return nil, diag.At(diag.Position{File: options.File}, "%v; give long tables of values apart from it, as --values does",
			limits.Query.Refuse("the query"))
	}
	if options.Base != "" && !lexical.IsValidIRI(options.Base) {
		return nil, diag.Errorf("the base %q is not an absolute IRI, such as http://example.org/", options.Base)
	}
	p := newParser(text, options)
	query := p.query()
	if err := p.finish("the end of the query"); err != nil {
		return nil, err
	}
	return query, nil
}

// ParseTerm reads one IRI, literal or triple term, written as in a query. Any error is a *diag.Error.
func ParseTerm(text string, prefixes map[string]string) (rdf.Term, error) {
	p := newParser(text, Options{Prefixes: prefixes})
	term := p.constant(`an <IRI>, a prefixed name, a "string" in quotes, a number, true or false`)
	if err := p.finish("the end of the term"); err != nil {
		return rdf.Term{}, err
	}
	return term, nil
}

// ParseExpr reads one expression without aggregates. Any error is a *diag.Error.
func ParseExpr(text string, prefixes map[string]string) (algebra.Expr, error) {
	p := newParser(text, Options{Prefixes: prefixes})
	e := p.expression()
	if err := p.finish("the end of the expression"); err != nil {
		return nil, err
	}
	return e, nil
}

// ParsePrefixes reads a file of PREFIX or @prefix lines and returns namespaces by prefix. Any error is a *diag.Error.
func ParsePrefixes(text, file string) (map[string]string, error) {
	p := newParser(text, Options{File: file})
	for p.is("PREFIX") || p.isTurtlePrefix() {
		p.advance()
		p.prefixDeclaration()
		p.accept(".")
	}
	if err := p.finish("a line such as PREFIX ex: <http://example.org/>"); err != nil {
		return nil, err
	}
	return p.prefixes, nil
}

// parser descends the grammar with one token of lookahead, and builds the algebra as it goes.
type parser struct {
	lexer       lexer
	token       token
	previousEnd int
	err         *diag.Error

	file, base string
	prefixes   map[string]string
	names      names
	tables     []*algebra.Values
	onTag      func(spelling string)
	onIRI      func(Mention)
	// service names the innermost SERVICE clause around the token.
	service     rdf.Term
	onParameter func(name string, values []rdf.Term) []rdf.Term

	depth, chained, existsDepth, existsCount int
	// aggregates is nil where none is allowed.
	aggregates pendingAggregates
}

func newParser(text string, options Options) *parser {
	text = strings.TrimPrefix(text, "\uFEFF")
	p := &parser{lexer: lexer{text: text}, file: options.File, base: options.Base, prefixes: map[string]string{}}
	p.names.text, p.tables, p.onTag = text, options.Tables, options.OnLanguageTag
	p.onIRI, p.onParameter = options.OnIRI, options.OnParameter
	for _, table := range p.tables {
		p.names.text += " ?" + strings.Join(table.Vars, " ?")
	}
	maps.Copy(p.prefixes, options.Prefixes)
	if !utf8.ValidString(text) {
		p.failAt(firstInvalidByte(text), "this is not UTF-8; save the text as UTF-8")
	}
	p.advance()
	return p
}

func (p *parser) finish(end string) error {
	if p.token.kind != tokenEnd {
		p.expected(end)
	}
	if p.err != nil {
		return p.err
	}
	return nil
}

// advance moves on and returns the token that it leaves.
func (p *parser) advance() token {
	left := p.token
	p.previousEnd = left.end
	if p.token = p.lexer.next(); p.token.kind == tokenFault {
		p.fail("%s", p.token.text)
	}
	return left
}

// symbol returns the current keyword or sign, and "" for any other token.
func (p *parser) symbol() string {
	if p.token.kind == tokenWord || p.token.kind == tokenSign {
		return p.token.text
	}
	return ""
}

func (p *parser) is(symbol string) bool { return p.symbol() == symbol }

func (p *parser) accept(symbol string) bool {
	if !p.is(symbol) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(`"` + symbol + `"`)
	}
}

// until reports whether a list goes on, and takes its closing sign if it does not.
func (p *parser) until(closing string) bool {
	if p.token.kind == tokenEnd {
		p.expect(closing)
		return false
	}
	return !p.accept(closing)
}

// open takes a sign that starts a level of nesting. Every recursion of the grammar passes through it.
func (p *parser) open(sign string) {
	if p.depth++; p.depth > diag.MaxNesting {
		p.fail("nesting is deeper than the limit of %d levels", diag.MaxNesting)
	}
	p.expect(sign)
}

func (p *parser) close(sign string) {
	p.depth--
	p.expect(sign)
}

func (p *parser) chain() {
	if p.chained++; p.chained > maxChain {
		p.fail("the query is past the limit of %d arithmetic operators, assignments, OPTIONALs and MINUSes", maxChain)
	}
}

func (p *parser) prologue() {
	for {
		switch {
		case p.accept("PREFIX"):
			p.prefixDeclaration()
		case p.accept("BASE"):
			start := p.token.start
			if p.base = p.fullIRI(); !lexical.IsAbsoluteIRI(p.base) {
				p.failAt(start, "BASE needs an absolute IRI, such as <http://example.org/>")
			}
		case p.accept("VERSION"):
			if rest := p.lexer.text[p.token.start:]; strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''") {
				p.fail(`VERSION takes a short string, such as "1.2"`)
			}
			p.quoted()
		case p.isTurtlePrefix():
			p.fail("@prefix is Turtle; a query says PREFIX ex: <http://example.org/>, with no dot after it")
		default:
			return
		}
	}
}

func (p *parser) isTurtlePrefix() bool {
	return p.token.kind == tokenLanguage && strings.EqualFold(p.token.text, "prefix")
}

func (p *parser) prefixDeclaration() {
	if p.token.kind != tokenName || p.token.text != "" {
		p.expected("a prefix and its colon, such as ex:")
	}
	prefix := p.advance().detail
	p.prefixes[prefix] = p.fullIRI()
}
