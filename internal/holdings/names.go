package holdings

import (
	"maps"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/vocab"
)

// Name returns an IRI as a query writes it, with a prefix if one fits. One that no query can write is quoted.
func Name(iri string, prefixes map[string]string) string {
	if !sparql.Printable(rdf.IRI(iri)) {
		return strconv.Quote(iri)
	}
	return sparql.PrintExpr(&algebra.Term{Term: rdf.IRI(iri)}, prefixes)
}

// Names is Name for each IRI.
func Names(iris []string, prefixes map[string]string) (names []string) {
	for _, iri := range iris {
		names = append(names, Name(iri, prefixes))
	}
	return names
}

// Values returns the predicate's sample values, with the prefixes that fit.
func (p *Predicate) Values(prefixes map[string]string) (values []string) {
	for _, text := range p.Samples {
		if term, err := sparql.ParseTerm(text, nil); err == nil {
			text = sparql.PrintExpr(&algebra.Term{Term: term}, prefixes)
		}
		values = append(values, text)
	}
	return values
}

// Text says in a few words what the parameter takes.
func (p Parameter) Text(prefixes map[string]string) string {
	notes := []string{"optional"}
	if p.Required {
		notes[0] = "required"
	}
	if p.Datatype != "" {
		notes = append(notes, Name(p.Datatype, prefixes))
	}
	if p.Filled {
		notes = append(notes, "taken from the patterns")
	}
	return p.Name + " (" + strings.Join(notes, ", ") + ")"
}

// Origin says in a few words where the description of the member comes from, and whether it is whole.
func (m *Member) Origin() string {
	words := map[Basis]string{
		Mapping: "its mapping", Schema: "its schema", Summary: "the summary", VoID: "its VoID",
		Counts: "its own counts", Data: "all its data", Sample: "a sample",
	}
	var bases []string
	for _, basis := range m.Basis {
		bases = append(bases, words[basis])
	}
	if bases == nil {
		return "nothing is known of its data"
	}
	text := "from " + strings.Join(bases, " and ")
	if !m.Complete {
		text += "; it may have more classes and predicates"
	}
	return text
}

// Expand returns the IRI that a person means by a prefixed name, or by an IRI with or without angle brackets.
func Expand(name string, prefixes map[string]string) string {
	name = strings.TrimSpace(name)
	if prefix, local, ok := strings.Cut(name, ":"); ok && prefixes[prefix] != "" {
		return prefixes[prefix] + local
	}
	return strings.TrimSuffix(strings.TrimPrefix(name, "<"), ">")
}

// WithStandard returns the prefixes together with rdf:, rdfs: and xsd:, which every reader knows.
func WithStandard(prefixes map[string]string) map[string]string {
	all := map[string]string{"rdf": rdf.RDFNamespace, "rdfs": vocab.RDFS, "xsd": rdf.XSDNamespace}
	maps.Copy(all, prefixes)
	return all
}
