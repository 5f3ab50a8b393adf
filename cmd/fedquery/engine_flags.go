package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/sparql"
)

// engineFlags are the flags that say what an engine queries. A command adds the groups that it has a use for, and may
// set options itself before it calls open.
type engineFlags struct {
	options                fedquery.Options
	graphs, prefixes       []string
	maxMemory, cacheMemory string
	overlays               overlayFlags
}

// addDescriptions adds --fd and its overlays.
func (f *engineFlags) addDescriptions(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.options.Descriptions, "fd", nil, "read a federation description from `FILE` (repeatable)")
	f.overlays.add(flags)
}

// addData adds the flags of the local dataset.
func (f *engineFlags) addData(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.options.Data, "data", nil,
		"match patterns outside SERVICE in `FILE`: RDF, CSV, XLSX, JSON, XML, Parquet or a folder (repeatable)")
	flags.StringArrayVar(&f.graphs, "graph", nil, "load a named graph, given as `IRI=FILE` (repeatable)")
	flags.BoolVar(&f.options.FetchContexts, "fetch-contexts", false, "let JSON-LD data load remote contexts")
}

// addAll adds every flag of a command that takes queries.
func (f *engineFlags) addAll(flags *pflag.FlagSet) {
	f.addDescriptions(flags)
	f.addData(flags)
	flags.StringArrayVar(&f.options.At, "at", nil, "send the patterns outside SERVICE to the member or endpoint `IRI` (repeatable)")
	flags.BoolVar(&f.options.AllowUnlisted, "allow-unlisted", false, "take a SERVICE IRI that is not described for a SPARQL endpoint")
	flags.StringVar(&f.options.Summary, "summary", "", "choose members by the summary in `FILE`, which fedquery profile writes")
	flags.StringArrayVar(&f.prefixes, "prefixes", nil, "read default prefixes from `FILE` (repeatable)")
	flags.StringVar(&f.maxMemory, "max-memory", "1GiB", "the most that a query's buffers may hold, as a `SIZE`")
	flags.StringVar(&f.options.CacheDir, "cache-dir", "", "keep members' replies in `DIR`, so that another run does not repeat finished calls")
	flags.BoolVar(&f.options.NoCache, "no-cache", false, "use no cached reply, and do not share identical requests")
	flags.StringVar(&f.options.Redis, "redis", "", "share the cache and members' limits with other processes through the Redis at `URL`")
}

// namesNothing reports whether the flags give no member and no data.
func (f *engineFlags) namesNothing() bool {
	return len(f.options.Descriptions)+len(f.options.Data)+len(f.graphs)+len(f.options.At) == 0
}

// implyUnlisted lets a query name any endpoint if there is no description. A server must not call it.
func (f *engineFlags) implyUnlisted() {
	f.options.AllowUnlisted = f.options.AllowUnlisted || len(f.options.Descriptions) == 0
}

// resolve returns the options that the flags give, as far as they can be read, and every problem.
func (f *engineFlags) resolve(ctx context.Context) (fedquery.Options, error) {
	options := f.options
	var problems []error
	for _, text := range f.graphs {
		graph, err := parseGraph(text)
		if problems = append(problems, err); err == nil {
			options.Graphs = append(options.Graphs, graph)
		}
	}
	prefixes, err := readPrefixes(ctx, f.prefixes)
	problems = append(problems, err)
	if len(prefixes) > 0 {
		options.Prefixes = prefixes
	}
	for _, path := range slices.Concat(options.Descriptions, options.Data) {
		if strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://") {
			problems = append(problems, diag.Errorf("--fd and --data take files, not addresses; download it first, or name an endpoint with --at"))
		} else if name := extension(path); (name == "csv" || name == "tsv") && slices.Contains(options.Descriptions, path) {
			problems = append(problems, diag.Errorf("%s is a table; give it with --data, or draft a member for it with fedquery init", path))
		}
	}
	for _, path := range options.Data {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			warn(path + ": the file is empty")
		}
	}
	if f.cacheMemory != "" {
		options.CacheMemory, err = parseSize("--cache-memory", f.cacheMemory)
		problems = append(problems, err)
	}
	if f.maxMemory != "" {
		options.MaxMemory, err = parseSize("--max-memory", f.maxMemory)
		problems = append(problems, err)
	}
	if err = errors.Join(problems...); err == nil {
		err = f.overlays.resolve(ctx, &options)
	}
	return options, err
}

// open opens the engine and prints its warnings. Its error lists every problem.
func (f *engineFlags) open(ctx context.Context) (*fedquery.Engine, error) {
	options, problems := f.resolve(ctx)
	stop := showProgress(func() string { return "reading the files" })
	engine, err := interruptibly(ctx, func() (*fedquery.Engine, error) { return fedquery.Open(options) })
	stop()
	if err := errors.Join(problems, err); err != nil {
		if engine != nil {
			_ = engine.Close()
		}
		return nil, err
	}
	warn(engine.Warnings()...)
	return engine, nil
}

// inputs returns the paths of the files that the flags name.
func (f *engineFlags) inputs() []string {
	paths := slices.Concat(f.options.Descriptions, f.options.Data, f.prefixes, []string{f.options.Summary})
	for _, text := range f.graphs {
		graph, _ := parseGraph(text)
		paths = append(paths, graph.Path)
	}
	return paths
}

// readPrefixes returns the prefixes that can be read. A later file overrides an earlier one.
func readPrefixes(ctx context.Context, paths []string) (map[string]string, error) {
	prefixes := map[string]string{}
	var problems []error
	for _, path := range paths {
		text, err := readText(ctx, path)
		if err == nil {
			var more map[string]string
			more, err = sparql.ParsePrefixes(text, path)
			maps.Copy(prefixes, more)
		}
		problems = append(problems, err)
	}
	return prefixes, errors.Join(problems...)
}

// parseGraph splits IRI=FILE. Both may hold "=", so the longest tail that names a file is the file.
func parseGraph(text string) (graph fedquery.GraphFile, err error) {
	for i, r := range text {
		if r == '=' {
			graph = fedquery.GraphFile{IRI: bareIRI(text[:i]), Path: text[i+1:]}
			if _, err := os.Stat(graph.Path); err == nil {
				break
			}
		}
	}
	if graph.IRI == "" || graph.Path == "" {
		return graph, diag.Errorf("--graph %q is not of the form IRI=FILE", text)
	}
	return graph, nil
}

func bareIRI(text string) string { return strings.TrimSuffix(strings.TrimPrefix(text, "<"), ">") }

func parseSize(flag, text string) (int64, error) {
	units := map[string]float64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	size := number * units[strings.ToLower(text[len(digits):])]
	if err == nil && size >= 1 && size < 1<<62 {
		return int64(size), nil
	}
	return 0, diag.Errorf("%s %q is not a size such as 512MiB or 2GiB", flag, text)
}

// readText returns the content of a file, or of standard input for "-".
func readText(ctx context.Context, path string) (string, error) {
	content, err := interruptibly(ctx, func() ([]byte, error) {
		if path == "-" {
			return limits.Query.ReadAll(charset.NewReader(os.Stdin, ""), "its text")
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return limits.Query.ReadAll(charset.NewReader(file, ""), "its text")
	})
	if err != nil {
		return "", fileFault("read", path, err)
	}
	return string(content), nil
}
