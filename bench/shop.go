package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/bench/shop"
	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/answer"
	"github.com/fedquery/fedquery/testbed/world"
)

// smallestShop is the number of members that constants are drawn from, so that every size has the same queries.
const smallestShop = 20

// The oracle's graphs: the union of all members, and that of the smallest shop.
const (
	wholeShop = "urn:shop:whole"
	shopStart = "urn:shop:start"
)

func shopWorkload(size int) workload {
	name := fmt.Sprint("shop-", size)
	return workload{name, func(ctx context.Context, bed *testbed.Bed, seed uint64) (*federation, error) {
		templates, err := readTemplates()
		if err != nil {
			return nil, err
		}
		members := shop.Generate(size, seed)
		f, oracleHost, err := startShop(bed, fmt.Sprint(name, "-seed-", seed), members)
		if err != nil {
			return nil, err
		}
		oracle := func(graph string) shop.Oracle {
			address := "http://" + oracleHost + testbed.Oracle.Path + "?default-graph-uri=" + url.QueryEscape(graph)
			return func(query string) (*answer.Answer, error) { return testbed.Ask(ctx, address, query) }
		}
		for _, name := range shop.Templates {
			text, err := shop.Instantiate(name, templates[name], members[:smallestShop], seed, oracle(shopStart))
			if err != nil {
				return nil, err
			}
			want, err := answer.Expect(text, oracle(wholeShop))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			assigned, withServices, err := shop.Assign(name, text, oracle(wholeShop))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			f.queries = append(f.queries, query{name, text, want, &assigned, withServices})
		}
		return f, nil
	}}
}

// startShop loads the members into a Virtuoso and an oracle.
func startShop(bed *testbed.Bed, name string, members []*shop.Member) (f *federation, oracleHost string, err error) {
	graphs, unions := testbed.Graphs{}, testbed.Graphs{}
	for i, m := range members {
		graphs[m.IRI] = m.Triples
		unions[wholeShop] = append(unions[wholeShop], m.Triples...)
		if i < smallestShop {
			unions[shopStart] = append(unions[shopStart], m.Triples...)
		}
	}
	progress("%s: loading %d triples", name, len(unions[wholeShop]))
	var host string
	var loading errgroup.Group
	loading.Go(func() (err error) {
		host, err = bed.StartVirtuoso(name, graphs)
		return err
	})
	loading.Go(func() (err error) {
		oracleHost, err = bed.StartOracle(name+"-oracle", unions)
		return err
	})
	if err := loading.Wait(); err != nil {
		return nil, "", err
	}
	f = &federation{describe: describeGraphs, selectsSources: true, servers: fmt.Sprintf("%[1]s=%s,%[1]s-oracle=%[3]s", name, host, oracleHost)}
	for _, m := range members {
		f.members = append(f.members, graphMember(host, m.IRI))
	}
	return f, oracleHost, nil
}

// readTemplates reads suites/fedshop, which lies beside data/world.
func readTemplates() (map[string]string, error) {
	data, err := world.Find()
	if err != nil {
		return nil, err
	}
	templates := map[string]string{}
	for _, name := range shop.Templates {
		text, err := os.ReadFile(filepath.Join(string(data), "..", "..", "suites", "fedshop", name+".sparql"))
		if err != nil {
			return nil, fmt.Errorf("a FedShop template is missing; docs/testing.md says where they are published: %w", err)
		}
		templates[name] = string(text)
	}
	return templates, nil
}
