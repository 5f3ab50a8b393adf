package stored

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// Parameter is a variable to which a request may give values.
type Parameter struct {
	Name string
	// Required is set if the query has no values of its own.
	Required bool
	// model is the first of those, whose kind every argument has. With none, arguments are strings.
	model rdf.Term
}

// Type returns "iri", or the IRI of the arguments' datatype.
func (p Parameter) Type() string {
	switch {
	case p.model.IsIRI():
		return "iri"
	case p.model.IsLiteral():
		return p.model.Datatype()
	}
	return rdf.XSDString
}

// Bind returns the terms for each parameter that has arguments.
func (q *Query) Bind(arguments url.Values) (map[string][]rdf.Term, error) {
	bound := map[string][]rdf.Term{}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if name == FormatParameter {
			continue
		}
		p := q.parameter(name)
		if p == nil {
			return nil, q.lacks(name)
		}
		seen := map[rdf.Term]bool{}
		for _, text := range arguments[name] {
			term, ok := p.term(text)
			if !ok {
				wanted := strings.Replace(p.Type(), rdf.XSDNamespace, "xsd:", 1)
				if p.model.IsIRI() {
					wanted = "absolute IRI"
				}
				return nil, diag.Errorf("the parameter %q takes an %s, which %.80q is not", name, wanted, text)
			}
			if !seen[term] {
				bound[name], seen[term] = append(bound[name], term), true
			}
		}
	}
	for _, p := range q.Parameters {
		if p.Required && bound[p.Name] == nil {
			return nil, diag.Errorf("the query %q needs the parameter %q", q.Name, p.Name)
		}
	}
	return bound, nil
}

func (q *Query) lacks(name string) error {
	var names []string
	for _, p := range q.Parameters {
		names = append(names, p.Name)
	}
	if names == nil {
		names = []string{"none"}
	}
	return diag.Errorf("the query %q has no parameter %.80q; it has %s", q.Name, name, strings.Join(names, ", "))
}

func (p Parameter) term(text string) (term rdf.Term, ok bool) {
	switch datatype := p.Type(); {
	case !utf8.ValidString(text):
		return term, false
	case p.model.IsIRI():
		term = rdf.IRI(strings.TrimSuffix(strings.TrimPrefix(text, "<"), ">"))
		return term, sparql.Printable(term)
	case p.model.Direction() != "":
		return rdf.DirLangString(text, p.model.Language(), p.model.Direction()), true
	case p.model.Language() != "":
		return rdf.LangString(text, p.model.Language()), true
	default:
		return rdf.Literal(text, datatype), isValid(text, strings.TrimPrefix(datatype, rdf.XSDNamespace))
	}
}

// isValid checks the types that queries compare by value, where a slip would silently match nothing.
func isValid(text, typeName string) (ok bool) {
	switch {
	case typeName == "boolean":
		ok = slices.Contains([]string{"true", "false", "1", "0"}, text)
	case xsd.KindOf(typeName) != xsd.NoNumber:
		ok = xsd.ParseNumber(text, typeName).Kind() != xsd.NoNumber
	case xsd.MomentKindOf(typeName) != 0:
		_, ok = xsd.ParseMoment(text, typeName)
	case xsd.DurationKindOf(typeName) != 0:
		_, ok = xsd.ParseDuration(text, typeName)
	default:
		ok = true
	}
	return ok
}
