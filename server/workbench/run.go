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
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
)

const (
	// A line has up to batchRows rows, and no row waits longer than batchDelay for its line.
	batchRows  = 1000
	batchDelay = 30 * time.Millisecond
)

// event is a line of a run's response. Head comes before any Rows, and the last line has End and Report.
type event struct {
	Head   *head   `json:"head,omitempty"`
	Rows   [][]any `json:"rows,omitempty"`
	Report *report `json:"report,omitempty"`
	End    *end    `json:"end,omitempty"`
}

type head struct {
	Form fedquery.Form `json:"form"`
	Vars []string      `json:"vars,omitempty"`
}

type end struct {
	// Outcome is "planned", "complete", "partial", "cancelled" or "failed".
	Outcome string `json:"outcome"`
	Cause   string `json:"cause,omitempty"`
	Boolean *bool  `json:"boolean,omitempty"`
}

var errCancelled = errors.New("the query was cancelled")

// cancel stops a run and leaves its response open, so that the last report shows the requests that were under way.
func (a *api) cancel(w http.ResponseWriter, r *http.Request) {
	if cancel, ok := a.running.Load(r.PathValue("id")); ok {
		cancel.(context.CancelCauseFunc)(errCancelled)
	}
	w.WriteHeader(http.StatusNoContent)
}

func (a *api) explain(w http.ResponseWriter, r *http.Request, text string) {
	a.follow(w, r, text, func(*lines, *fedquery.Result) (end, error) { return end{Outcome: "planned"}, nil })
}

func (a *api) run(w http.ResponseWriter, r *http.Request, text string) {
	a.follow(w, r, text, func(out *lines, result *fedquery.Result) (end, error) {
		out.send(event{Head: &head{result.Form(), result.Vars()}})
		boolean, err := stream(out, result)
		return end{Outcome: "complete", Boolean: boolean}, err
	})
}

// follow plans a query and hands it to use, and reports on its requests all the while.
func (a *api) follow(w http.ResponseWriter, r *http.Request, text string, use func(*lines, *fedquery.Result) (end, error)) {
	progress, out := &reporter{id: rand.Text(), began: time.Now()}, newLines(w)
	ctx, cancel := context.WithCancelCause(journal.WithWatch(r.Context(), &progress.watch))
	defer cancel(nil)
	a.running.Store(progress.id, cancel)
	defer a.running.Delete(progress.id)
	stopReports := progress.start(ctx, out)
	defer stopReports()

	var last end
	result, done, err := a.host.Query(r.WithContext(ctx), text)
	if err == nil {
		defer done()
		progress.planned(result)
		last, err = use(out, result)
		result.Close()
	}
	stopReports()
	final := progress.next(r.Context())
	switch {
	case result == nil && !out.begun && len(final.Requests) == 0:
		a.host.Fail(w, r, err)
		return
	case errors.Is(err, fedquery.ErrPartial):
		last.Outcome = "partial"
	case err != nil && errors.Is(context.Cause(ctx), errCancelled):
		last = end{Outcome: "cancelled"}
	case err != nil:
		// The host gives its reason for stopping a query, such as the time limit, as the context's cause.
		last = end{Outcome: "failed", Cause: cmp.Or(context.Cause(ctx), err).Error()}
	}
	out.send(event{Report: final, End: &last})
}

// stream runs the query, and sends its rows.
func stream(out *lines, result *fedquery.Result) (boolean *bool, err error) {
	var sender errgroup.Group
	defer func() { err = cmp.Or(sender.Wait(), err) }()
	rows := make(chan []any, batchRows)
	defer close(rows)
	sender.Go(panics.Guard(func() error {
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
