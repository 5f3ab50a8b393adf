package workbench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/sparql"
)

const (
	probeTimeout = 10 * time.Second
	// busyAfter is how long a probe waits for the member's limits before the member is called busy.
	busyAfter = time.Second
)

type info struct {
	Members  []member          `json:"members"`
	Prefixes map[string]string `json:"prefixes"`
	// WellKnown are prefixes that a query has to declare.
	WellKnown map[string]string `json:"wellKnown"`
	Examples  []Example         `json:"examples"`
	Warnings  []string          `json:"warnings"`
}

type member struct {
	IRIs       []string    `json:"iris"`
	Kind       string      `json:"kind"`
	Limit      int         `json:"limit"`
	Parameters []parameter `json:"parameters"`
}

type parameter struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
	Datatype string `json:"datatype"`
}

func (a *api) info(w http.ResponseWriter, r *http.Request) {
	engine, done := a.host.Engine()
	defer done()
	all := info{
		Members: []member{}, Prefixes: engine.Prefixes(), WellKnown: sparql.WellKnownPrefixes(),
		Examples: append([]Example{}, a.examples...), Warnings: append([]string{}, engine.Warnings()...),
	}
	all.Examples = append(all.Examples, a.host.StoredQueries(r)...)
	for _, m := range engine.Members() {
		parameters := []parameter{}
		for _, p := range m.Parameters {
			parameters = append(parameters, parameter{p.Name, p.Required, p.Datatype})
		}
		all.Members = append(all.Members, member{m.ServiceIRIs, m.Kind, max(m.Parallel, 1), parameters})
	}
	reply(w, all)
}

type health struct {
	Member string `json:"member"`
	// State is "up", "down", "busy" with other requests, or "unasked" for a member that needs parameters.
	State string        `json:"state"`
	Took  time.Duration `json:"took"`
	Cause string        `json:"cause,omitempty"`
}

// health sends a line for each member as its probe ends. It is one response because a browser opens few connections
// to a server, and slow probes must not use them up.
func (a *api) health(w http.ResponseWriter, r *http.Request) {
	engine, done := a.host.Engine()
	defer done()
	out := newLines(w)
	var probes errgroup.Group
	for _, m := range engine.Members() {
		probes.Go(panics.Guard(func() error {
			probe(r.Context(), engine, m.ServiceIRIs[0], out)
			return nil
		}))
	}
	if err := probes.Wait(); err != nil {
		panic(err) // The host deals with a handler's panic.
	}
}

func probe(ctx context.Context, engine *fedquery.Engine, iri string, out *lines) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var watch journal.Watch
	began, ended := time.Now(), make(chan error, 1)
	go func() {
		ended <- panics.Call(func() error { return engine.Probe(journal.WithWatch(ctx, &watch), iri) })
	}()
	var err error
	select {
	case err = <-ended:
	case <-time.After(busyAfter):
		if watch.QueuedOnly() {
			out.send(health{Member: iri, State: "busy"})
		}
		err = <-ended
	}
	h := health{Member: iri, State: "down", Took: time.Since(began)}
	failure, ofMember := errors.AsType[*fedquery.MemberError](err)
	switch {
	case err == nil:
		h.State = "up"
	case ctx.Err() != nil && watch.QueuedOnly():
		h.State = "busy"
	case ctx.Err() != nil:
		h.Cause = fmt.Sprintf("no answer within %v", probeTimeout)
	case ofMember:
		h.Cause = failure.Err.Error()
	case errors.Is(err, errors.ErrUnsupported):
		h.State = "unasked"
	default:
		h.Cause = err.Error()
	}
	out.send(h)
}
