package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/cmd/fedquery/internal/fetch"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/table"
)

func init() { register(fetchCommand) }

type fetchFlags struct {
	engine                           engineFlags
	job                              fetch.Job
	member, values, output, errorLog string
	parameters                       []string
	timeout                          time.Duration
}

func fetchCommand() *cobra.Command {
	var f fetchFlags
	command := &cobra.Command{
		Use:   "fetch --fd FILE --member IRI",
		Short: "Preview or save what a web API or file member sends",
		Long:  "Show a member's request and raw reply beside the triples that it maps to. With -o, save the replies or files instead.",
		Example: `  fedquery fetch --fd federation.ttl --member ex:airports --param country=AT
  fedquery fetch --fd federation.ttl --member ex:airports --values countries.csv -o replies/`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command.Context()) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	f.engine.addDescriptions(flags)
	flags.StringVar(&f.member, "member", "", "the member's service `IRI`, or a prefixed name for it")
	flags.StringArrayVar(&f.parameters, "param", nil, "give a parameter a value, as `NAME=VALUE` (repeatable)")
	flags.StringVar(&f.values, "values", "", "make a call for each row of a CSV `FILE` whose header names parameters")
	flags.StringArrayVar(&f.job.Bodies, "body", nil, "make a call with the file at `PATH` as its body, or with each file below it (repeatable)")
	flags.BoolVar(&f.job.AllowWrites, "allow-writes", false, "make a call that changes something, such as a PUT")
	flags.StringVarP(&f.output, "output-file", "o", "", "save to `PATH`: a directory, a file, or - for standard output")
	flags.IntVar(&f.job.Lines, "lines", 20, "show `N` lines of each reply and of its triples, or all lines and pages for 0")
	flags.StringVar(&f.job.CacheDir, "cache-dir", "", "keep a file member's downloads in `DIR`, and fetch only those that have changed")
	flags.DurationVar(&f.timeout, "timeout", 0, "fail if it takes longer than a `TIME` such as 30s")
	flags.StringVar(&f.errorLog, "errors", "", "write a line of JSON to `FILE` for each call or file that is skipped")
	return command
}

func (f *fetchFlags) run(ctx context.Context) (err error) {
	if f.job.Lines < 0 {
		return diag.Errorf("--lines %d is negative; give 0 for all lines", f.job.Lines)
	}
	if f.job.Member, err = f.findMember(ctx); err != nil {
		return err
	}
	if f.job.Values, err = f.readParameters(); err != nil {
		return err
	}
	log, files := &journal.Journal{}, sideFiles{}
	defer files.close()
	if f.errorLog != "" {
		rejects, err := files.create(f.errorLog)
		if err != nil {
			return err
		}
		log.WriteRejectsTo(rejects)
	}
	var saved atomic.Int64
	err = withProgress(streamOf(os.Stdout), func() string { return count(saved.Load(), "file") + " saved" }, func(out io.Writer) error {
		f.job.Preview = writerFunc(func(p []byte) (int, error) {
			_, err := io.WriteString(out, harmless(string(p)))
			return len(p), err
		})
		f.job.InOrder = f.output == "-"
		if f.output != "" {
			f.job.Save = func(name fetch.Name, content io.Reader) error {
				defer saved.Add(1)
				return f.save(out, name, content)
			}
		}
		return within(journal.With(ctx, log), f.timeout, f.job.Run)
	})
	warn(log.Warnings()...)
	switch {
	case err != nil:
		return &fedquery.MemberError{Member: f.job.Member.ServiceIRIs[0], Err: err}
	case log.Partial():
		return fedquery.ErrPartial
	}
	return nil
}

func (f *fetchFlags) findMember(ctx context.Context) (federation.Member, error) {
	options, err := f.engine.resolve(ctx)
	if err != nil {
		return federation.Member{}, err
	}
	described, err := federation.Sources{Descriptions: options.Descriptions, Overlays: options.Overlays, ExecID: options.ExecID}.Load()
	if err != nil {
		return federation.Member{}, err
	}
	warn(described.Warnings...)
	return chooseMember(f.member, described.Prefixes, described.Members, func(m federation.Member) []string { return m.ServiceIRIs })
}

// readParameters returns the values of each call: those of --param, with those of each row of --values.
func (f *fetchFlags) readParameters() ([]map[string]string, error) {
	fixed := map[string]string{}
	for _, text := range f.parameters {
		name, value, ok := strings.Cut(text, "=")
		if _, twice := fixed[name]; !ok || twice {
			return nil, diag.Errorf("--param %q needs the form NAME=VALUE, with a name that is given only once; for several calls use --values", text)
		}
		fixed[name] = value
	}
	if f.values == "" {
		return []map[string]string{fixed}, nil
	}
	var names []string
	for _, parameter := range f.job.Member.Parameters {
		names = append(names, parameter.Name)
	}
	calls, err := readCalls(f.values, names, fixed)
	if err != nil {
		return nil, tableFault(f.values, err)
	}
	return calls, nil
}

func readCalls(path string, names []string, fixed map[string]string) (calls []map[string]string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := table.CSV(file, table.Options{File: path, Columns: names, Warn: func(message string) { warn(path + ": " + message) }})
	if err != nil {
		return nil, err
	}
	columns := map[int]string{}
	for _, name := range names {
		if !reader.Has(name) {
			continue
		}
		column, err := reader.Column(name)
		if _, twice := fixed[name]; twice {
			err = diag.At(diag.Position{File: path}, "--param gives %q a value too; remove that or the column", name)
		}
		if columns[column] = name; err != nil {
			return nil, err
		}
	}
	if len(columns) == 0 {
		return nil, diag.At(diag.Position{File: path}, "none of its columns %q is one of the member's parameters, which are %q", reader.Header, names)
	}
	for column, title := range reader.Header {
		if columns[column] == "" && title != "" {
			warn(fmt.Sprintf("%s: the column %q is left out, as the member has no such parameter", path, title))
		}
	}
	for {
		row, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF) && len(calls) == 0:
			return nil, diag.At(diag.Position{File: path}, "it has no row below its header, so there is no call to make")
		case errors.Is(err, io.EOF):
			return calls, nil
		case err != nil:
			return nil, err
		}
		values := maps.Clone(fixed)
		for column, name := range columns {
			if row.Cells[column] != "" {
				values[name] = row.Cells[column]
			}
		}
		calls = append(calls, values)
	}
}

// save stores one reply or file, and prints where.
func (f *fetchFlags) save(out io.Writer, name fetch.Name, content io.Reader) error {
	write := func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	}
	if f.output == "-" {
		return write(out)
	}
	path, err := savePath(withExecID(f.output), name)
	if name.Partial {
		path += ".partial"
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = writeOutput(path, write)
	}
	if err == nil {
		_, err = fmt.Fprintln(out, strings.TrimSpace(oneLine(path)+"\t"+oneLine(name.Origin)))
	}
	return err
}

// savePath takes the target for a file if it is one or, not existing, has an extension.
func savePath(target string, name fetch.Name) (string, error) {
	isFile := filepath.Ext(target) != ""
	if info, err := os.Stat(target); err == nil {
		isFile = !info.IsDir()
	}
	switch own := filepath.FromSlash(name.In(name.Own)); {
	case isFile && name.Several && name.Number == "":
		return "", diag.Errorf("there are several files, and -o %s names one; give a directory, with / at its end", target)
	case isFile:
		return name.In(target), nil
	case !filepath.IsLocal(own):
		return "", fmt.Errorf("%q cannot be the name of a file here", name.Own)
	default:
		return filepath.Join(target, own), nil
	}
}
