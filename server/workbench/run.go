package workbench

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/rdf"
)

const (
	// A line has up to batchRows rows, and no row waits longer than batchDelay for its line.
	batchRows  = 1000
	batchDelay = 30 * time.Millisecond
	// reportDelay is the least time between two reports of progress.
	reportDelay = 250 * time.Millisecond
	// planTimeout bounds the request for a member's schema that showing a plan may need.
	planTimeout = 2 * time.Second
)

// event is a line of a run's response. The first has Head, and the last has End and Report.
type event struct {
	Head   *head   `json:"head,omitempty"`
	Rows   [][]any `json:"rows,omitempty"`
	Report *report `json:"report,omitempty"`
	End    *end    `json:"end,omitempty"`
}

type head struct {
	// ID is what cancel takes. Only the run's own client knows it.
	ID   string        `json:"id"`
	Form fedquery.Form `json:"form"`
	Vars []string      `json:"vars,omitempty"`
}

type report struct {
	Plan     *fedquery.Plan `json:"plan"`
	Stats    fedquery.Stats `json:"stats"`
	Warnings []string       `json:"warnings,omitempty"`
}

type end struct {
	// Outcome is "complete", "partial", "cancelled" or "failed".
	Outcome string `json:"outcome"`
	Cause   string `json:"cause,omitempty"`
	Boolean *bool  `json:"boolean,omitempty"`
}

var errCancelled = errors.New("the query was cancelled")

func reportOf(ctx context.Context, result *fedquery.Result) *report {
	ctx, cancel := context.WithTimeout(ctx, planTimeout)
	defer cancel()
	return &report{result.Plan(ctx), result.Stats(), result.Warnings()}
}

func (a *api) explain(w http.ResponseWriter, r *http.Request, text string) {
	result, done, err := a.host.Query(r, text)
	if err != nil {
		a.host.Fail(w, r, err)
		return
	}
	defer done()
	defer result.Close()
	reply(w, reportOf(r.Context(), result))
}

// cancel stops a run and leaves its response open, so that the last report shows the requests that were under way.
func (a *api) cancel(w http.ResponseWriter, r *http.Request) {
	if cancel, ok := a.running.Load(r.PathValue("id")); ok {
		cancel.(context.CancelCauseFunc)(errCancelled)
	}
	w.WriteHeader(http.StatusNoContent)
}

func (a *api) run(w http.ResponseWriter, r *http.Request, text string) {
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	result, done, err := a.host.Query(r.WithContext(ctx), text)
	if err != nil {
		a.host.Fail(w, r, err)
		return
	}
	defer done()
	defer result.Close()
	id := rand.Text()
	a.running.Store(id, cancel)
	defer a.running.Delete(id)

	out := newLines(w)
	out.send(event{Head: &head{id, result.Form(), result.Vars()}})
	boolean, err := stream(ctx, out, result)
	last := end{Outcome: "complete", Boolean: boolean}
	switch {
	case errors.Is(err, fedquery.ErrPartial):
		last.Outcome = "partial"
	case err != nil && errors.Is(context.Cause(ctx), errCancelled):
		last = end{Outcome: "cancelled"}
	case err != nil:
		// The host gives its reason for stopping a query, such as the time limit, as the context's cause.
		last = end{Outcome: "failed", Cause: cmp.Or(context.Cause(ctx), err).Error()}
	}
	out.send(event{Report: reportOf(r.Context(), result), End: &last})
}

// stream runs the query, and sends its rows and reports of its progress.
func stream(ctx context.Context, out *lines, result *fedquery.Result) (boolean *bool, err error) {
	var senders errgroup.Group
	defer func() { err = cmp.Or(senders.Wait(), err) }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rows := make(chan []any, batchRows)
	defer close(rows)
	senders.Go(panics.Guard(func() error {
		// After a panic the query is stopped, and must not be left waiting for its rows to be taken.
		defer func() {
			result.Close()
			for range rows {
				continue
			}
		}()
		sendRows(out, rows)
		return nil
	}))
	senders.Go(panics.Guard(func() error {
		sendReports(ctx, out, result)
		return nil
	}))

	switch result.Form() {
	case fedquery.FormBoolean:
		answer, err := result.Boolean()
		return &answer, err
	case fedquery.FormTriples:
		for triple, err := range result.Triples() {
			if err != nil {
				return nil, err
			}
			rows <- cells(triple.Subject, triple.Predicate, triple.Object)
		}
	default:
		for row, err := range result.Rows() {
			if err != nil {
				return nil, err
			}
			rows <- cells(row.Terms()...)
		}
	}
	return nil, nil
}

func sendRows(out *lines, rows <-chan []any) {
	for first := range rows {
		batch, due := [][]any{first}, time.After(batchDelay)
		for more := true; more && len(batch) < batchRows; {
			var row []any
			select {
			case row, more = <-rows:
			case <-due:
				more = false
			}
			if more {
				batch = append(batch, row)
			}
		}
		out.send(event{Rows: batch})
	}
}

func sendReports(ctx context.Context, out *lines, result *fedquery.Result) {
	for delay := reportDelay; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
		progress := reportOf(ctx, result)
		out.send(event{Report: progress})
		// A report lists every request, so long ones come less often.
		delay = reportDelay + time.Duration(len(progress.Stats.Requests))*time.Millisecond/2
	}
}

// cell is a term other than a plain string, which is a JSON string, and no value, which is null.
type cell struct {
	Kind      string `json:"kind"`
	Value     string `json:"value"`
	Datatype  string `json:"datatype,omitempty"`
	Language  string `json:"language,omitempty"`
	Direction string `json:"direction,omitempty"`
}

func cells(terms ...rdf.Term) []any {
	row := make([]any, len(terms))
	for i, term := range terms {
		switch {
		case term.IsIRI():
			row[i] = cell{Kind: "iri", Value: term.Value()}
		case term.IsBlank():
			row[i] = cell{Kind: "blank", Value: term.String()}
		case term.IsTriple():
			row[i] = cell{Kind: "triple", Value: term.String()}
		case term.Datatype() == rdf.XSDString:
			row[i] = term.Value()
		case term.IsLiteral():
			row[i] = cell{"literal", term.Value(), term.Datatype(), term.Language(), term.Direction()}
		}
	}
	return row
}
