package tpf_test

import (
	"net/http/httptest"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/members/tpf"
	"github.com/fedquery/fedquery/rdf/graph"
)

func TestMemberSuite(t *testing.T) {
	for _, protocol := range []federation.Protocol{federation.TPF, federation.BrTPF} {
		t.Run(string(protocol), func(t *testing.T) {
			membertest.Run(t, func(t *testing.T) membertest.Fixture {
				view := standin.Sample()
				server := httptest.NewServer(standin.TPF(graph.Of(view...), standin.TPFOptions{PageSize: 5, Bindings: protocol == federation.BrTPF}))
				t.Cleanup(server.Close)
				descriptor := federation.Member{Protocol: protocol, Address: server.URL}
				return membertest.Fixture{Member: tpf.New(descriptor, access.New("sample", descriptor.Access, server.URL)), View: view, Rounds: 3}
			})
		})
	}
}
