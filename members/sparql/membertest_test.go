package sparql_test

import (
	"net/http/httptest"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/members/sparql"
	"github.com/fedquery/fedquery/rdf/graph"
)

func TestMemberSuite(t *testing.T) {
	membertest.Run(t, func(t *testing.T) membertest.Fixture {
		view := standin.Sample()
		server := httptest.NewServer(standin.SPARQL(&graph.Dataset{Default: graph.Of(view...)}))
		t.Cleanup(server.Close)
		descriptor := federation.Member{Protocol: federation.SPARQL, Address: server.URL}
		return membertest.Fixture{Member: sparql.New(descriptor, access.New("sample", descriptor.Access, server.URL)), View: view}
	})
}
