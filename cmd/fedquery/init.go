package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/internal/table"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func init() { register(initCommand) }

func initCommand() *cobra.Command {
	var query queryFlags
	command := &cobra.Command{
		Use:   "init [URL | FILE]...",
		Short: "Print a federation description to start from",
		Long: `Print a federation description to start from. Each member's kind is guessed from its address.

Only an SQL database is asked, for the schema from which its mapping is drafted. The login for
a database called shop comes from the environment variables SHOP_USER and SHOP_PASSWORD.`,
		Example: `  fedquery init https://example.org/sparql 'https://example.org/api/{id}' table.csv > federation.ttl
  fedquery init postgres://db.example.org/shop mysql://db.example.org/crm notes.sqlite
  fedquery init --query query.rq`,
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
	kindRDFFile memberKind = "an RDF file"
	kindTable   memberKind = "a CSV file"
	kindSQL     memberKind = "an SQL database"
)

// draftNamespace starts the IRIs that a draft has to make up.
const draftNamespace = "http://example.org/"

// draft is a guess at a member.
type draft struct {
	iri, address string
	kind         memberKind
	// parameters are those of a web API, and columns those of a table.
	parameters, columns []string
	database            *database
}

func draftsOf(ctx context.Context, addresses []string, query *queryFlags) ([]draft, error) {
	if len(addresses)+len(query.files) == 0 {
		addresses = []string{"https://example.org/sparql"}
	}
	// Only arguments are connected to, and nothing that a query names.
	drafts, addresses, unread := draftDatabases(ctx, addresses)
	sources, err := query.all(ctx)
	problems, parameters := []error{unread, err}, map[string][]string{}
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
		if service, ok := op.(*algebra.Service); ok && service.Name.IsIRI() && !isBuiltIn(service) {
			services = append(services, service)
		}
	}
	return services
}

func isBuiltIn(service *algebra.Service) bool {
	name := service.Name.Value()
	return strings.HasPrefix(name, "http://wikiba.se/") || strings.HasPrefix(name, "http://www.bigdata.com/")
}

func guess(address string, parameters []string) (draft, error) {
	if _, err := os.Stat(address); err == nil {
		return guessFile(address)
	}
	d := draft{address: address, columns: []string{"name"}, iri: regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(address, "")}
	parsed, err := url.Parse(d.iri)
	switch {
	case err == nil && parsed.User != nil:
		return d, diag.Errorf("the address at %s holds credentials; leave them out, and name environment variables in the description", parsed.Host)
	case err != nil || parsed.Host == "" || !sparql.Printable(rdf.IRI(d.iri)):
		return d, diag.Errorf("%s is neither a file nor a URL such as https://example.org/sparql", quotedAddress(address))
	}
	d.kind = kindOf(parsed)
	if d.kind == "" {
		return d, diag.Errorf("%s starts with none of http(s)://, bolt://, postgres://, mysql://, trino:// and sqlite:",
			quotedAddress(address))
	}
	if len(parameters) > 0 {
		operator := "?"
		if parsed.RawQuery != "" {
			operator = "&"
		}
		d.address += "{" + operator + strings.Join(parameters, ",") + "}"
	}
	if d.address != d.iri {
		template, err := payload.ParseAddress(d.address)
		if err != nil || d.kind == kindBolt {
			return d, diag.Errorf("%q is not an HTTP(S) URI template such as https://example.org/api/{id}{?lang}", d.address)
		}
		d.kind, d.parameters = kindWebAPI, template.Variables
	}
	return d, nil
}

// quotedAddress does not repeat what may be some driver's connection string, with a password in it.
func quotedAddress(address string) string {
	if strings.ContainsAny(address, "@=") {
		return "an address"
	}
	return strconv.Quote(address)
}

func guessFile(path string) (draft, error) {
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	d := draft{address: filepath.ToSlash(path), iri: draftNamespace + cmp.Or(asName(stem), "file"), kind: kindOfFile(path)}
	if d.kind == "" {
		return d, diag.At(diag.Position{File: path}, "init drafts RDF, CSV and SQLite files; write an RML mapping for this one")
	}
	if d.kind != kindTable {
		return d, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return d, fileFault("read", path, err)
	}
	defer file.Close()
	reader, err := table.CSV(file, table.Options{File: path})
	if err != nil {
		return d, tableFault(path, err)
	}
	d.columns = slices.DeleteFunc(reader.Header, func(name string) bool { return name == "" })
	return d, nil
}

func kindOfFile(path string) memberKind {
	_, err := syntax.FormatOfFile(path)
	switch name := extension(path); {
	case (name == "csv" || name == "tsv") && !isGzip(path):
		return kindTable
	case err == nil && name != "json" && name != "xml":
		return kindRDFFile
	}
	return ""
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
	case kindOfFile(address.Path) != "":
		return kindOfFile(address.Path)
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
