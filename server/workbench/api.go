package workbench

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/holdings"
)

// Host is the server that the workbench is part of.
type Host interface {
	// Engine returns the current engine, which stays open until done is called.
	Engine() (engine *fedquery.Engine, done func())
	// Query admits and plans a query under the server's limits.
	Query(r *http.Request, text string) (result *fedquery.Result, done func(), err error)
	// StoredQueries returns further examples, which a reload may change.
	StoredQueries(r *http.Request) []Example
	// Fail writes the status and the body for an error that comes before the first byte.
	Fail(w http.ResponseWriter, r *http.Request, err error)
}

// Example is a query that the page offers.
type Example struct {
	Title string `json:"title"`
	Query string `json:"query"`
}

type api struct {
	host     Host
	examples []Example
	// running maps the id of each run to the function that cancels it.
	running sync.Map
	// saving has an entry for each table that is being turned into a file.
	saving chan struct{}
}

// API serves the routes under "/workbench/". A query is the body of a POST, whose size the host must limit.
func API(host Host, examples []Example) http.Handler {
	a := &api{host: host, examples: examples}
	a.saving = make(chan struct{}, savesAtOnce)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /workbench/info", a.info)
	mux.HandleFunc("GET /workbench/catalog", a.catalog)
	mux.HandleFunc("POST /workbench/health", a.health)
	mux.HandleFunc("POST /workbench/check", a.withQuery(a.check))
	mux.HandleFunc("POST /workbench/explain", a.withQuery(a.explain))
	mux.HandleFunc("POST /workbench/run", a.withQuery(a.run))
	mux.HandleFunc("POST /workbench/cancel/{id}", a.cancel)
	mux.HandleFunc("POST "+SavePath, a.save)
	return http.NewCrossOriginProtection().Handler(mux)
}

func (a *api) withQuery(handle func(w http.ResponseWriter, r *http.Request, text string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text, err := io.ReadAll(r.Body)
		if err != nil {
			a.host.Fail(w, r, err)
			return
		}
		handle(w, r, string(text))
	}
}

// problem is a fault in a query. Its line and column are 0 if the fault has no place.
type problem struct {
	Message string `json:"message"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
}

type verdict struct {
	Problem  *problem           `json:"problem,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
	Unknown  []holdings.Unknown `json:"unknown,omitempty"`
}

func (a *api) check(w http.ResponseWriter, _ *http.Request, text string) {
	engine, done := a.host.Engine()
	defer done()
	warnings, err := engine.Check(text)
	v := verdict{Warnings: warnings, Unknown: holdings.Of(engine).Unknowns(text)}
	if fault, ok := errors.AsType[*fedquery.InputError](err); ok {
		v.Problem = &problem{fault.Message, fault.Line, fault.Column}
	} else if err != nil {
		v.Problem = &problem{Message: err.Error()}
	}
	reply(w, v)
}

func reply(w http.ResponseWriter, value any) {
	declare(w, "application/json")
	// A write fails only if the client has left.
	_ = json.NewEncoder(w).Encode(value)
}

func declare(w http.ResponseWriter, mediaType string) {
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}

// lines is a response with one JSON value on each line. It is safe for concurrent use.
type lines struct {
	mu sync.Mutex
	w  http.ResponseWriter
	// begun is set once a line has been sent.
	begun bool
}

func newLines(w http.ResponseWriter) *lines {
	return &lines{w: w}
}

// send delivers a line at once. If that fails the client has left, which ends the request's context.
func (l *lines) send(value any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.begun {
		declare(l.w, "application/x-ndjson")
		l.begun = true
	}
	_ = json.NewEncoder(l.w).Encode(value)
	_ = http.NewResponseController(l.w).Flush()
}
