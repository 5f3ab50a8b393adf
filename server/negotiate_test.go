package server

import (
	"net/http"
	"slices"
	"testing"

	"github.com/fedquery/fedquery"
)

// FuzzAccept holds that any header gets an offered format or a refusal.
func FuzzAccept(f *testing.F) {
	f.Add(`text/*;q=0.5, text/csv;header="a,b";q=0, */*;q=NaN`)
	f.Fuzz(func(t *testing.T, accept string) {
		chosen, err := negotiate(&http.Request{Header: http.Header{"Accept": {accept}}}, nil, fedquery.FormRows)
		if slices.Contains(tableOffers, chosen) == (err != nil) {
			t.Errorf("got %v, %v", chosen, err)
		}
	})
}
