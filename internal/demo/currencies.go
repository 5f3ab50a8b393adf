package demo

import (
	"encoding/json"
	"net/http"

	"github.com/graphql-go/graphql"
)

// currencyAPI serves the currencies over GraphQL.
func currencyAPI() (http.Handler, error) {
	kind := graphql.NewObject(graphql.ObjectConfig{Name: "Currency", Fields: graphql.Fields{
		"id":   {Type: graphql.NewNonNull(graphql.ID)},
		"name": {Type: graphql.String},
	}})
	query := graphql.NewObject(graphql.ObjectConfig{Name: "Query", Fields: graphql.Fields{
		"currencies": {
			Type:    graphql.NewList(kind),
			Resolve: func(graphql.ResolveParams) (any, error) { return currencies(), nil },
		},
		"currency": {
			Type: kind,
			Args: graphql.FieldConfigArgument{"id": {Type: graphql.NewNonNull(graphql.ID)}},
			Resolve: func(p graphql.ResolveParams) (found any, _ error) {
				for _, c := range currencies() {
					if c.ID == p.Args["id"] {
						found = c
					}
				}
				return found, nil
			},
		},
	}})
	schema, err := graphql.NewSchema(graphql.SchemaConfig{Query: query})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Query     string
			Variables map[string]any
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		writeJSON(w, graphql.Do(graphql.Params{Context: r.Context(), Schema: schema, RequestString: request.Query, VariableValues: request.Variables}))
	}), err
}
