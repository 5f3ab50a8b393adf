package rdf

import (
	"strings"
	"unique"
)

// Kind tells the sorts of term apart.
type Kind uint8

// The kinds of term. Unbound is the kind of the zero Term.
const (
	Unbound Kind = iota
	KindIRI
	KindBlank
	KindLiteral
	KindTriple
	KindVariable
)

// Term is an IRI, a blank node, a literal, a triple term or, in a pattern, a variable.
// The == operator is RDF term equality. The zero Term stands for "no value".
type Term struct {
	value string
	class unique.Handle[class]
}

// class is what many terms have in common. Interning it keeps a Term at three words.
type class struct {
	kind                          Kind
	datatype, language, direction string
}

var (
	iriClass      = unique.Make(class{kind: KindIRI})
	blankClass    = unique.Make(class{kind: KindBlank})
	tripleClass   = unique.Make(class{kind: KindTriple})
	variableClass = unique.Make(class{kind: KindVariable})
	stringClass   = literalClass(XSDString)
	integerClass  = literalClass(XSDInteger)
	decimalClass  = literalClass(XSDDecimal)
	doubleClass   = literalClass(XSDDouble)
	booleanClass  = literalClass(XSDBoolean)
	dateClass     = literalClass(XSDNamespace + "date")
	dateTimeClass = literalClass(XSDNamespace + "dateTime")
)

func literalClass(datatype string) unique.Handle[class] {
	return unique.Make(class{kind: KindLiteral, datatype: datatype})
}

// IRI returns an IRI term. The text is neither resolved nor validated.
func IRI(iri string) Term { return Term{iri, iriClass} }

// Blank returns the blank node with the given label, which may be any text.
func Blank(label string) Term { return Term{label, blankClass} }

// Variable returns a query variable. The name has no leading "?".
func Variable(name string) Term { return Term{name, variableClass} }

// String returns an xsd:string literal.
func String(text string) Term { return Term{text, stringClass} }

// Literal returns a literal with the given datatype IRI. The lexical form is kept as it is.
func Literal(lexical, datatype string) Term {
	switch datatype {
	case XSDString, "":
		return Term{lexical, stringClass}
	case XSDInteger:
		return Term{lexical, integerClass}
	case XSDDecimal:
		return Term{lexical, decimalClass}
	case XSDDouble:
		return Term{lexical, doubleClass}
	case XSDBoolean:
		return Term{lexical, booleanClass}
	case XSDNamespace + "date":
		return Term{lexical, dateClass}
	case XSDNamespace + "dateTime":
		return Term{lexical, dateTimeClass}
	}
	return Term{lexical, literalClass(datatype)}
}

// LangString returns a language-tagged string. Tags compare without regard to case, so the tag is lower-cased.
func LangString(text, language string) Term { return DirLangString(text, language, "") }

// DirLangString returns a language-tagged string with the base direction "ltr" or "rtl", or with none for "".
func DirLangString(text, language, direction string) Term {
	if language == "" {
		return String(text)
	}
	datatype := RDFLangString
	if direction != "" {
		datatype = RDFDirLangString
	}
	return Term{text, unique.Make(class{KindLiteral, datatype, strings.ToLower(language), direction})}
}

func (t Term) details() class {
	if t.IsZero() {
		return class{}
	}
	return t.class.Value()
}

// Kind returns the sort of term that t is.
func (t Term) Kind() Kind {
	// The methods that every row needs read their one field, since details would copy them all.
	if t.IsZero() {
		return Unbound
	}
	return t.class.Value().kind
}

// IsZero reports whether t is the zero Term.
func (t Term) IsZero() bool { return t.class == unique.Handle[class]{} }

// IsIRI reports whether t is an IRI.
func (t Term) IsIRI() bool { return t.class == iriClass }

// IsBlank reports whether t is a blank node.
func (t Term) IsBlank() bool { return t.class == blankClass }

// IsLiteral reports whether t is a literal.
func (t Term) IsLiteral() bool { return t.Kind() == KindLiteral }

// IsTriple reports whether t is a triple term.
func (t Term) IsTriple() bool { return t.class == tripleClass }

// IsVariable reports whether t is a variable.
func (t Term) IsVariable() bool { return t.class == variableClass }

// Value returns the IRI, the blank node's label, the lexical form or the variable's name.
// For a triple term it returns ""; see [Term.Triple].
func (t Term) Value() string {
	if t.IsTriple() {
		return ""
	}
	return t.value
}

// Datatype returns a literal's datatype IRI, and "" for any other term.
func (t Term) Datatype() string {
	if t.IsZero() {
		return ""
	}
	return t.class.Value().datatype
}

// Language returns a literal's language tag in lower case, or "".
func (t Term) Language() string {
	if t.IsZero() {
		return ""
	}
	return t.class.Value().language
}

// Direction returns a literal's base direction, or "".
func (t Term) Direction() string { return t.details().direction }
