package server

import (
	"errors"
	"net/http"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/server/workbench"
)

func (s *Server) mountWorkbench(mux *http.ServeMux) {
	examples := make([]workbench.Example, len(s.options.Examples))
	for i, example := range s.options.Examples {
		examples[i] = workbench.Example(example)
	}
	page := workbench.Page()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" || r.Method == http.MethodPost || r.URL.Query().Has("query") {
			fail(w, r, refuse(http.StatusNotFound, "there is no endpoint at this address; send queries to /sparql"))
			return
		}
		page.ServeHTTP(w, r)
	})
	mux.Handle("/assets/", page)
	api := workbench.API(host{s}, examples)
	mux.Handle("/workbench/", s.visited("/workbench", http.MaxBytesHandler(api, s.options.MaxQuerySize)))
	mux.Handle(workbench.SavePath, s.visited("/workbench", api))
}

// host is the workbench's view of a server.
type host struct{ *Server }

// Engine is called during a visit, which keeps the current engine open, so it need not refuse while the server drains.
func (h host) Engine() (engine *fedquery.Engine, done func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.current.users.Add(1)
	return h.current.engine, h.current.users.Done
}

func (h host) Query(r *http.Request, text string) (result *fedquery.Result, done func(), err error) {
	return h.admit(r, text)
}

func (h host) Fail(w http.ResponseWriter, r *http.Request, err error) {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = h.tooLarge()
	}
	fail(w, r, err)
}
