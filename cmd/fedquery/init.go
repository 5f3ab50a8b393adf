package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/yosida95/uritemplate/v3"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func init() { register(initCommand) }

func initCommand() *cobra.Command {
	var query queryFlags
	command := &cobra.Command{
		Use:     "init [URL]...",
		Short:   "Print a federation description to start from",
		Long:    "Print a federation description to start from. Each member's kind is guessed from its address; no request is made.",
		Example: "  fedquery init https://example.org/sparql 'https://example.org/api/{id}' > federation.ttl\n  fedquery init --query query.rq",
		RunE: func(command *cobra.Command, addresses []string) error {
			drafts, err := draftsOf(command.Context(), addresses, &query)
			if err != nil {
				return err
			}
			return writeOutput("", func(w io.Writer) error {
				_, err := io.WriteString(w, descriptionOf(drafts))
				return err
			})
		},
	}
	command.Flags().StringArrayVar(&query.files, "query", nil, "describe the SERVICE IRIs of the query in `FILE` (repeatable)")
	return command
}

type memberKind string

const (
	kindSPARQL  memberKind = "a SPARQL endpoint"
	kindTPF     memberKind = "a Triple Pattern Fragments server"
	kindGraphQL memberKind = "a GraphQL endpoint"
	kindBolt    memberKind = "a Neo4j database"
	kindWebAPI  memberKind = "a web API"
)

// draft is a guess at a member.
type draft struct {
	iri, address string
	kind         memberKind
	parameters   []string
}

