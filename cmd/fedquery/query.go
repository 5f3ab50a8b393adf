package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql/results"
)

func init() { register(queryCommand) }

// runFlags are the flags that query and explain share.
type runFlags struct {
	engine                    engineFlags
	query                     queryFlags
	reports                   reportFlags
	results, output, errorLog string
	timeout                   time.Duration
	allowPartial              bool
}

func queryCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "query",
		Short: "Run a SPARQL query",
		Example: `  fedquery query --fd federation.ttl --query query.rq -o answer.csv
  fedquery query --data people.ttl -e 'SELECT * { ?s ?p ?o } LIMIT 10'`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			format, err := resultFormat(f.results, f.output)
			if err != nil {
				return err
			}
			return f.with(command.Context(), func(ctx context.Context, q prepared, w io.Writer) error {
				if rows, _ := results.FormatOfName(format); rows.IsBinary() && isTerminal(w) {
					return diag.Errorf("a terminal cannot show %v; write the answer to a file with -o answer.%[1]v", rows)
				}
				_, err := f.execute(ctx, q, w, format)
				return err
			})
		},
	}
	f.add(command)
	return command
}

func (f *runFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	f.query.add(flags)
	f.engine.addAll(flags)
	flags.StringVar(&f.results, "results", "", "the `FORMAT`: "+resultFormats+" (default: by the extension of -o, else text)")
	offer(command, "results", resultFormats)
	addOutputFlag(flags, &f.output)
	flags.DurationVar(&f.timeout, "timeout", 0, "fail if the query takes longer than a `TIME` such as 30s")
	flags.BoolVar(&f.allowPartial, "allow-partial", false, "go on without a member that fails, and exit with code 3")
	flags.StringVar(&f.errorLog, "errors", "", "write a line of JSON to `FILE` for each row that is skipped or rejected")
	f.reports.add(flags)
}

// prepared is a query with all that it takes to run it.
type prepared struct {
	engine  *fedquery.Engine
	text    string
	options []fedquery.QueryOption
}

// with reads all inputs, opens all outputs and calls use under the time limit.
func (f *runFlags) with(ctx context.Context, use func(context.Context, prepared, io.Writer) error) error {
	if err := spareInputs(f.inputs(), append(f.reports.paths(), f.output, f.errorLog)...); err != nil {
		return err
	}
	query, queryErr := f.query.one(ctx)
	f.engine.implyUnlisted()
	engine, err := f.engine.open(ctx)
	if err != nil {
		return errors.Join(queryErr, err)
	}
	defer engine.Close()
	if queryErr != nil {
		return queryErr
	}
	options, err := f.query.options(query, engine.Prefixes())
	if err != nil {
		return err
	}
	if f.allowPartial {
		options = append(options, fedquery.WithPartialAnswers())
	}
	files := sideFiles{}
	defer files.close()
	if err := f.reports.open(files); err != nil {
		return err
	}
	if f.errorLog != "" {
		log, err := files.create(f.errorLog)
		if err != nil {
			return err
		}
		options = append(options, fedquery.WithErrorLog(log))
	}
	return writeOutput(f.output, packed(f.output, func(w io.Writer) error {
		err := within(ctx, f.timeout, func(ctx context.Context) error {
			return use(ctx, prepared{engine, query.text, options}, w)
		})
		if errors.Is(err, errTimeout) {
			return fmt.Errorf("%w; raise it, or see with --stats which member is slow", err)
		}
		return err
	}))
}

func (f *runFlags) inputs() []string {
	return slices.Concat(f.query.files, f.query.tables, f.engine.inputs())
}

// execute runs a query and prints its warnings and reports. The result is nil if it could not be planned.
func (f *runFlags) execute(ctx context.Context, q prepared, w io.Writer, format string) (*fedquery.Result, error) {
	stop := showProgress(func() string { return "planning" })
	result, err := q.engine.Query(ctx, q.text, q.options...)
	stop()
	if err != nil {
		return nil, err
	}
	defer result.Close()
	if err := f.reports.print(ctx, result, beforeRun); err != nil {
		return result, err
	}
	if f.reports.suppressResults {
		w, format = io.Discard, formatWithoutBuffer(result)
	}
	if !f.reports.skipExecution {
		err = withProgress(w, func() string { return progressOf(result.Stats()) }, func(w io.Writer) error { return result.Write(w, format) })
	}
	warn(result.Warnings()...)
	if reportErr := f.reports.print(ctx, result, afterRun); reportErr != nil {
		return result, reportErr
	}
	return result, err
}

func formatWithoutBuffer(result *fedquery.Result) string {
	if result.Form() == fedquery.FormTriples {
		return "ntriples"
	}
	return "tsv"
}

const resultFormats = "text, json, xml, csv, tsv, xlsx, parquet, ttl, ntriples, jsonld, rdfxml"

// resultFormat returns the format that --results names or, without it, the extension of -o.
func resultFormat(name, output string) (string, error) {
	if name != "" {
		if !isResultFormat(name) {
			return "", diag.Errorf("--results %q is not a format; use one of %s", name, resultFormats)
		}
		return name, nil
	}
	name = extension(output)
	if isResultFormat(name) {
		return name, nil
	}
	if format, err := syntax.FormatOfFile(output); err == nil {
		return format.Name(), nil
	}
	if name != "" {
		warn(output + ": the extension names no format, so the answer is written as text; choose with --results")
	}
	return "text", nil
}

func isResultFormat(name string) bool {
	_, forRows := results.FormatOfName(name)
	_, forTriples := syntax.FormatOfName(name)
	return forRows || forTriples
}

// extension returns a path's extension in lower case, without its dot and before any ".gz".
func extension(path string) string {
	return strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")), ".")
}
