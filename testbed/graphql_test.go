//go:build interop

package testbed

import (
	"fmt"
	"strings"
	"testing"

	engine "github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/graphql"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/testbed/world"
)

func TestGraphQLPassesTheMemberSuite(t *testing.T) {
	membertest.Run(t, func(t *testing.T) membertest.Fixture {
		descriptor := must(federation.Load(describe(t, "atlas.ttl")))(t).Members[0]
		client := access.New(GraphQL.Service, descriptor.Access, descriptor.Address)
		t.Cleanup(func() { _ = client.Close() })
		return membertest.Fixture{Member: must(graphql.New(descriptor, client))(t), View: must(atlasView(must(world.Find())(t)))(t), Rounds: *graphRounds, Seed: *graphSeed}
	})
}

func TestGraphQLJoins250KeysInAtMostFiveRequests(t *testing.T) {
	var codes strings.Builder
	for _, country := range must(must(world.Find())(t).CountryRecords())(t) {
		fmt.Fprintf(&codes, "%q ", country.Code)
	}
	e := must(engine.Open(engine.Options{Descriptions: []string{describe(t, "atlas.ttl")}}))(t)
	defer e.Close()
	result := must(e.Query(t.Context(), `SELECT * { VALUES ?id { `+codes.String()+`}
		SERVICE world:atlas { [] atlas:id_of_Country ?id ; atlas:name_of_Country/atlas:common_of_Name ?name } }`))(t)
	rows := 0
	for _, err := range result.Rows() {
		rows += must(1, err)(t)
	}
	requests := result.Stats().Members[0].Requests
	if t.Logf("%d requests, introspection included", requests); rows != 250 || requests > 5 {
		t.Errorf("%d rows in %d requests", rows, requests)
	}
}
