package draft

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// Namespace starts the IRIs that a draft has to make up.
const Namespace = "http://example.org/"

// Prefixes returns those that drafts use.
func Prefixes() map[string]string {
	return map[string]string{
		"": Namespace, "csvw": vocab.CSVW, "fd": vocab.FD, "fq": vocab.FQ, "hydra": vocab.Hydra, "rdf": rdf.RDFNamespace,
		"rml": vocab.RML, "rr": vocab.R2RML, "td": vocab.TD, "wotsec": vocab.WoTSec, "xsd": rdf.XSDNamespace,
	}
}

// WithPrefixes returns Turtle after the declarations of those prefixes that it seems to use.
func WithPrefixes(prefixes map[string]string, turtle string) (text string) {
	var used []string
	width := 0
	for _, name := range slices.Sorted(maps.Keys(prefixes)) {
		if strings.Contains(turtle, " "+name+":") || name != "" && strings.Contains(turtle, "^"+name+":") {
			used, width = append(used, name), max(width, utf8.RuneCountInString(name+":"))
		}
	}
	for _, name := range used {
		text += fmt.Sprintf("PREFIX %-*s <%s>\n", width, name+":", prefixes[name])
	}
	return text + turtle
}

// TriplesMap holds pieces of Turtle. Source, Subject and a pair's Object are what stands between square brackets.
type TriplesMap struct {
	Comment, Name, Source, Subject string
	Pairs                          []Pair
	// Relational writes R2RML in place of RML.
	Relational bool
}

// Pair is a predicate-object map.
type Pair struct{ Predicate, Object, Comment string }

// String returns the Turtle, after an empty line.
func (t TriplesMap) String() string {
	prefix, source := "rml", "logicalSource"
	if t.Relational {
		prefix, source = "rr", "logicalTable"
	}
	var out strings.Builder
	out.WriteString(Comment("", t.Comment))
	fmt.Fprintf(&out, "\n%s a %s:TriplesMap ;\n    %[2]s:%s [ %s ] ;\n    %[2]s:subjectMap [ %[5]s ]",
		t.Name, prefix, source, t.Source, t.Subject)
	const widest = 32
	width, before := 0, " ;\n    "+prefix+":predicateObjectMap"
	for _, pair := range t.Pairs {
		if own := utf8.RuneCountInString(pair.Predicate + " ;"); own <= widest {
			width = max(width, own)
		}
	}
	for _, pair := range t.Pairs {
		fmt.Fprintf(&out, "%s%s\n        [ %s:predicate %-*s %[3]s:objectMap [ %[6]s ] ]",
			before, Comment("        ", pair.Comment), prefix, width, pair.Predicate+" ;", pair.Object)
		before = " ,"
	}
	return out.String() + " .\n"
}

// Comment returns each line of a text as a comment, after a line break and an indent. No text can end the comment.
func Comment(indent, text string) (comment string) {
	for line := range strings.Lines(text) {
		comment += "\n" + indent + "# " + strings.Map(func(r rune) rune {
			if r < ' ' || r == 0x7F {
				return ' '
			}
			return r
		}, strings.TrimSuffix(line, "\n"))
	}
	return comment
}

// Quoted writes a string, in single quotes if that saves escaping double quotes.
func Quoted(text string) string {
	literal := rdf.String(text).String()
	if !strings.Contains(text, `"`) || strings.Contains(text, "'") {
		return literal
	}
	return "'" + strings.NewReplacer(`\\`, `\\`, `\"`, `"`).Replace(literal[1:len(literal)-1]) + "'"
}

// Placeholder returns a reference as a template holds it.
func Placeholder(reference string) string {
	return "{" + strings.NewReplacer(`\`, `\\`, "{", `\{`, "}", `\}`).Replace(reference) + "}"
}

// Literal returns the object map for the values of a reference.
func (t Type) Literal(reference string) string {
	object := "rml:reference " + Quoted(reference)
	if t.Datatype != "" {
		object += " ; rml:datatype " + strings.NewReplacer(rdf.XSDNamespace, "xsd:", rdf.RDFNamespace,
			"rdf:").Replace(t.Datatype)
	}
	return object + t.Settings
}

// Member is a member of a federation description. Interface is what stands between square brackets.
type Member struct {
	Comment, IRI, Interface string
	// Settings are further statements about it, each after a semicolon.
	Settings string
	// A member that is not RDF has Maps, or the class of a Configuration.
	Maps          []TriplesMap
	Configuration string
}

// String returns the Turtle, after an empty line.
func (m Member) String() string {
	class, wrapper := "Wrapped", ""
	var maps strings.Builder
	switch {
	case m.Configuration != "":
		wrapper = " ;\n    fd:wrapper [ a fd:Wrapper ; fd:mappingConfiguration [ a " + m.Configuration + " ] ]"
	case len(m.Maps) == 0:
		class = "RDFBased"
	default:
		var names []string
		for _, triples := range m.Maps {
			names = append(names, triples.Name)
			maps.WriteString(triples.String())
		}
		gap := " "
		if len(strings.Join(names, gap)) > 60 {
			gap = "\n        "
		}
		wrapper = " ;\n    fd:wrapper [ a fd:Wrapper ; fd:rmlTriplesMaps (" + gap + strings.Join(names, gap) + " ) ]"
	}
	return fmt.Sprintf(
		"%s\n[] a fd:%sFederationMember ;\n    fd:serviceURI %v^^xsd:anyURI%s ;\n    fd:interface [ %s ]%s .\n%s",
		Comment("", m.Comment), class, rdf.String(m.IRI), m.Settings, m.Interface, wrapper, maps.String())
}
