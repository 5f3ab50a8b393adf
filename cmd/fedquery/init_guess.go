package main

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

type memberKind string

const (
	kindSPARQL  memberKind = "a SPARQL endpoint"
	kindTPF     memberKind = "a Triple Pattern Fragments server"
	kindGraphQL memberKind = "a GraphQL endpoint"
	kindBolt    memberKind = "a Neo4j database"
	kindWebAPI  memberKind = "a web API"
	kindRDFFile memberKind = "an RDF file"
	kindTable   memberKind = "a table"
)

// guess is what an address seems to be.
type guess struct {
	iri, address string
	kind         memberKind
	// parameters are those of a web API.
	parameters []string
}

func (d *description) addGuess(address string, parameters []string) error {
	g, err := guessAt(address, parameters)
	if err != nil {
		return err
	}
	return d.add(g.iri, g.address, g.member(d.labels, login{}).String())
}

func guessAt(address string, parameters []string) (guess, error) {
	g := guess{address: address, iri: regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(address, "")}
	parsed, err := url.Parse(g.iri)
	switch {
	case err == nil && parsed.User != nil:
		return g, diag.Errorf("the address at %s holds credentials; leave them out, "+
			"and name environment variables in the description", parsed.Host)
	case err != nil || parsed.Host == "" || !sparql.Printable(rdf.IRI(g.iri)):
		return g, diag.Errorf("%s is neither a file nor a URL such as https://example.org/sparql", quotedAddress(address))
	}
	g.kind = kindOf(parsed)
	if g.kind == "" {
		return g, diag.Errorf(
			"%s starts with none of http(s)://, s3://, bolt://, postgres://, mysql://, trino:// and sqlite:",
			quotedAddress(address))
	}
	if len(parameters) > 0 {
		operator := "?"
		if parsed.RawQuery != "" {
			operator = "&"
		}
		g.address += "{" + operator + strings.Join(parameters, ",") + "}"
	}
	if g.address != g.iri {
		template, err := payload.ParseAddress(g.address)
		if err != nil || g.kind == kindBolt {
			return g, diag.Errorf("%q is not an HTTP(S) URI template such as https://example.org/api/{id}{?lang}", g.address)
		}
		g.kind, g.parameters = kindWebAPI, template.Variables
	}
	return g, nil
}

// quotedAddress does not repeat what may be some driver's connection string, with a password in it.
func quotedAddress(address string) string {
	if strings.ContainsAny(address, "@=") {
		return "an address"
	}
	return strconv.Quote(address)
}

func kindOf(address *url.URL) memberKind {
	words := strings.FieldsFunc(strings.ToLower(address.Hostname()+"/"+address.Path),
		func(r rune) bool { return strings.ContainsRune("./-_", r) })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	format := draft.FormatOfName(address.Path)
	switch scheme, _, _ := strings.Cut(address.Scheme, "+"); {
	case scheme == "bolt" || scheme == "neo4j":
		return kindBolt
	case address.Scheme != "http" && address.Scheme != "https":
		return ""
	case format == draft.RDF:
		return kindRDFFile
	case format == draft.CSV, format == draft.XLSX, format == draft.Parquet:
		return kindTable
	case has("graphql"):
		return kindGraphQL
	case has("sparql", "qlever"):
		return kindSPARQL
	case has("fragments", "tpf", "ldf"):
		return kindTPF
	case (has("api", "json", "rest", "v1", "v2", "v3") || format != "") && !has("query"):
		return kindWebAPI
	}
	return kindSPARQL
}

// member returns a member of the guessed kind. A mapping in it has to be filled in.
func (g guess) member(labels draft.Names, l login) draft.Member {
	m := draft.Member{Comment: fmt.Sprintf("This looks like %s.", g.kind), IRI: g.iri}
	toFillIn := func(source, reference string) []draft.TriplesMap {
		return []draft.TriplesMap{{
			Comment: "Change this mapping to fit the data, or draft it from a reply with: fedquery init --sample",
			Name:    "_:" + labels.Claim("map"), Source: "rml:referenceFormulation " + source,
			Subject: "rml:termType rml:BlankNode",
			Pairs:   []draft.Pair{{Predicate: ":name", Object: draft.Type{}.Literal(reference)}},
		}}
	}
	switch g.kind {
	case kindSPARQL:
		m.Interface = g.endpoint("SPARQL")
	case kindTPF:
		m.Interface = interfaceOf("Fragment", "TPF",
			fmt.Sprintf("fd:exampleFragmentAddress %v^^xsd:anyURI", rdf.String(g.address)))
	case kindGraphQL:
		m.Interface, m.Configuration = g.endpoint("GraphQL"), "fd:GraphQLToRDFConfiguration"
	case kindBolt:
		m.Interface, m.Configuration = g.endpoint("Bolt"), "fd:LPGToRDFConfiguration"
	case kindWebAPI:
		m.Comment += " If it replies in RDF, remove fd:wrapper."
		m.Interface, m.Maps = g.endpoint("GenericWebAPI"), toFillIn(`rml:JSONPath ; rml:iterator "$"`, "$.name")
	case kindRDFFile:
		m.Interface = fileInterface(g.address)
	case kindTable:
		path, _, _ := strings.Cut(g.address, "?")
		format := draft.FormatOfName(path)
		m.Comment = fmt.Sprintf("This looks like %s.", format.Describe())
		m.Interface, m.Maps = fileInterface(g.address), toFillIn(format.Formulation(), "name")
	}
	m.Interface += l.turtle
	return m
}

func interfaceOf(class, protocol, address string) string {
	return fmt.Sprintf("a fd:%sInterface ;\n        fd:supportedProtocol fd:%sProtocol ;\n        %s", class, protocol,
		address)
}

func (g guess) endpoint(protocol string) string {
	if len(g.parameters) == 0 {
		return interfaceOf("FixedEndpoint", protocol, fmt.Sprintf("fd:endpointAddress %v^^xsd:anyURI", rdf.String(g.address)))
	}
	template := fmt.Sprintf("fd:uriTemplate [ hydra:template %v", rdf.String(g.address))
	for _, name := range g.parameters {
		inPath := regexp.MustCompile(`\{([^?&}][^}]*)?\b` + regexp.QuoteMeta(name) + `\b`).MatchString(g.address)
		template += fmt.Sprintf(" ;\n            hydra:mapping [ hydra:variable %v ; hydra:required %t ]", rdf.String(name),
			inPath)
	}
	return interfaceOf("TemplateBased", protocol, template+" ]")
}
