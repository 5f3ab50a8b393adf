package testbed

import (
	"context"
	_ "embed" // for the server
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/testbed/install"
	"github.com/fedquery/fedquery/testbed/world"
)

// GraphQL is npm's graphql, with the countries, their borders and their languages.
var GraphQL = register(&Server{
	Name:    "graphql",
	Port:    18308,
	Path:    "/graphql",
	Service: world.Base + "atlas",
	Triples: atlasView,
	// It has a description of its own, so queries outside SERVICE over federation.ttl do not see it.
	NeedsParameters: true,
	Install:         func(ctx context.Context) (string, error) { return install.NPM(ctx, "graphql@16.15.0") },
	Start:           startGraphQL,
})

//go:embed graphql_server.cjs
var graphQLServer string

func startGraphQL(ctx context.Context, l *Launch) error {
	if err := l.WriteFile("server.cjs", graphQLServer); err != nil {
		return err
	}
	file, err := filepath.Abs(filepath.Join(string(l.Data), "countries.json"))
	if err != nil {
		return err
	}
	if err := l.Spawn("node", "server.cjs", l.Installed, l.Port, file); err != nil {
		return err
	}
	return l.Await(ctx, func() error {
		_, err := send(ctx, http.MethodPost, "http://"+l.Host+l.server.Path, "application/json", []byte(`{"query": "{ __typename }"}`))
		return err
	})
}

// atlasView is the view that examples/world/atlas.ttl describes.
func atlasView(data world.Data) (triples []rdf.Triple, err error) {
	const terms, instances = world.Base + "atlas#", world.Base + "atlas/"
	countries, err := data.CountryRecords()
	seen := map[rdf.Triple]bool{}
	state := func(subject, predicate, object rdf.Term) {
		if t := (rdf.Triple{Subject: subject, Predicate: predicate, Object: object}); !seen[t] {
			seen[t], triples = true, append(triples, t)
		}
	}
	add := func(subject rdf.Term, property string, value rdf.Term) {
		state(subject, rdf.IRI(terms+property), value)
	}
	coded := func(kind, id, code string) rdf.Term {
		subject := rdf.IRI(instances + kind + "/" + id)
		for _, class := range []string{kind, "Coded"} {
			state(subject, rdf.IRI(rdf.RDFType), rdf.IRI(terms+class))
			add(subject, "code_of_"+class, rdf.String(code))
		}
		add(subject, "id_of_"+kind, rdf.String(id))
		return subject
	}
	byCode := map[string]rdf.Term{}
	for _, c := range countries {
		byCode[c.Code3] = coded("Country", c.Code, c.Code3)
	}
	for _, c := range countries {
		country, name := byCode[c.Code3], rdf.Blank("name"+c.Code)
		add(country, "name_of_Country", name)
		state(name, rdf.IRI(rdf.RDFType), rdf.IRI(terms+"Name"))
		add(name, "common_of_Name", rdf.String(c.Name.Common))
		add(name, "official_of_Name", rdf.String(c.Name.Official))
		add(country, "region_of_Country", rdf.String(c.Region))
		add(country, "landlocked_of_Country", rdf.Literal(strconv.FormatBool(c.Landlocked), rdf.XSDBoolean))
		add(country, "area_of_Country", rdf.Literal(c.Area.String(), rdf.XSDDouble))
		add(country, "borderCount_of_Country", rdf.Literal(strconv.Itoa(len(c.Borders)), rdf.XSDNamespace+"int"))
		for _, capital := range c.Capital {
			add(country, "capital_of_Country", rdf.String(capital))
		}
		for _, code := range c.Borders {
			add(country, "borders_of_Country", byCode[code])
		}
		for _, id := range slices.Sorted(maps.Keys(c.Languages)) {
			language := coded("Language", id, id)
			add(country, "languages_of_Country", language)
			add(language, "names_of_Language", rdf.String(c.Languages[id]))
			add(language, "spokenIn_of_Language", country)
		}
	}
	return triples, err
}
