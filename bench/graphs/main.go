// Command graphs times the Neo4j member beside hand-written Cypher through the same driver, and counts the requests of a
// bind join at the GraphQL member. It fails if an answer differs or a target is missed.
//
//	go run -C bench ./graphs [-runs N]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/world"
)

func main() {
	runs := flag.Int("runs", 101, "timed runs of each query, after as many that warm the server")
	flag.Parse()
	if err := run(max(*runs, 1)); err != nil {
		fmt.Fprintln(os.Stderr, "graphs:", err)
		os.Exit(1)
	}
}

func run(runs int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	data, err := world.Find()
	if err != nil {
		return err
	}
	bed, err := testbed.New(ctx)
	if err != nil {
		return err
	}
	defer bed.Close()
	hosts, err := bed.Hosts(testbed.Neo4j, testbed.GraphQL)
	if err != nil {
		return err
	}
	var options fedquery.Options
	for _, name := range []string{"neo4j.ttl", "atlas.ttl"} {
		text, err := testbed.Example(name)
		if err != nil {
			return err
		}
		path, err := bed.WriteDescription(text, hosts)
		if err != nil {
			return err
		}
		options.Descriptions = append(options.Descriptions, path)
	}
	engine, err := fedquery.Open(options)
	if err != nil {
		return err
	}
	defer engine.Close()
	return errors.Join(raceCypher(ctx, engine, hosts[testbed.Neo4j], data, runs), countGraphQL(ctx, engine, data))
}

func countGraphQL(ctx context.Context, engine *fedquery.Engine, data world.Data) error {
	const mostRequests = 5
	countries, err := data.CountryRecords()
	if err != nil {
		return err
	}
	var keys [][]rdf.Term
	for _, country := range countries {
		keys = append(keys, []rdf.Term{rdf.String(country.Code)})
	}
	result, err := engine.Query(ctx, `SELECT * { SERVICE world:atlas { [] atlas:id_of_Country ?id ; atlas:name_of_Country/atlas:common_of_Name ?name } }`,
		fedquery.WithValues([]string{"id"}, keys))
	if err != nil {
		return err
	}
	rows := 0
	for _, err := range result.Rows() {
		if rows++; err != nil {
			return err
		}
	}
	requests := result.Stats().Members[0].Requests
	fmt.Printf("\nGraphQL: %d keys give %d rows in %d requests, introspection included (target: at most %d)\n", len(keys), rows, requests, mostRequests)
	if rows != len(keys) || requests > mostRequests {
		return errors.New("the GraphQL bind join misses its target")
	}
	return nil
}
