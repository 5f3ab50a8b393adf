package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/testbed/world"
)

const (
	mostRatio = 1.5
	joinKeys  = 3000
	airports  = world.Base + "airport/"
)

// A race is one question with two columns, asked both ways.
type race struct {
	name       string
	sparql     string
	options    []fedquery.QueryOption
	cypher     string
	parameters map[string]any
}

// A runner answers a question, and gives take each row with airports as their codes.
type runner func(take func(x, y string)) error

func races(graph world.PropertyGraph) []race {
	var codes []any
	var keys [][]rdf.Term
	for _, node := range graph.Nodes {
		if code := node.Properties["code"]; node.Label == "airport" && len(codes) < joinKeys {
			codes, keys = append(codes, code), append(keys, []rdf.Term{rdf.IRI(fmt.Sprint(airports, code))})
		}
	}
	return []race{{
		name:   "two hops from Frankfurt",
		sparql: `SELECT ?x ?y { SERVICE world:air { <` + airports + `FRA> edge:route ?x . ?x edge:route ?y } }`,
		// Without DISTINCT, parallel edges would repeat rows.
		cypher:     `MATCH (:airport {code: $code})-[:route]->(x)-[:route]->(y) WITH DISTINCT x, y RETURN x.code, y.code`,
		parameters: map[string]any{"code": "FRA"},
	}, {
		name:       fmt.Sprintf("bind join of %d keys", len(keys)),
		sparql:     `SELECT ?x ?y { SERVICE world:air { ?x property:city ?y } }`,
		options:    []fedquery.QueryOption{fedquery.WithValues([]string{"x"}, keys)},
		cypher:     `UNWIND $codes AS code MATCH (x:airport {code: code}) RETURN x.code, x.city`,
		parameters: map[string]any{"codes": codes},
	}}
}

func raceCypher(ctx context.Context, engine *fedquery.Engine, host string, data world.Data, runs int) (missed error) {
	graph, err := data.AirRoutes()
	if err != nil {
		return err
	}
	driver, err := neo4j.NewDriverWithContext("bolt://"+host, neo4j.NoAuth())
	if err != nil {
		return err
	}
	defer driver.Close(ctx)
	fmt.Printf("| Query | Rows | fedquery | Cypher by hand | Ratio (target: at most %v) |\n|---|--:|--:|--:|--:|\n", mostRatio)
	for _, r := range races(graph) {
		runners := [2]runner{r.throughEngine(ctx, engine), r.byHand(ctx, driver)}
		rows, err := sameAnswer(runners)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		times, err := medians(runners, runs)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		ratio := times[0].Seconds() / times[1].Seconds()
		fmt.Printf("| %s | %d | %.1f ms | %.1f ms | %.2f |\n", r.name, rows, times[0].Seconds()*1000, times[1].Seconds()*1000, ratio)
		if ratio > mostRatio {
			missed = errors.Join(missed, fmt.Errorf("%s misses its target", r.name))
		}
	}
	return missed
}

func (r race) throughEngine(ctx context.Context, engine *fedquery.Engine) runner {
	return func(take func(x, y string)) error {
		result, err := engine.Query(ctx, r.sparql, r.options...)
		if err != nil {
			return err
		}
		for row, err := range result.Rows() {
			if err != nil {
				return err
			}
			take(strings.TrimPrefix(row.Get("x").Value(), airports), strings.TrimPrefix(row.Get("y").Value(), airports))
		}
		return nil
	}
}

func (r race) byHand(ctx context.Context, driver neo4j.DriverWithContext) runner {
	return func(take func(x, y string)) error {
		session := driver.NewSession(ctx, neo4j.SessionConfig{AccessMode: neo4j.AccessModeRead, DatabaseName: "neo4j", FetchSize: neo4j.FetchAll})
		defer session.Close(ctx)
		result, err := session.Run(ctx, r.cypher, r.parameters)
		if err != nil {
			return err
		}
		for result.Next(ctx) {
			x, _ := result.Record().Values[0].(string)
			y, _ := result.Record().Values[1].(string)
			take(x, y)
		}
		return result.Err()
	}
}

func sameAnswer(runners [2]runner) (rows int, err error) {
	var answers [2][]string
	for i, run := range runners {
		if err := run(func(x, y string) { answers[i] = append(answers[i], x+" "+y) }); err != nil {
			return 0, err
		}
		slices.Sort(answers[i])
	}
	if len(answers[0]) == 0 || !slices.Equal(answers[0], answers[1]) {
		return 0, fmt.Errorf("the answers are empty or differ: %d rows from fedquery, %d by hand", len(answers[0]), len(answers[1]))
	}
	return len(answers[0]), nil
}

// medians lets the runners take turns, and times the second half of their runs.
func medians(runners [2]runner, runs int) (middle [2]time.Duration, err error) {
	var times [2][]time.Duration
	for range 2 * runs {
		for i, run := range runners {
			start := time.Now()
			if err := run(func(_, _ string) {}); err != nil {
				return middle, err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	for i := range times {
		middle[i] = slices.Sorted(slices.Values(times[i][runs:]))[runs/2]
	}
	return middle, nil
}
