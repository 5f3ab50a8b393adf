package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// queryFlags are the flags that give queries and their inputs.
type queryFlags struct {
	files, texts, tables, bindings []string
	base                           string
	keepOrder                      bool
}

func (f *queryFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.files, "query", nil, "read the query from `FILE`, or from standard input for -")
	flags.StringArrayVarP(&f.texts, "query-text", "e", nil, "the query itself, as `TEXT`")
	flags.StringVar(&f.base, "base", "", "resolve the query's relative IRIs against `IRI`")
	flags.StringArrayVar(&f.tables, "values", nil, "join the rows of a CSV `FILE` whose header names variables (repeatable)")
	flags.StringArrayVar(&f.bindings, "bind", nil, "give a variable a value, as `NAME=TERM` (repeatable)")
	flags.BoolVar(&f.keepOrder, "keep-order", false, "join clauses in the order of the query's text")
}

// source is the text of a query and where it comes from.
type source struct{ name, text, base string }

// one returns the query of a command that takes exactly one.
func (f *queryFlags) one(ctx context.Context) (source, error) {
	if given := len(f.files) + len(f.texts); given == 0 {
		return source{}, diag.Errorf("there is no query; give one with --query FILE, --query - or -e TEXT")
	} else if given > 1 {
		return source{}, diag.Errorf("there are %d queries; give one at a time", given)
	}
	sources, err := f.all(ctx)
	if err != nil {
		return source{}, err
	}
	return sources[0], nil
}

// all returns the queries that can be read, and the problems with the others.
func (f *queryFlags) all(ctx context.Context) ([]source, error) {
	base := bareIRI(f.base)
	if base != "" && !lexical.IsAbsoluteIRI(base) {
		return nil, diag.Errorf("--base %q is not an absolute IRI such as http://example.org/", f.base)
	}
	var sources []source
	var problems []error
	for _, path := range f.files {
		text, err := readText(ctx, path)
		switch {
		case err != nil && strings.Contains(path, "{"):
			problems = append(problems, diag.Errorf("--query takes a file; give the query's text with -e"))
		case err != nil:
			problems = append(problems, err)
		case path == "-":
			sources = append(sources, source{"<stdin>", text, base})
		case base == "":
			sources = append(sources, source{path, text, syntax.FileURL(path)})
		default:
			sources = append(sources, source{path, text, base})
		}
	}
	for _, text := range f.texts {
		if _, err := os.Stat(text); err == nil {
			problems = append(problems, diag.Errorf("-e takes the query's text; give the file with --query %s", text))
			continue
		}
		sources = append(sources, source{"<query>", text, base})
	}
	return sources, errors.Join(problems...)
}

// options returns what the flags say about a query.
func (f *queryFlags) options(query source, prefixes map[string]string) ([]fedquery.QueryOption, error) {
	options := []fedquery.QueryOption{fedquery.WithFile(query.name), fedquery.WithBase(query.base)}
	if f.keepOrder {
		options = append(options, fedquery.WithKeepOrder())
	}
	if len(f.tables)+len(f.bindings) == 0 {
		return options, nil
	}
	// A fault in the query is the engine's to report: the query may be right only once the values are in it.
	var mentioned, resources []string
	if parsed, err := sparql.Parse(query.text, sparql.Options{Base: query.base, Prefixes: prefixes}); err == nil {
		mentioned, resources, prefixes = variablesOf(parsed), resourcesOf(parsed), parsed.Prefixes
	}
	var problems []error
	for _, path := range f.tables {
		vars, rows, err := readValues(path, mentioned)
		if problems = append(problems, err); err == nil {
			options = append(options, fedquery.WithValues(vars, rows))
		}
		for _, name := range vars {
			if slices.Contains(resources, name) {
				warn(fmt.Sprintf("%s: cells are strings, and no string matches ?%s as a subject or predicate; "+
					"name the column otherwise, and add BIND(IRI(?column) AS ?%[2]s)", path, name))
			}
		}
	}
	var bound []string
	for _, binding := range f.bindings {
		name, text, ok := strings.Cut(binding, "=")
		name = withoutSigil(name)
		if !ok || !isVariableName(name) || slices.Contains(bound, name) {
			problems = append(problems, diag.Errorf("--bind %q needs the form NAME=TERM, with a variable that is bound only once", binding))
			continue
		}
		value, err := sparql.ParseTerm(text, prefixes)
		if fault, ok := errors.AsType[*diag.Error](err); ok {
			problems = append(problems, diag.Errorf(`--bind %s: %s; write the term as in a query, such as --bind '%s="text"' or '%[3]s=<iri>'`,
				binding, fault.Message, name))
			continue
		}
		if mentioned != nil && !slices.Contains(mentioned, name) {
			warn("--bind " + binding + ": the query has no variable ?" + name)
		}
		bound, options = append(bound, name), append(options, fedquery.WithBinding(name, value))
	}
	return options, errors.Join(problems...)
}

func variablesOf(query *algebra.Query) []string {
	return slices.Concat(algebra.Mentioned(query.Pattern), algebra.TripleVars(query.Template...), algebra.TermVars(query.Described...))
}

// resourcesOf returns the variables that stand where only an IRI or a blank node can match.
func resourcesOf(query *algebra.Query) (vars []string) {
	for op := range algebra.All(query.Pattern) {
		if bgp, ok := op.(*algebra.BGP); ok {
			for _, pattern := range bgp.Patterns {
				vars = append(vars, algebra.TermVars(pattern.Subject, pattern.Predicate)...)
			}
		}
	}
	return vars
}
