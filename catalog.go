package fedquery

import (
	"context"
	"encoding/json"
	"io"

	"github.com/fedquery/fedquery/internal/holdings"
	"github.com/fedquery/fedquery/summary"
)

// Catalog says what members hold. It is for writing queries: no answer depends on it.
type Catalog struct{ held *holdings.Catalog }

// Catalog describes the members with the given service IRIs or, with none, the local data and all members. It reads
// their mappings, schemas and summaries, and makes a few small requests to a member that has no summary. What it
// learns is kept for ten minutes. A member that fails is described as far as is known, and named in the warnings.
func (e *Engine) Catalog(ctx context.Context, serviceIRIs ...string) (*Catalog, error) {
	held, err := e.holdings.Catalog(ctx, serviceIRIs...)
	if err != nil {
		return nil, err
	}
	return &Catalog{held}, nil
}

// Terms returns the IRIs of the classes and predicates of all the catalog's members, sorted. Complete is false if some
// are known only from a sample, so that there may be more.
func (c *Catalog) Terms() (classes, predicates []string, complete bool) { return c.held.Terms() }

// Warnings name the members that could not be asked.
func (c *Catalog) Warnings() []string { return c.held.Warnings() }

// WriteJSON writes the whole catalog, as "fedquery describe --format json" does. Later releases may add fields.
func (c *Catalog) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(c.held) }

func (e *Engine) newSurvey(hasHome bool) *holdings.Survey {
	options := holdings.Options{Members: e.catalog, Prefixes: e.prefixes, HasData: e.hasLocalData()}
	if hasHome {
		options.Home = e.at
	}
	options.Ask = func(ctx context.Context, query string, take func(summary.Row)) error {
		return e.eachRow(ctx, query, func(row Row) error {
			take(row)
			return nil
		}, WithKeepOrder())
	}
	return holdings.New(options)
}
