package main

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/world"
)

//go:embed testdata/world.txtar
var worldQueries []byte

// twinSuffix ends the IRI of a SPARQL endpoint that has the data of a member of another kind. Engines that speak only
// SPARQL need those.
const twinSuffix = "-sparql"

func startWorld(_ context.Context, bed *testbed.Bed, _ uint64) (*federation, error) {
	example, err := testbed.Example("federation.ttl")
	if err != nil {
		return nil, err
	}
	hosts, err := bed.Members(example)
	if err != nil {
		return nil, err
	}
	data, err := world.Find()
	if err != nil {
		return nil, err
	}
	f := &federation{}
	servers, twins := map[string]*testbed.Server{}, testbed.Graphs{}
	for server, host := range hosts {
		isSPARQL := server == testbed.Fuseki || server == testbed.Virtuoso
		servers[server.Service] = server
		f.members = append(f.members, member{service: server.Service, host: host, path: server.Path, isSPARQL: isSPARQL})
		if !isSPARQL {
			if twins[server.Service+twinSuffix], err = server.Triples(data); err != nil {
				return nil, err
			}
		}
	}
	host, err := bed.StartVirtuoso("world-twins", twins)
	if err != nil {
		return nil, err
	}
	f.servers = hosts.String() + ",world-twins=" + host
	for graph := range twins {
		f.members = append(f.members, graphMember(host, graph))
	}
	f.describe = func(members []member) string {
		proxies := testbed.Hosts{}
		for _, m := range members {
			if server := servers[m.service]; server != nil {
				proxies[server] = m.proxy
			}
		}
		return proxies.Relocate(example) + describeGraphs(members)
	}
	for _, file := range txtar.Parse(worldQueries).Files {
		q := query{name: file.Name, text: world.Prefixes + string(file.Data)}
		if q.want, err = bed.Expect(strings.ReplaceAll(q.text, twinSuffix, "")); err != nil {
			return nil, fmt.Errorf("%s: %w", q.name, err)
		}
		f.queries = append(f.queries, q)
	}
	return f, nil
}

// worldWith is the world on another network. Only the project's own engines run on it.
func worldWith(name string, change func(*member)) workload {
	return workload{name, func(ctx context.Context, bed *testbed.Bed, seed uint64) (*federation, error) {
		f, err := startWorld(ctx, bed, seed)
		if err != nil {
			return nil, err
		}
		f.withoutPeers = true
		for i := range f.members {
			change(&f.members[i])
		}
		return f, nil
	}}
}

// unevenLatency puts the routes ten times as far away as the airports, and the other members between them.
func unevenLatency(m *member) {
	switch m.service {
	case testbed.Fuseki.Service:
	case testbed.Virtuoso.Service:
		m.distance = 10
	default:
		m.distance = 3
	}
}

// narrowLink gives each member 20 Mbit/s.
func narrowLink(m *member) { m.bandwidth = 20e6 / 8 }
