package webapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/members/webapi"
	"github.com/fedquery/fedquery/rdf"
)

func TestMemberSuite(t *testing.T) {
	membertest.Run(t, func(t *testing.T) membertest.Fixture {
		view, mux := standin.Sample(), http.NewServeMux()
		mux.HandleFunc("GET /graphs/sample", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/turtle")
			for _, triple := range view {
				fmt.Fprintln(w, triple.Subject, triple.Predicate, triple.Object, ".")
			}
		})
		server := httptest.NewServer(mux)
		t.Cleanup(server.Close)
		descriptor := federation.Member{
			Protocol: federation.WebAPI, Template: server.URL + "/graphs/{name}", Parameters: []members.Parameter{{Name: "name", Required: true}},
		}
		member, err := webapi.New(descriptor, access.New("sample", descriptor.Access, descriptor.Template))
		if err != nil {
			t.Fatal(err)
		}
		return membertest.Fixture{Member: member, View: view, Arguments: map[string]rdf.Term{"name": rdf.String("sample")}}
	})
}
