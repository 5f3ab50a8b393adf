package main

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// draftPrefixes are declared where a draft uses them.
var draftPrefixes = map[string]string{
	"fd": vocab.FD, "fq": vocab.FQ, "hydra": vocab.Hydra, "rml": vocab.RML, "rr": vocab.R2RML,
	"td": vocab.TD, "wotsec": vocab.WoTSec, "xsd": rdf.XSDNamespace,
}

func descriptionOf(drafts []draft) string {
	var members string
	prefixes := maps.Clone(draftPrefixes)
	for i, d := range drafts {
		if d.kind == kindSQL {
			prefixes[d.database.name] = d.iri + "#"
			members += d.databaseTurtle(i + 1)
		} else {
			members += d.turtle(i + 1)
		}
	}
	text := "# This is a draft. Try it with: fedquery check --fd FILE --probe\n\n"
	maps.DeleteFunc(prefixes, func(name, _ string) bool { return !strings.Contains(members, name+":") })
	width := 0
	for name := range prefixes {
		width = max(width, len([]rune(name+":")))
	}
	for _, name := range slices.Sorted(maps.Keys(prefixes)) {
		text += fmt.Sprintf("PREFIX %-*s <%s>\n", width, name+":", prefixes[name])
	}
	return text + members
}

func (d draft) turtle(number int) string {
	class, wrapper := "Wrapped", ""
	face := d.endpoint("GenericWebAPI")
	switch d.kind {
	case kindSPARQL:
		class, face = "RDFBased", d.endpoint("SPARQL")
	case kindTPF:
		class, face = "RDFBased", interfaceOf("Fragment", "TPF", fmt.Sprintf("fd:exampleFragmentAddress %v^^xsd:anyURI", rdf.String(d.address)))
	case kindGraphQL:
		face, wrapper = d.endpoint("GraphQL"), fmt.Sprintf(defaultView, "GraphQL")
	case kindBolt:
		face, wrapper = d.endpoint("Bolt"), fmt.Sprintf(defaultView, "LPG")
	case kindWebAPI:
		wrapper = mappingOf(number, "Change this mapping to fit the API's JSON, or remove it if the API replies in RDF.",
			`rml:JSONPath ; rml:iterator "$"`, "$.", []string{"name"})
	case kindRDFFile:
		class, face = "RDFBased", d.file()
	case kindTable:
		face, wrapper = d.file(), mappingOf(number, "Each row is a blank node, with a string for each column that is named here.",
			"rml:CSV", "", d.columns)
	}
	return fmt.Sprintf(draftMember, number, d.kind, class, rdf.String(d.iri), wrapper, face)
}

const draftMember = `
# This looks like %[2]s.
_:member%[1]d a fd:%[3]sFederationMember ;
    fd:serviceURI %[4]v^^xsd:anyURI ;%[5]s
    fd:interface _:interface%[1]d .
_:interface%[1]d a %[6]s .
`

const defaultView = `
    fd:wrapper [ a fd:Wrapper ; fd:mappingConfiguration [ a fd:%sToRDFConfiguration ] ] ;`

func interfaceOf(class, protocol, address string) string {
	return fmt.Sprintf("fd:%sInterface ;\n    fd:supportedProtocol fd:%sProtocol ;\n    %s", class, protocol, address)
}

func (d draft) file() string {
	return fmt.Sprintf("fq:FileInterface ;\n    fq:location %v", rdf.String(d.address))
}

func (d draft) endpoint(protocol string) string {
	if len(d.parameters) == 0 {
		return interfaceOf("FixedEndpoint", protocol, fmt.Sprintf("fd:endpointAddress %v^^xsd:anyURI", rdf.String(d.address)))
	}
	template := fmt.Sprintf("fd:uriTemplate [ hydra:template %v", rdf.String(d.address))
	for _, name := range d.parameters {
		inPath := regexp.MustCompile(`\{([^?&}][^}]*)?\b` + regexp.QuoteMeta(name) + `\b`).MatchString(d.address)
		template += fmt.Sprintf(" ;\n        hydra:mapping [ hydra:variable %v ; hydra:required %t ]", rdf.String(name), inPath)
	}
	return interfaceOf("TemplateBased", protocol, template+" ]")
}

// mappingOf maps each field, which is referred to by root and its name, to a property of that name.
func mappingOf(number int, advice, formulation, root string, fields []string) string {
	var pairs []string
	for _, field := range fields {
		property := rdf.IRI(draftNamespace + cmp.Or(asName(field), url.PathEscape(field)))
		pairs = append(pairs, fmt.Sprintf("\n            [ rml:predicate %v ; rml:objectMap [ rml:reference %v ] ]", property, rdf.String(root+field)))
	}
	return fmt.Sprintf(draftMapping, advice, number, formulation, strings.Join(pairs, " ,"))
}

const draftMapping = `
    # %s
    fd:wrapper [ a fd:Wrapper ; fd:rmlTriplesMaps ( [
        rml:logicalSource [ rml:source _:interface%d ; rml:referenceFormulation %s ] ;
        rml:subjectMap [ rml:termType rml:BlankNode ] ;
        rml:predicateObjectMap%s ] ) ] ;`
