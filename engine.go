package fedquery

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/holdings"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

const defaultMaxMemory = 1 << 30

// Options say what an Engine queries. The zero Options give an engine with no members and no data.
type Options struct {
	// Descriptions are the paths of federation descriptions, which are merged.
	Descriptions []string
	// Overlays add members to the descriptions and override their settings.
	Overlays []federation.Overlay
	// ExecID replaces {{execId}} in the descriptions' addresses. The default is the time and a random part.
	ExecID string
	// Members are further members, described in Go.
	Members []federation.Member
	// Custom maps service IRIs to members of the application's own kinds. The engine closes them.
	Custom map[string]members.Member
	// AllowUnlisted takes any other HTTP(S) IRI in a SERVICE clause for a public SPARQL endpoint.
	AllowUnlisted bool
	// RestrictForwarding sends a nested SERVICE clause to a SPARQL member only if its PassServices list the IRI.
	// Set it if queries come from people who must not make members call other addresses.
	RestrictForwarding bool

	// Data and Graphs are the files and folders that make up the local dataset, which patterns outside SERVICE then
	// match. CSV, XLSX, JSON, XML and Parquet have a default view, in the namespace of the default prefix ":".
	// A query reads them again if one has changed. If that fails for RDF, it warns and uses the last good data.
	Data   []string
	Graphs []GraphFile
	// FetchContexts allows JSON-LD data to load remote contexts.
	FetchContexts bool
	// At names the members or endpoints that patterns outside SERVICE match if there is no local dataset.
	// The default is all members that need no parameters. Patterns match the set union of their graphs.
	At []string
	// Summary is the path of a file that [Profile.WriteSummary] has written. It spares most requests in finding the
	// members that can match such a pattern.
	Summary string

	// Prefixes maps prefixes, without their colon, to namespaces. With those of the descriptions they are the defaults
	// of every query.
	Prefixes map[string]string
	// MaxMemory is how many bytes the buffers of one query may hold. The default is 1 GiB.
	MaxMemory int64

	// CacheMemory is how many bytes of members' replies are kept in memory, for as long as their HTTP headers or the
	// member's CacheLifetime allow. The default is none.
	CacheMemory int64
	// CacheDir is a folder that keeps replies between runs, so that a job that failed does not repeat its finished
	// calls. With it, a reply whose headers give no lifetime holds for 12 hours. It also keeps the estimates that order joins.
	CacheDir string
	// NoCache turns off every cache of replies, and the sharing of identical requests that are in flight.
	NoCache bool
	// Redis is the URL of a Redis or Valkey server. Engines that have the same one share a cache, and members' parallel
	// and rate limits. While it is out of reach each keeps the limits for itself.
	Redis string
}

// GraphFile is a file whose triples form a named graph.
type GraphFile struct{ IRI, Path string }

// Engine answers queries over one federation. Members' limits hold across all its queries.
type Engine struct {
	catalog    *catalog.Catalog
	data       *catalog.Data
	tables     *catalog.Tables
	at         []*plan.Member
	prefixes   map[string]string
	warnings   []string
	maxMemory  int64
	resumable  bool
	statistics stats.Cache
	holdings   *holdings.Survey
}

func init() {
	catalog.Of = func(engine any) *catalog.Catalog { return engine.(*Engine).catalog }
	holdings.Of = func(engine any) *holdings.Survey { return engine.(*Engine).holdings }
}

// Open reads the descriptions and the data. It makes no request to a member. Its error lists every problem found.
func Open(options Options) (*Engine, error) {
	if options.Summary == "" {
		return open(options)
	}
	awaitSummary := summary.OpenAhead(options.Summary)
	e, err := open(options)
	stored, summaryErr := awaitSummary()
	switch {
	case err == nil && summaryErr == nil:
		e.warnings = append(e.warnings, e.catalog.UseSummary(options.Summary, stored, e.at)...)
		return e, nil
	case err == nil:
		err = e.Close()
	case summaryErr == nil:
		summaryErr = stored.Close()
	}
	return nil, errors.Join(err, summaryErr)
}

// open opens all but the summary.
func open(options Options) (*Engine, error) {
	sources := federation.Sources{Descriptions: options.Descriptions, Overlays: options.Overlays, ExecID: options.ExecID}
	described, descriptionErr := sources.Load()
	var graphs []catalog.GraphFile
	for _, file := range options.Graphs {
		graphs = append(graphs, catalog.GraphFile(file))
	}
	tables, paths, graphs, tablesErr := catalog.SplitData(options.Data, graphs)
	data, dataErr := catalog.LoadData(paths, graphs, options.FetchContexts)
	if err := errors.Join(descriptionErr, tablesErr, dataErr); err != nil {
		return nil, err
	}
	if options.MaxMemory < 0 {
		return nil, diag.Errorf("the memory limit must be positive")
	}
	e := &Engine{
		data: data, tables: tables, prefixes: map[string]string{}, warnings: described.Warnings,
		maxMemory: cmp.Or(options.MaxMemory, defaultMaxMemory),
	}
	if tables != nil {
		e.prefixes[""], e.warnings = catalog.TablesNamespace, append(e.warnings, tables.Warnings...)
	}
	maps.Copy(e.prefixes, described.Prefixes)
	maps.Copy(e.prefixes, options.Prefixes)
	if options.NoCache {
		options.CacheDir, options.CacheMemory = "", 0
	}
	if e.resumable = options.CacheDir != ""; e.resumable {
		e.statistics.KeepIn(options.CacheDir)
	}
	listed, err := catalog.New(append(described.Members, options.Members...), catalog.Options{
		Sources: sources, Custom: options.Custom,
		AllowUnlisted: options.AllowUnlisted, RestrictForwarding: options.RestrictForwarding,
		CacheMemory: options.CacheMemory, CacheDir: options.CacheDir, Redis: options.Redis, NoCache: options.NoCache,
	})
	if err != nil {
		return nil, err
	}
	e.catalog = listed
	for _, iri := range options.At {
		member, err := e.catalog.Home(iri)
		if err != nil {
			return nil, errors.Join(err, e.Close())
		}
		if !slices.Contains(e.at, member) {
			e.at = append(e.at, member)
		}
	}
	if len(options.At) == 0 {
		e.at = e.catalog.Union()
	} else if e.hasLocalData() {
		e.warnings = append(e.warnings, "patterns outside SERVICE match the local data, so --at has no effect")
	}
	e.holdings = e.newSurvey(len(options.At) > 0)
	return e, nil
}

func (e *Engine) hasLocalData() bool { return e.data != nil || e.tables != nil }

// Warnings returns what was ignored or is doubtful in the descriptions and options.
func (e *Engine) Warnings() []string { return slices.Clone(e.warnings) }

// Prefixes returns the default prefixes of queries.
func (e *Engine) Prefixes() map[string]string { return maps.Clone(e.prefixes) }

// Close releases the members' connections. Queries should have ended.
func (e *Engine) Close() error {
	e.statistics.Save()
	return e.catalog.Close()
}

// choose returns the dataset that FROM clauses pick from the local graphs. It never fetches an IRI.
func choose(data *graph.Dataset, from *algebra.Dataset, j *journal.Journal) *graph.Dataset {
	if data == nil || from == nil {
		return data
	}
	chosen, missing := data.Choose(from.Default, from.Named)
	for _, name := range missing {
		j.Warn("there is no graph <%s>, so it counts as empty; load it with --graph", name)
	}
	return chosen
}
