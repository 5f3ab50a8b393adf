package testbed

import (
	"context"
	_ "embed" // for the launcher
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"

	"github.com/fedquery/fedquery/testbed/install"
	"github.com/fedquery/fedquery/testbed/world"
)

// Neo4j is Neo4j Community with the air-routes property graph. It speaks Bolt, and wants no password.
var Neo4j = register(&Server{
	Name:    "neo4j",
	Port:    18307,
	Service: world.Base + "air",
	Triples: world.Data.AirRoutesView,
	// It has a description of its own, so queries outside SERVICE over federation.ttl do not see it.
	NeedsParameters: true,
	Install:         installNeo4j,
	Start: func(ctx context.Context, l *Launch) error {
		if err := startNeo4j(ctx, l, ""); err != nil {
			return err
		}
		return loadAirRoutes(ctx, l)
	},
})

// Neo4jPassword is that of the user neo4j at EmptyNeo4j.
const Neo4jPassword = "open-sesame-graph"

// EmptyNeo4j is for a test's own graph, since the Community edition has one database. It wants a password.
var EmptyNeo4j = register(&Server{
	Name:    "neo4j-empty",
	Port:    18317,
	Install: installNeo4j,
	Start: func(ctx context.Context, l *Launch) error {
		// Its work is planning queries that are asked once, which the optimising compiler only slows down.
		return startNeo4j(ctx, l, Neo4jPassword, "-XX:TieredStopAtLevel=1")
	},
})

//go:embed neo4j_launcher.java
var neo4jLauncher string

func installNeo4j(ctx context.Context) (string, error) {
	return install.Maven(ctx, "org.neo4j:neo4j:5.26.30")
}

// startNeo4j starts an empty database. With a password, the user neo4j must give it.
func startNeo4j(ctx context.Context, l *Launch, password string, javaFlags ...string) error {
	if err := l.WriteFile("Launcher.java", neo4jLauncher); err != nil {
		return err
	}
	if err := l.Spawn("java", append(javaFlags, "-Xmx768m", "-XX:+UseSerialGC", "-cp", l.Installed, "Launcher.java", l.Port, password)...); err != nil {
		return err
	}
	return l.Await(ctx, func() error {
		_, err := os.Stat(filepath.Join(l.Dir, "ready"))
		return err
	})
}

func loadAirRoutes(ctx context.Context, l *Launch) error {
	graph, err := l.Data.AirRoutes()
	if err != nil {
		return err
	}
	driver, err := neo4j.NewDriverWithContext("bolt://"+l.Host, neo4j.NoAuth(), func(c *config.Config) {
		c.SocketConnectTimeout = time.Minute // A JVM's first handshake is slow on a busy machine.
	})
	if err != nil {
		return err
	}
	defer driver.Close(ctx)

	nodes, edges := map[string][]any{}, map[string][]any{}
	for _, node := range graph.Nodes {
		nodes[node.Label] = append(nodes[node.Label], node.Properties)
	}
	for _, edge := range graph.Edges {
		from, to := graph.Nodes[edge.From], graph.Nodes[edge.To]
		statement := fmt.Sprintf("MATCH (a:%s {code: row[0]}), (b:%s {code: row[1]}) CREATE (a)-[r:%s]->(b) SET r = row[2]",
			from.Label, to.Label, edge.Type)
		edges[statement] = append(edges[statement], []any{from.Properties["code"], to.Properties["code"], edge.Properties})
	}
	run := func(statement string, rows []any) {
		if err == nil {
			_, err = neo4j.ExecuteQuery(ctx, driver, statement, map[string]any{"rows": rows}, neo4j.EagerResultTransformer)
		}
	}
	for label, rows := range nodes {
		run("CREATE CONSTRAINT FOR (n:"+label+") REQUIRE n.code IS UNIQUE", nil)
		run("UNWIND $rows AS row CREATE (n:"+label+") SET n = row", rows)
	}
	for statement, rows := range edges {
		run("UNWIND $rows AS row "+statement, rows)
	}
	return err
}
