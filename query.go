package fedquery

import (
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/fedquery/fedquery/exec"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/langtag"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/planner"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// QueryOption changes how one query is read or run.
type QueryOption func(*querySettings)

type querySettings struct {
	parsing sparql.Options
	planner.Options
	dataset      *algebra.Dataset
	rejects      io.Writer
	allowPartial bool
}

// WithFile names the query's file in errors.
func WithFile(name string) QueryOption { return func(s *querySettings) { s.parsing.File = name } }

// WithBase sets the IRI against which the query's relative IRIs resolve.
func WithBase(iri string) QueryOption { return func(s *querySettings) { s.parsing.Base = iri } }

// WithValues joins a table as if it were a VALUES block at the start of the query's WHERE clause.
// Each row has a term for each variable, the zero Term for UNDEF.
func WithValues(vars []string, rows [][]rdf.Term) QueryOption {
	return func(s *querySettings) {
		s.parsing.Tables = append(s.parsing.Tables, &algebra.Values{Vars: vars, Rows: rows})
	}
}

// WithBinding gives a variable a value throughout the query, inside SERVICE clauses too. The value never becomes
// query text, so this is the safe way to put untrusted input into a query.
func WithBinding(name string, value rdf.Term) QueryOption {
	return func(s *querySettings) {
		WithValues([]string{name}, [][]rdf.Term{{value}})(s)
		if s.Bindings == nil {
			s.Bindings = map[string]rdf.Term{}
		}
		s.Bindings[name] = value
	}
}

// WithParameters replaces the values of each block of the form VALUES $name { … } whose name is in the map. So a query
// has its own defaults. As with [WithBinding], the values never become query text.
func WithParameters(values map[string][]rdf.Term) QueryOption {
	return func(s *querySettings) {
		s.parsing.OnParameter = func(name string, defaults []rdf.Term) []rdf.Term {
			if given, ok := values[name]; ok {
				return given
			}
			return defaults
		}
	}
}

// WithDataset replaces the query's FROM and FROM NAMED clauses.
func WithDataset(defaultGraphs, namedGraphs []string) QueryOption {
	return func(s *querySettings) { s.dataset = &algebra.Dataset{Default: defaultGraphs, Named: namedGraphs} }
}

// WithKeepOrder joins clauses in the order of the query's text, and asks for no estimates to do better.
func WithKeepOrder() QueryOption { return func(s *querySettings) { s.KeepOrder = true } }

// WithPartialAnswers lets the query go on when a member fails. The answer then ends with [ErrPartial], and a warning
// says whether rows are only missing or may be wrong, as under OPTIONAL, MINUS and aggregates.
func WithPartialAnswers() QueryOption { return func(s *querySettings) { s.allowPartial = true } }

// WithErrorLog writes a line of JSON to w for each row that is skipped or that PARAMS rejects.
func WithErrorLog(w io.Writer) QueryOption { return func(s *querySettings) { s.rejects = w } }

// Query parses and plans a query, which may ask members for estimates. The query runs while its Result is read, until
// ctx ends. A Result that is not read to its end must be closed.
func (e *Engine) Query(ctx context.Context, text string, options ...QueryOption) (*Result, error) {
	return e.prepare(ctx, text, planner.Options{}, options)
}

// Explain returns the plan for a query without running it. It asks members for estimates, as Query does.
func (e *Engine) Explain(ctx context.Context, text string, options ...QueryOption) (*Plan, error) {
	result, err := e.prepare(ctx, text, planner.Options{WaitForAllProbes: true}, options)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return result.Plan(ctx), nil
}

// Check parses and plans a query without making any request, and returns its warnings.
func (e *Engine) Check(text string, options ...QueryOption) (warnings []string, err error) {
	result, err := e.prepare(context.Background(), text, planner.Options{Offline: true}, options)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return result.Warnings(), nil
}

func (e *Engine) prepare(ctx context.Context, text string, mode planner.Options, options []QueryOption) (*Result, error) {
	settings := querySettings{Options: mode, parsing: sparql.Options{Prefixes: e.prefixes}}
	for _, option := range options {
		option(&settings)
	}
	r := &Result{engine: e, began: time.Now(), execution: exec.New(e.maxMemory), journal: &journal.Journal{}}
	r.execution.AllowPartial = settings.allowPartial
	ctx = journal.With(ctx, r.journal)
	settings.parsing.OnLanguageTag = func(spelling string) { langtag.Note(ctx, spelling) }
	var err error
	if r.query, err = settings.parse(text); err != nil {
		return nil, err
	}
	if settings.rejects != nil {
		r.journal.WriteRejectsTo(settings.rejects)
	}
	if r.data, err = e.data.Current(ctx); err != nil {
		return nil, err
	}
	settings.Home = e.at
	if e.tables != nil {
		if settings.Home, err = e.catalog.LocalHome(ctx, e.tables, r.data); err != nil {
			return nil, err
		}
		settings.HomeIsLocal, r.data = true, nil
	}
	r.data = choose(r.data, r.query.Dataset, r.journal)
	settings.Catalog, settings.Statistics, settings.Data = e.catalog, &e.statistics, r.data
	settings.Summaries, settings.Knobs = e.catalog.Summary, tuning.From(ctx)

	r.ctx, r.cancel = context.WithCancel(ctx)
	r.journal.EndsWith(r.ctx)
	if r.plan, err = planner.Make(r.ctx, r.query, settings.Options); err != nil {
		r.cancel()
		return nil, inFile(err, settings.parsing.File)
	}
	// Under a LIMIT, waiting for all keys could take many more requests than the cache saves.
	r.execution.Repeatable = e.resumable && !plan.Any(r.plan.Root, func(node plan.Node) bool { _, ok := node.(*plan.Slice); return ok })
	r.planned = time.Since(r.began)
	return r, nil
}

func (s *querySettings) parse(text string) (*algebra.Query, error) {
	for _, table := range s.parsing.Tables {
		if len(algebra.Possible(table)) != len(table.Vars) ||
			slices.ContainsFunc(table.Rows, func(row []rdf.Term) bool { return len(row) != len(table.Vars) }) {
			return nil, diag.Errorf("a table of values needs distinct variables, and a term for each of them in every row")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Bindings)) {
		if value := s.Bindings[name]; value.IsZero() || len(algebra.TermVars(value)) > 0 {
			return nil, diag.Errorf("?%s cannot be bound to %v, which is not a value", name, value)
		}
	}
	query, err := sparql.Parse(text, s.parsing)
	if err == nil && s.dataset != nil {
		query.Dataset = s.dataset
	}
	return query, err
}

// inFile names the query's file in a fault that the planner found, since the planner sees no text.
func inFile(err error, file string) error {
	if fault, ok := err.(*diag.Error); ok && fault.File == "" { //nolint:errorlint // A wrapped fault is not the query's.
		return diag.At(diag.Position{File: file}, "%s", fault.Message)
	}
	return err
}
