package workbench

import (
	"net/http"

	"github.com/fedquery/fedquery/internal/holdings"
)

// catalog answers with what the members hold. From then on, check knows their terms.
func (a *api) catalog(w http.ResponseWriter, r *http.Request) {
	engine, done := a.host.Engine()
	defer done()
	all, err := holdings.Of(engine).Catalog(r.Context())
	if err != nil {
		a.host.Fail(w, r, err)
		return
	}
	reply(w, all)
}
