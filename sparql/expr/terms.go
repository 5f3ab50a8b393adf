package expr

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

func termFunctions() table {
	is := func(test func(rdf.Term) bool) function {
		return unary(func(a value) value { return booleanValue(test(a.asTerm())) })
	}
	ofLiteral := func(f func(rdf.Term) rdf.Term) function {
		return unary(func(a value) value {
			if t := a.asTerm(); t.IsLiteral() {
				return value{term: f(t)}
			}
			return value{}
		})
	}
	part := func(i int) function {
		return unary(func(a value) value { return value{term: a.term.Triple().Terms()[i]} })
	}
	return table{
		"SAMETERM":   binary(func(a, b value) value { return booleanValue(a.asTerm() == b.asTerm()) }),
		"ISIRI":      is(rdf.Term.IsIRI),
		"ISBLANK":    is(rdf.Term.IsBlank),
		"ISLITERAL":  is(rdf.Term.IsLiteral),
		"ISTRIPLE":   is(rdf.Term.IsTriple),
		"ISNUMERIC":  unary(func(a value) value { return booleanValue(a.asNumber().Valid()) }),
		"HASLANG":    is(func(t rdf.Term) bool { return t.Language() != "" }),
		"HASLANGDIR": is(func(t rdf.Term) bool { return t.Direction() != "" }),
		"STR":        unary(str),
		"LANG":       ofLiteral(func(t rdf.Term) rdf.Term { return rdf.String(t.Language()) }),
		"LANGDIR":    ofLiteral(func(t rdf.Term) rdf.Term { return rdf.String(t.Direction()) }),
		"DATATYPE":   ofLiteral(func(t rdf.Term) rdf.Term { return rdf.IRI(t.Datatype()) }),
		"IRI":        ternary(1, 1, makeIRI),
		"BNODE":      ternary(0, 2, makeBlank),
		"STRDT":      binary(makeTyped),
		"STRLANG":    ternary(2, 2, makeTagged),
		"STRLANGDIR": ternary(3, 3, makeTagged),
		"UUID":       nullary(func() value { return value{term: rdf.IRI("urn:uuid:" + newUUID())} }),
		"STRUUID":    nullary(func() value { return stringValue(newUUID()) }),
		"TRIPLE":     ternary(3, 3, makeTriple),
		"SUBJECT":    part(0),
		"PREDICATE":  part(1),
		"OBJECT":     part(2),

		fnNamespace + "not":     unary(func(a value) value { return effective(a).not().asValue() }),
		fnNamespace + "boolean": unary(func(a value) value { return effective(a).asValue() }),
	}
}

func str(a value) value {
	if t := a.asTerm(); t.IsIRI() || t.IsLiteral() {
		return stringValue(t.Value())
	}
	return value{}
}

func makeIRI(site call, a, _, _ value) value {
	if a.term.IsIRI() {
		return a
	}
	if resolved := lexical.ResolveIRI(site.base, a.text()); a.isSimple() && lexical.IsValidIRI(resolved) {
		return value{term: rdf.IRI(resolved)}
	}
	return value{}
}

var blankCount atomic.Uint64

// makeBlank gives the same node for the same name and solution, and a new one where either is left out.
func makeBlank(_ call, name, solution, _ value) value {
	switch {
	case !name.isError() && !name.isSimple():
		return value{}
	case solution.isError():
		return value{term: rdf.Blank("new" + strconv.FormatUint(blankCount.Add(1), 10))}
	}
	hash := sha256.Sum256(name.term.Append(solution.asTerm().Append(nil)))
	return value{term: rdf.Blank(fmt.Sprintf("new_%x", hash[:16]))}
}

func makeTyped(text, datatype value) value {
	name := datatype.text()
	if !text.isSimple() || !datatype.term.IsIRI() || name == rdf.RDFLangString || name == rdf.RDFDirLangString {
		return value{}
	}
	return value{term: rdf.Literal(text.text(), name)}
}

func makeTagged(_ call, text, language, direction value) value {
	directed := direction.isSimple() && (direction.text() == "ltr" || direction.text() == "rtl")
	if !text.isSimple() || !language.isSimple() || !lexical.IsLanguageTag(language.text()) || !direction.isError() && !directed {
		return value{}
	}
	return value{term: rdf.DirLangString(text.text(), language.text(), direction.text())}
}

func newUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0F|0x40, b[8]&0x3F|0x80 // version 4, variant 1
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

const maxTripleDepth = 1000

var errTripleTooDeep = fmt.Errorf("a triple term is nested more than %d deep", maxTripleDepth)

func makeTriple(site call, subject, predicate, object value) value {
	if !subject.term.IsIRI() && !subject.term.IsBlank() || !predicate.term.IsIRI() {
		return value{}
	}
	depth := 1
	for inner := object.term; inner.IsTriple(); inner = inner.Triple().Object {
		if depth++; depth > maxTripleDepth {
			return site.failed(errTripleTooDeep)
		}
	}
	return value{term: rdf.TripleTerm(rdf.Triple{Subject: subject.term, Predicate: predicate.term, Object: object.asTerm()})}
}

// Detached returns the same term with a text of its own. One that is kept for long must not be a slice of a file.
func Detached(t rdf.Term) rdf.Term {
	switch text := t.Value(); {
	case t.IsIRI():
		return rdf.IRI(strings.Clone(text))
	case t.IsBlank():
		return rdf.Blank(strings.Clone(text))
	case t.Language() != "":
		return rdf.DirLangString(strings.Clone(text), t.Language(), t.Direction())
	case t.IsLiteral():
		return rdf.Literal(strings.Clone(text), t.Datatype())
	}
	return t
}