func draftsOf(ctx context.Context, addresses []string, query *queryFlags) ([]draft, error) {
	if len(addresses)+len(query.files) == 0 {
		addresses = []string{"https://example.org/sparql"}
	}
	sources, err := query.all(ctx)
	problems, parameters := []error{err}, map[string][]string{}
	for _, source := range sources {
		parsed, err := sparql.Parse(source.text, sparql.Options{File: source.name, Base: source.base})
		if problems = append(problems, err); err != nil {
			continue
		}
		for _, service := range servicesOf(parsed.Pattern) {
			iri := service.Name.Value()
			addresses = append(addresses, iri)
			for _, param := range service.Params {
				if !slices.Contains(parameters[iri], param.Name) {
					parameters[iri] = append(parameters[iri], param.Name)
				}
			}
		}
	}
	var drafts []draft
	for _, address := range addresses {
		guessed, err := guess(address, parameters[address])
		if problems = append(problems, err); err != nil {
			continue
		}
		same := slices.IndexFunc(drafts, func(d draft) bool { return d.iri == guessed.iri })
		if same < 0 {
			drafts = append(drafts, guessed)
		} else if drafts[same].address != guessed.address {
			problems = append(problems, diag.Errorf("two addresses would get the service IRI <%s>; describe them one at a time", guessed.iri))
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	if len(drafts) == 0 {
		return nil, diag.Errorf("the query names no SERVICE by an IRI; give the members' URLs as arguments")
	}
	return drafts, nil
}

// servicesOf returns the SERVICE clauses that name an IRI, except the services that are built into Wikidata and Blazegraph.
func servicesOf(pattern algebra.Op) (services []*algebra.Service) {
	for op := range algebra.All(pattern) {
		if service, ok := op.(*algebra.Service); ok && service.Name.IsIRI() {
			if name := service.Name.Value(); !strings.HasPrefix(name, "http://wikiba.se/") && !strings.HasPrefix(name, "http://www.bigdata.com/") {
				services = append(services, service)
			}
		}
	}
	return services
}

func guess(address string, parameters []string) (draft, error) {
	d := draft{address: address, iri: regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(address, "")}
	parsed, err := url.Parse(d.iri)
	switch {
	case err == nil && parsed.User != nil:
		return d, diag.Errorf("the address at %s holds credentials; leave them out, and name environment variables in the description", parsed.Host)
	case err != nil || parsed.Host == "" || !sparql.Printable(rdf.IRI(d.iri)):
		return d, diag.Errorf("%q is not a URL such as https://example.org/sparql", address)
	}
	if d.kind = kindOf(parsed); d.kind == "" {
		return d, diag.Errorf("%q is neither an HTTP(S) nor a Bolt address", address)
	}
	if len(parameters) > 0 {
		operator := "?"
		if parsed.RawQuery != "" {
			operator = "&"
		}
		d.address += "{" + operator + strings.Join(parameters, ",") + "}"
	}
	if d.address != d.iri {
		template, err := uritemplate.New(d.address)
		if err != nil || d.kind == kindBolt {
			return d, diag.Errorf("%q is not an HTTP(S) URI template such as https://example.org/api/{id}{?lang}", d.address)
		}
		d.kind, d.parameters = kindWebAPI, template.Varnames()
	}
	return d, nil
}

func kindOf(address *url.URL) memberKind {
	words := strings.FieldsFunc(strings.ToLower(address.Hostname()+"/"+address.Path), func(r rune) bool { return strings.ContainsRune("./-_", r) })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch scheme, _, _ := strings.Cut(address.Scheme, "+"); {
	case scheme == "bolt" || scheme == "neo4j":
		return kindBolt
	case address.Scheme != "http" && address.Scheme != "https":
		return ""
	case has("graphql"):
		return kindGraphQL
	case has("sparql", "qlever"):
		return kindSPARQL
	case has("fragments", "tpf", "ldf"):
		return kindTPF
	case has("api", "json") && !has("query"):
		return kindWebAPI
	}
	return kindSPARQL
}

func descriptionOf(drafts []draft) string {
	text := `# Each member's kind is a guess from its address. Try them with: fedquery check --fd FILE --probe

PREFIX fd:    <http://w3id.org/hefquin/feddesc#>
PREFIX xsd:   <http://www.w3.org/2001/XMLSchema#>
`
	if slices.ContainsFunc(drafts, func(d draft) bool { return d.kind == kindWebAPI }) {
		text += "PREFIX hydra: <http://www.w3.org/ns/hydra/core#>\nPREFIX rml:   <http://w3id.org/rml/>\n"
	}
	for i, d := range drafts {
		text += d.turtle(i + 1)
	}
	return text
}

func (d draft) turtle(number int) string {
	class, face, protocol := "Wrapped", "FixedEndpointInterface", ""
	address := fmt.Sprintf("fd:endpointAddress %v^^xsd:anyURI", rdf.String(d.address))
	wrapper := ""
	switch d.kind {
	case kindSPARQL:
		class, protocol = "RDFBased", "SPARQL"
	case kindTPF:
		class, face, protocol = "RDFBased", "FragmentInterface", "TPF"
		address = fmt.Sprintf("fd:exampleFragmentAddress %v^^xsd:anyURI", rdf.String(d.address))
	case kindGraphQL:
		protocol, wrapper = "GraphQL", fmt.Sprintf(defaultView, "GraphQL")
	case kindBolt:
		protocol, wrapper = "Bolt", fmt.Sprintf(defaultView, "LPG")
	case kindWebAPI:
		protocol, wrapper = "GenericWebAPI", fmt.Sprintf(draftWrapper, number)
	}
	if len(d.parameters) > 0 {
		face, address = "TemplateBasedInterface", fmt.Sprintf("fd:uriTemplate [ hydra:template %v", rdf.String(d.address))
		for _, name := range d.parameters {
			inPath := regexp.MustCompile(`\{([^?&}][^}]*)?\b` + regexp.QuoteMeta(name) + `\b`).MatchString(d.address)
			address += fmt.Sprintf(" ;\n        hydra:mapping [ hydra:variable %v ; hydra:required %t ]", rdf.String(name), inPath)
		}
		address += " ]"
	}
	return fmt.Sprintf(draftMember, number, d.kind, class, rdf.String(d.iri), wrapper, face, protocol, address)
}

const draftMember = `
# This looks like %[2]s.
_:member%[1]d a fd:%[3]sFederationMember ;
    fd:serviceURI %[4]v^^xsd:anyURI ;%[5]s
    fd:interface _:interface%[1]d .
_:interface%[1]d a fd:%[6]s ;
    fd:supportedProtocol fd:%[7]sProtocol ;
    %[8]s .
`

const defaultView = `
    fd:wrapper [ a fd:Wrapper ; fd:mappingConfiguration [ a fd:%sToRDFConfiguration ] ] ;`

const draftWrapper = `
    # Change this mapping to fit the API's JSON, or remove it if the API replies in RDF.
    fd:wrapper [ a fd:Wrapper ; fd:rmlTriplesMaps ( [
        rml:logicalSource [ rml:source _:interface%d ; rml:referenceFormulation rml:JSONPath ; rml:iterator "$" ] ;
        rml:subjectMap [ rml:termType rml:BlankNode ] ;
        rml:predicateObjectMap [ rml:predicate <http://example.org/name> ; rml:objectMap [ rml:reference "$.name" ] ] ] ) ] ;`
