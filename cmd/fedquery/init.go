package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

func init() { register(initCommand) }

func initCommand() *cobra.Command {
	var query queryFlags
	command := &cobra.Command{
		Use:   "init [URL | FILE]...",
		Short: "Print a federation description to start from",
		Long: `Print a federation description to start from.

A mapping is drafted from the rows of files, folders and buckets, and from the schema of an SQL
database. The login for a database called shop comes from the environment variables SHOP_USER and
SHOP_PASSWORD. Any other member's kind is guessed from its address, with no request.`,
		Example: `  fedquery init https://example.org/sparql 'https://example.org/api/{id}' table.csv > federation.ttl
  fedquery init postgres://db.example.org/shop mysql://db.example.org/crm notes.sqlite
  fedquery init orders.xlsx exports/ s3://bucket/sales/
  fedquery init --query query.rq`,
		RunE: func(command *cobra.Command, addresses []string) error {
			d := newDescription()
			if err := d.addAll(command.Context(), addresses, &query); err != nil {
				return err
			}
			return writeOutput("", func(w io.Writer) error {
				_, err := io.WriteString(w, d.String())
				return err
			})
		},
	}
	command.Flags().StringArrayVar(&query.files, "query", nil, "describe the SERVICE IRIs of the query in `FILE` (repeatable)")
	return command
}

// description is the draft that init prints.
type description struct {
	prefixes map[string]string
	// names are the prefixes, and labels those of blank nodes.
	names, labels draft.Names
	// addresses are by service IRI.
	addresses map[string]string
	members   strings.Builder
}

// access is how init reaches a member, and how the draft says so: statements about its interface, after a semicolon.
type access struct {
	federation.Access
	turtle string
}

func newDescription() *description {
	d := &description{prefixes: draft.Prefixes(), names: draft.Names{}, labels: draft.Names{}, addresses: map[string]string{}}
	for prefix := range d.prefixes {
		d.names.Claim(prefix)
	}
	return d
}

func (d *description) String() string {
	return "# This is a draft. Try it with: fedquery check --fd FILE --probe\n\n" +
		draft.WithPrefixes(d.prefixes, d.members.String())
}

// add adds the Turtle of a member, unless it is there already.
func (d *description) add(iri, address, turtle string) error {
	switch known, ok := d.addresses[iri]; {
	case !ok:
		d.addresses[iri] = address
		d.members.WriteString(turtle)
	case known != address:
		return diag.Errorf("two addresses would get the service IRI <%s>; describe them one at a time", iri)
	}
	return nil
}

func (d *description) addAll(ctx context.Context, addresses []string, query *queryFlags) error {
	if len(addresses)+len(query.files) == 0 {
		addresses = []string{"https://example.org/sparql"}
	}
	services, parameters, err := servicesOfQueries(ctx, query)
	problems := []error{err}
	for i, address := range addresses {
		if !slices.Contains(addresses[:i], address) {
			problems = append(problems, d.addArgument(ctx, address, parameters[address]))
		}
	}
	// Nothing that a query names is read or connected to.
	for _, iri := range services {
		if !slices.Contains(addresses, iri) {
			problems = append(problems, d.addGuess(iri, parameters[iri]))
		}
	}
	if err := errors.Join(problems...); err != nil || len(d.addresses) > 0 {
		return err
	}
	return diag.Errorf("the query names no SERVICE by an IRI; give the members' URLs as arguments")
}

func (d *description) addArgument(ctx context.Context, address string, parameters []string) error {
	_, err := os.Stat(address)
	switch {
	case isDatabase(address):
		return d.addDatabase(ctx, address)
	case err == nil:
		return d.addFiles(ctx, localIRI(address), filepath.ToSlash(address), access{})
	case strings.HasPrefix(address, "s3://") && !strings.Contains(address, "@"):
		return d.addFiles(ctx, localIRI(strings.TrimPrefix(address, "s3:/")), address, access{})
	}
	return d.addGuess(address, parameters)
}

// servicesOfQueries returns the IRIs of SERVICE clauses, and the names of the PARAMS of each.
func servicesOfQueries(ctx context.Context, query *queryFlags) (iris []string, parameters map[string][]string, err error) {
	sources, err := query.all(ctx)
	problems, parameters := []error{err}, map[string][]string{}
	for _, source := range sources {
		parsed, err := sparql.Parse(source.text, sparql.Options{File: source.name, Base: source.base})
		if problems = append(problems, err); err != nil {
			continue
		}
		for _, service := range servicesOf(parsed.Pattern) {
			iri := service.Name.Value()
			iris = append(iris, iri)
			for _, param := range service.Params {
				if !slices.Contains(parameters[iri], param.Name) {
					parameters[iri] = append(parameters[iri], param.Name)
				}
			}
		}
	}
	return iris, parameters, errors.Join(problems...)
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
