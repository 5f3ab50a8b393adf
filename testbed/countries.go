package testbed

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/fedquery/fedquery/testbed/world"
)

// The country API wants Token as a bearer token. The example description reads it from TokenVariable.
const (
	Token         = "open-sesame"
	TokenVariable = "WORLD_API_TOKEN"
)

// CountryAPI is a JSON API that serves each record of countries.json at /countries/{two-letter code}.
var CountryAPI = register(&Server{
	Name:            "countries",
	Port:            18304,
	Path:            "/countries/",
	Service:         world.Base + "countries",
	Triples:         world.Data.Countries,
	NeedsParameters: true,
	Start:           startCountryAPI,
})

func startCountryAPI(_ context.Context, l *Launch) error {
	countries, err := l.Data.CountryRecords()
	if err != nil {
		return err
	}
	records := map[string]json.RawMessage{}
	for _, country := range countries {
		records[country.Code] = country.Record
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /countries/{code}", func(w http.ResponseWriter, r *http.Request) {
		record, found := records[r.PathValue("code")]
		switch {
		case r.Header.Get("Authorization") != "Bearer "+Token:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "a valid token is required", http.StatusUnauthorized)
		case !found:
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(record)
		}
	})
	return l.Serve(mux)
}
