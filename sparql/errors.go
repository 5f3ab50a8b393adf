package sparql

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

// failAt keeps the first fault and ends the input, so that every rule returns without checks of its own.
func (p *parser) failAt(offset int, format string, args ...any) {
	if p.err == nil {
		p.err = locate(p.file, p.lexer.text, offset, fmt.Sprintf(format, args...))
	}
	p.lexer.at = len(p.lexer.text)
	p.token = p.lexer.next()
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.token.start, format, args...) }

var brokenIRI = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^<[A-Za-z][A-Za-z0-9+.-]*:`) })

// expected fails on the current token.
func (p *parser) expected(what string) {
	switch {
	case p.token.kind == tokenEnd:
		p.failAt(p.previousEnd, "expected %s, but the text ends", what)
	case p.is("<") && brokenIRI().MatchString(p.lexer.text[p.token.start:]):
		p.fail("this IRI has no closing >, or holds a space or one of <\"{}|^`, which must be percent-encoded")
	default:
		p.fail("expected %s, found %s", what, p.found())
	}
}

func (p *parser) found() string {
	return fmt.Sprintf("%.40q", p.lexer.text[p.token.start:p.token.end])
}

func locate(file, text string, offset int, message string) *diag.Error {
	const reach = 200 // characters kept on either side of the fault
	before := text[:offset]
	line := 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	head := []rune(before[strings.LastIndexAny(before, "\r\n")+1:])
	tail := text[offset:]
	if end := strings.IndexAny(tail, "\r\n"); end >= 0 {
		tail = tail[:end]
	}
	skipped := max(len(head)-reach, 0)
	return &diag.Error{
		Position: diag.Position{File: file, Line: line, Column: len(head) + 1},
		Message:  message,
		Source:   fmt.Sprintf("%s%.*s", string(head[skipped:]), reach, tail),
		Skipped:  skipped,
	}
}

func firstInvalidByte(text string) int {
	for at, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[at:], "\uFFFD") {
			return at
		}
	}
	return len(text)
}

func characterAdvice(r rune) string {
	switch {
	case strings.ContainsRune("“”„‘’«»`", r):
		return `; strings stand between straight quotes, " or '`
	case unicode.IsSpace(r) || r == '\u200B':
		return "; replace it with an ordinary space"
	case r == '&':
		return `; "and" is written &&`
	case r == '\\':
		return `; \u escapes are allowed only in strings and IRIs`
	case r == 0:
		return "; save the text as UTF-8"
	}
	return ""
}

func (p *parser) failUndeclared(prefix string) {
	if namespace := WellKnownPrefixes()[prefix]; namespace != "" {
		p.fail("the prefix %s: is not declared; add this line: PREFIX %s: <%s>", prefix, prefix, namespace)
		return
	}
	if strings.HasPrefix(p.lexer.text[p.token.end:], "//") {
		p.fail("a full IRI stands between < and >")
		return
	}
	p.fail("the prefix %s: is not declared; add a line such as PREFIX %s: <http://example.org/>", prefix, prefix)
}

// WellKnownPrefixes maps the prefixes that most people know to their namespaces.
func WellKnownPrefixes() map[string]string {
	return map[string]string{
		"bd":       "http://www.bigdata.com/rdf#",
		"cdt":      "http://w3id.org/awslabs/neptune/SPARQL-CDTs/",
		"dbo":      "http://dbpedia.org/ontology/",
		"dbp":      "http://dbpedia.org/property/",
		"dbr":      "http://dbpedia.org/resource/",
		"dc":       "http://purl.org/dc/elements/1.1/",
		"dcat":     "http://www.w3.org/ns/dcat#",
		"dct":      "http://purl.org/dc/terms/",
		"dcterms":  "http://purl.org/dc/terms/",
		"fd":       "http://w3id.org/hefquin/feddesc#",
		"fn":       "http://www.w3.org/2005/xpath-functions#",
		"foaf":     "http://xmlns.com/foaf/0.1/",
		"geo":      "http://www.opengis.net/ont/geosparql#",
		"geof":     "http://www.opengis.net/def/function/geosparql/",
		"hydra":    "http://www.w3.org/ns/hydra/core#",
		"math":     "http://www.w3.org/2005/xpath-functions/math#",
		"obo":      "http://purl.obolibrary.org/obo/",
		"org":      "http://www.w3.org/ns/org#",
		"owl":      "http://www.w3.org/2002/07/owl#",
		"p":        "http://www.wikidata.org/prop/",
		"pq":       "http://www.wikidata.org/prop/qualifier/",
		"prov":     "http://www.w3.org/ns/prov#",
		"ps":       "http://www.wikidata.org/prop/statement/",
		"qb":       "http://purl.org/linked-data/cube#",
		"rdf":      rdf.RDFNamespace,
		"rdfs":     "http://www.w3.org/2000/01/rdf-schema#",
		"schema":   "http://schema.org/",
		"sh":       "http://www.w3.org/ns/shacl#",
		"skos":     "http://www.w3.org/2004/02/skos/core#",
		"up":       "http://purl.uniprot.org/core/",
		"vcard":    "http://www.w3.org/2006/vcard/ns#",
		"void":     "http://rdfs.org/ns/void#",
		"wd":       "http://www.wikidata.org/entity/",
		"wdt":      "http://www.wikidata.org/prop/direct/",
		"wikibase": "http://wikiba.se/ontology#",
		"xsd":      rdf.XSDNamespace,
	}
}
