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

	"github.com/fedquery/fedquery/cmd/fedquery/internal/bootstrap"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

func init() { register(initCommand) }

func initCommand() *cobra.Command {
	var f initFlags
	command := &cobra.Command{
		Use:   "init [URL | FILE]...",
		Short: "Print a federation description to start from",
		Long: `Print a federation description to start from.

A mapping is drafted from the rows of files, folders and buckets, from an OpenAPI document, and from
the schema of an SQL database. The login for a database called shop comes from the environment
variables SHOP_USER and SHOP_PASSWORD. Any other member's kind is guessed from its address, with no
request unless --sample is given.`,
		Example: `  fedquery init https://example.org/sparql 'https://example.org/api/{id}' table.csv > federation.ttl
  fedquery init postgres://db.example.org/shop mysql://db.example.org/crm notes.sqlite
  fedquery init orders.xlsx exports/ s3://bucket/sales/
  fedquery init openapi.yaml --operation '/v1/customers*' --operation listOrders
  fedquery init --sample https://example.org/v1/customers --auth API_TOKEN
  fedquery init --query query.rq`,
		RunE: func(command *cobra.Command, addresses []string) error {
			d := newDescription(f)
			if err := d.addAll(command.Context(), addresses); err != nil {
				return err
			}
			return writeOutput("", func(w io.Writer) error {
				_, err := io.WriteString(w, d.String())
				return err
			})
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&f.query.files, "query", nil, "describe the SERVICE IRIs of the query in `FILE` (repeatable)")
	flags.StringArrayVar(&f.operations, "operation", nil,
		"draft only the operations with this ID, path or tag as their `NAME`, which may have * (repeatable)")
	flags.BoolVar(&f.list, "list", false, "list the read operations of an OpenAPI document, and draft nothing")
	flags.StringVar(&f.server, "server", "", "the `URL` of the API, in place of what its OpenAPI document says")
	flags.BoolVar(&f.sample, "sample", false, "ask each address what it is, and draft a mapping from its reply")
	flags.StringVar(&f.auth, "auth", "",
		"send the token in the environment `VARIABLE` with init's own requests; HEADER=VARIABLE sends an API key")
	return command
}

type initFlags struct {
	query        queryFlags
	operations   []string
	server, auth string
	list, sample bool
}

// description is the draft that init prints.
type description struct {
	flags    initFlags
	prefixes map[string]string
	// names are the prefixes, and labels those of blank nodes.
	names, labels draft.Names
	// addresses are by service IRI.
	addresses map[string]string
	members   strings.Builder

	// listed has a line for each operation of the OpenAPI documents, and samples are the replies not yet drafted.
	listed  []string
	samples []bootstrap.Call
	// authOrigin is where --auth has gone.
	authOrigin string
}

// login is how init reaches a member, and how the draft says so: statements about its interface, after a semicolon.
type login struct {
	federation.Access
	turtle string
}

func newDescription(flags initFlags) *description {
	d := &description{
		flags: flags, prefixes: draft.Prefixes(), names: draft.Names{}, labels: draft.Names{}, addresses: map[string]string{},
	}
	for prefix := range d.prefixes {
		d.names.Claim(prefix)
	}
	return d
}

func (d *description) String() string {
	if d.flags.list {
		return aligned(d.listed)
	}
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

func (d *description) addAll(ctx context.Context, addresses []string) error {
	if len(addresses) == 0 && d.flags.sample {
		return diag.Errorf("--sample needs the addresses to ask as arguments")
	}
	if len(addresses)+len(d.flags.query.files) == 0 {
		addresses = []string{"https://example.org/sparql"}
	}
	services, parameters, err := servicesOfQueries(ctx, &d.flags.query)
	problems := []error{err}
	for i, address := range addresses {
		if !slices.Contains(addresses[:i], address) {
			problems = append(problems, d.addArgument(ctx, address, parameters[address]))
		}
	}
	problems = append(problems, d.addSamples())
	// Nothing that a query names is read or connected to.
	for _, iri := range services {
		if !slices.Contains(addresses, iri) {
			problems = append(problems, d.addGuess(iri, parameters[iri]))
		}
	}
	switch err := errors.Join(problems...); {
	case err != nil:
		return err
	case d.listed == nil && (d.flags.list || d.flags.operations != nil || d.flags.server != ""):
		return diag.Errorf(
			"--list, --operation and --server are for an OpenAPI document; give its file, or its address with --sample")
	case len(d.addresses) == 0 && !d.flags.list:
		return diag.Errorf("the query names no SERVICE by an IRI; give the members' URLs as arguments")
	}
	return nil
}

func (d *description) addArgument(ctx context.Context, address string, parameters []string) error {
	_, err := os.Stat(address)
	switch {
	case isDatabase(address):
		return d.addDatabase(ctx, address)
	case isOpenAPIFile(address):
		return d.addOpenAPIFile(ctx, address)
	case err == nil:
		return d.addFiles(ctx, localIRI(address), filepath.ToSlash(address), login{})
	case strings.HasPrefix(address, "s3://") && !strings.Contains(address, "@"):
		return d.addFiles(ctx, localIRI(strings.TrimPrefix(address, "s3:/")), address, login{})
	case d.flags.sample && parameters == nil, isOpenAPIAddress(address):
		return d.addSample(ctx, address)
	}
	return d.addGuess(address, parameters)
}

// servicesOfQueries returns the IRIs of SERVICE clauses, and the names of the PARAMS of each.
func servicesOfQueries(ctx context.Context, query *queryFlags) (iris []string, parameters map[string][]string,
	err error) {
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

// servicesOf returns the SERVICE clauses that name an IRI, except the services that are built into Wikidata and
// Blazegraph.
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
