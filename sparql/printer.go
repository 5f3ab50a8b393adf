package sparql

import (
	"maps"
	"reflect"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Print returns a query's text. It declares the prefixes that it uses; with none in q, IRIs are written in full.
//
// Any tree can be printed, and one that came from Parse parses back to itself. A term that is not [Printable], or is
// out of place as a literal is for a predicate, becomes an IRI that no data holds. A Project with no variables, which
// SPARQL cannot say, may select one that is never bound.
func Print(q *algebra.Query) string {
	p := newPrinter(q.Prefixes, false)
	text := p.document(q)
	if len(p.unselected) == 0 {
		return text
	}
	// The variables under an empty projection may have been blank nodes, which "*" hides exactly. They can be so again
	// if each stays in one basic graph pattern, and the parser is the judge of that.
	blanks := p.unselected
	p = newPrinter(q.Prefixes, false)
	p.blanks = blanks
	exact := p.document(q)
	if again, err := Parse(exact, Options{}); err == nil {
		if again.Prefixes = q.Prefixes; reflect.DeepEqual(again, q) {
			return exact
		}
	}
	return text
}

// PrintExpr returns an expression on one line.
func PrintExpr(e algebra.Expr, prefixes map[string]string) string {
	p := newPrinter(prefixes, true)
	p.expr(e, anyLevel)
	return string(p.out)
}

// PrintPattern returns a pattern on one line, as it would stand between braces.
func PrintPattern(op algebra.Op, prefixes map[string]string) string {
	p := newPrinter(prefixes, true)
	if p.contents(op); len(p.out) == 0 {
		return "{ }"
	}
	return string(p.out)
}

type printer struct {
	out     []byte
	compact bool
	indent  int

	prefixes map[string]string
	used     map[string]bool
	base     string
	// inlined holds the aggregates that are written in place of their variables.
	inlined map[string]algebra.Aggregate
	// unselected collects the variables that an empty projection hides. Those in blanks are written as blank nodes.
	unselected, blanks map[string]bool
}

func newPrinter(prefixes map[string]string, compact bool) *printer {
	return &printer{prefixes: prefixes, compact: compact, used: map[string]bool{}, unselected: map[string]bool{}}
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

// line starts a new line with the given texts.
func (p *printer) line(texts ...string) {
	const spaces = "                                        " // deeper levels are not indented further
	switch {
	case len(p.out) == 0:
	case p.compact:
		p.write(" ")
	default:
		p.write("\n", spaces[:min(2*p.indent, len(spaces))])
	}
	p.write(texts...)
}

// list writes items with a separator between them.
func list[T any](p *printer, items []T, separator string, write func(T)) {
	for i, item := range items {
		if i > 0 {
			p.write(separator)
		}
		write(item)
	}
}

// braced writes the lines of body between braces.
func (p *printer) braced(body func()) {
	p.write("{")
	empty := len(p.out)
	p.indent++
	body()
	p.indent--
	if len(p.out) == empty {
		p.write(" }")
	} else {
		p.line("}")
	}
}

func (p *printer) document(q *algebra.Query) string {
	p.query(q)
	var prologue []byte
	if p.base != "" {
		prologue = append(prologue, "BASE <"+p.base+">\n"...)
	}
	for _, prefix := range slices.Sorted(maps.Keys(p.used)) {
		prologue = append(prologue, "PREFIX "+prefix+": <"+p.prefixes[prefix]+">\n"...)
	}
	return string(prologue) + string(p.out) + "\n"
}

func (p *printer) query(q *algebra.Query) {
	if q.Form == algebra.Select {
		p.selection(q.Pattern, q.Dataset)
		return
	}
	pattern := q.Pattern
	var read []rdf.Term
	switch q.Form {
	case algebra.Construct:
		p.write("CONSTRUCT ")
		p.braced(func() { p.template(q.Template) })
		for _, t := range q.Template {
			read = append(read, t.Subject, t.Predicate, t.Object)
		}
	case algebra.Describe:
		p.write("DESCRIBE ")
		if read = q.Described; len(read) == 0 {
			p.noVariables(q.Pattern)
		}
		list(p, read, " ", p.name)
	default:
		p.write("ASK")
		pattern = withoutIdleLimit(pattern)
	}
	p.body(unprojectedClauses(pattern, read), q.Dataset)
}

func (p *printer) template(triples []rdf.Triple) {
	var part func(rdf.Term)
	part = func(t rdf.Term) {
		switch {
		case t.IsBlank():
			p.label(t)
		case t.IsTriple():
			p.tripleTerm(t.Triple(), part)
		default:
			p.term(t)
		}
	}
	for _, t := range triples {
		// Such a triple would be left out of the answer, whereas its stand-in would not.
		if t.Predicate.IsIRI() || t.Predicate.IsVariable() {
			p.line()
			p.triple(t, part)
			p.write(" .")
		}
	}
}
