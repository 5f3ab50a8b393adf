package server

import (
	"net/http"
	"slices"
	"strings"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/stored"
	"github.com/fedquery/fedquery/server/workbench"
)

// readQueries reads the stored queries, and checks them against an engine.
func (s *Server) readQueries(engine *fedquery.Engine) ([]*stored.Query, error) {
	queries, err := stored.Read(s.options.Queries, engine.Prefixes())
	if err != nil {
		return nil, err
	}
	for _, query := range queries {
		if _, err := engine.Check(query.Text, fedquery.WithFile(query.Path)); err != nil {
			return nil, err
		}
	}
	return queries, nil
}

func (host) StoredQueries(r *http.Request) (examples []workbench.Example) {
	for _, query := range visitOf(r).queries {
		examples = append(examples, workbench.Example{Title: query.Title, Query: query.Text})
	}
	return examples
}

// storedQuery answers /queries/NAME, and lists the queries if there is no name.
func (s *Server) storedQuery(w http.ResponseWriter, r *http.Request) {
	w.Header().Add("Vary", "Accept, Accept-Encoding")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "a stored query takes GET", http.StatusMethodNotAllowed)
		return
	}
	queries, name := visitOf(r).queries, r.PathValue("name")
	if name == "" {
		listQueries(w, queries)
		return
	}
	if err := s.runStored(w, r, queries, name); err != nil {
		fail(w, r, err)
	}
}

func (s *Server) runStored(w http.ResponseWriter, r *http.Request, queries []*stored.Query, name string) error {
	var names []string
	for _, query := range queries {
		names = append(names, query.Name)
	}
	at := slices.Index(names, strings.TrimSuffix(name, "/"))
	if at < 0 {
		return refuse(http.StatusNotFound, "there is no stored query %.80q; the nearest is %q",
			name, diag.Nearest(name[:min(len(name), 255)], names))
	}
	if int64(len(r.URL.RawQuery)) > s.options.MaxQuerySize {
		return s.tooLarge()
	}
	arguments, err := parseForm(r.URL.RawQuery)
	if err != nil {
		return err
	}
	bound, err := queries[at].Bind(arguments)
	if err != nil {
		return err
	}
	result, done, err := s.admit(r, queries[at].Text, fedquery.WithParameters(bound))
	if err != nil {
		return err
	}
	defer done()
	return s.respond(w, r, arguments, result)
}

func listQueries(w http.ResponseWriter, queries []*stored.Query) {
	type parameter struct {
		Name     string `json:"name"`
		Type     string `json:"type"`
		Required bool   `json:"required"`
	}
	type entry struct {
		Name       string      `json:"name"`
		Title      string      `json:"title"`
		Parameters []parameter `json:"parameters"`
	}
	var entries []entry
	for _, query := range queries {
		parameters := []parameter{}
		for _, p := range query.Parameters {
			parameters = append(parameters, parameter{p.Name, p.Type(), p.Required})
		}
		entries = append(entries, entry{query.Name, query.Title, parameters})
	}
	writeJSON(w, http.StatusOK, "application/json", entries)
}
