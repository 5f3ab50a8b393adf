package testbed

import (
	"context"

	"github.com/fedquery/fedquery/testbed/install"
	"github.com/fedquery/fedquery/testbed/world"
)

// Fuseki is Apache Jena's SPARQL endpoint.
var Fuseki = register(&Server{
	Name:    "fuseki",
	Port:    18301,
	Path:    "/airports/sparql",
	Service: world.Base + "airports",
	Triples: world.Data.Airports,
	Install: func(ctx context.Context) (string, error) {
		return install.Maven(ctx, "org.apache.jena:jena-fuseki-main:5.6.0", "org.apache.logging.log4j:log4j-core:2.25.2")
	},
	Start: startFuseki,
})

func startFuseki(ctx context.Context, l *Launch) error {
	if err := l.WriteTriples("airports.nt"); err != nil {
		return err
	}
	err := l.Spawn("java", "-Xmx512m", "-XX:+UseSerialGC", "-cp", l.Installed,
		"org.apache.jena.fuseki.main.cmds.FusekiMainCmd", "--localhost", "--port", l.Port, "--file", "airports.nt", "/airports")
	if err != nil {
		return err
	}
	return l.AwaitHTTP(ctx, "?query=ASK%7B%7D")
}
