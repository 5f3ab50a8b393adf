//go:build interop

package xpath_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator makes documents and expressions. It avoids where libxml2 departs from XPath 1.0: the following axis of an
// attribute leaves out its element's content, and long numbers are written with an exponent or with 15 digits.
type generator struct {
	*rand.Rand
	elements int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) document() string {
	g.elements = 0
	return `<!DOCTYPE r [<!ENTITY n "&m;2"><!ENTITY m " "><!ATTLIST c y CDATA "3">]><r xmlns:p="urn:p">` +
		g.element(3) + g.element(3) + g.element(2) + "</r>"
}

func (g *generator) element(depth int) string {
	g.elements++
	name := g.pick("a", "a", "b", "b", "c", "p:a")
	text := fmt.Sprintf(`<%s id="n%d"%s%s>`, name, g.elements,
		g.pick("", ` x="1"`, ` x="2"`, " x='a\nb'", ` x="&n;"`), g.pick("", "", ` y="2"`, ` p:x="3"`, ` xml:lang="en-GB"`))
	for range g.IntN(5) {
		if depth > 0 && g.IntN(3) > 0 {
			text += g.element(depth - 1)
		} else {
			text += g.pick("1 ", "2 ", "-3.5 ", "a", "é b", "\n ", "<![CDATA[<b]]>", "&n; ", "<!--c-->", "<?pi 2?>")
		}
	}
	return text + "</" + name + ">"
}

// fill replaces each capital letter of a form: N by nodes, S by a string, D by a number, B by a boolean, V by any of
// them, and P by a predicate.
func (g *generator) fill(form string, depth int) string {
	var text strings.Builder
	for _, r := range form {
		if r == 'V' {
			r = rune(g.pick("N", "N", "S", "D", "B")[0])
		}
		forms, isHole := grammar[r]
		switch {
		case !isHole:
			text.WriteRune(r)
		case r == 'N' && (depth <= 0 || g.IntN(4) > 0):
			text.WriteString(g.path(depth - 1))
		case depth <= 0:
			text.WriteString(g.pick(forms.leaves...))
		default:
			text.WriteString(g.fill(g.pick(forms.nested...), depth-1))
		}
	}
	return text.String()
}

var grammar = map[rune]struct{ leaves, nested []string }{
	'N': {nested: []string{"(N | N)", "(N)[P]", "(N | N)[P]", "(N)/..", "(N)[P]//*"}},
	'S': {
		[]string{"'a'", "''", "'2'", "' '", "'é b'", "name()", "string()", "normalize-space()", "local-name()"},
		[]string{
			"string(V)", "concat(V, V, S)", "name(N)", "local-name(N)", "namespace-uri(N)", "normalize-space(V)",
			"substring(V, D)", "substring(V, D, D)", "substring-before(V, S)", "substring-after(V, S)",
			"translate(V, 'ab1 ', 'b2')",
		},
	},
	'D': {
		[]string{"0", "1", "2", "3", "1.5", ".5", "string-length()", "number()"},
		[]string{
			"count(N)", "sum(N)", "number(V)", "string-length(V)", "floor(V)", "ceiling(V)", "round(V)", "- D",
			"(V + V)", "(D - D * D)", "(D div 2)", "(D div 0)", "(V mod D)",
		},
	},
	'B': {
		[]string{"true()", "false()", "lang('en')", "(. = 2)"},
		[]string{
			"(V = V)", "(V != V)", "(V < V)", "(V <= V)", "(V > V)", "(V >= V)", "(D < D = B)", "(V or V and V)",
			"not(V)", "boolean(V)", "contains(V, S)", "starts-with(V, S)",
		},
	},
	'P': {
		[]string{"1", "1", "2", "last()", "last() - 1", "position() > 1", "position() != last()", "@x", "*"},
		[]string{"V", "B", "N", "1", "2", "last()", "position() <= D", "position() mod 2 = 1 or B"},
	},
}

const noAttribute = "self::node()[count(. | ../@*) > count(../@*)]"

func (g *generator) path(depth int) string {
	text := g.pick("", "", "", "//", "/*/", ".//", "../")
	steps := 1 + g.IntN(3)
	for i := range steps {
		if i > 0 {
			text += g.pick("/", "/", "/", "//")
		}
		if i == steps-1 && g.IntN(4) == 0 {
			return text + g.pick("@x", "@*", "@y", "@id", "@p:x", "@*[2]", "@x/..", "@x/ancestor::*[1]", "@x/preceding::a")
		}
		text += g.pick("", "", "", "", "self::", "parent::", "ancestor::", "ancestor-or-self::", "descendant::",
			"descendant-or-self::", noAttribute+"/following::", "following-sibling::", "preceding::", "preceding-sibling::")
		text += g.pick("a", "b", "*", "*", "*", "*", "node()", "node()", "node()", "text()",
			g.pick("p:a", "p:*", "comment()", "processing-instruction()"))
		text += g.fill(g.pick("", "", "", "[P]", "[P]", "[P][P]"), depth)
	}
	return text
}
