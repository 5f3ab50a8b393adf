package testbed

import (
	"context"

	"github.com/fedquery/fedquery/testbed/install"
	"github.com/fedquery/fedquery/testbed/world"
)

// LDF is the Linked Data Fragments server, with Triple Pattern Fragments, 100 triples a page.
var LDF = register(&Server{
	Name:    "ldf",
	Port:    18303,
	Path:    "/cities",
	Service: world.Base + "cities",
	Triples: world.Data.Cities,
	Install: func(ctx context.Context) (string, error) { return install.NPM(ctx, "@ldf/server@3.3.0") },
	Start:   startLDF,
})

// ldfConfig's context is resolved inside node_modules, not fetched.
const ldfConfig = `{
  "@context": "https://linkedsoftwaredependencies.org/bundles/npm/@ldf/server/^3.0.0/components/context.jsonld",
  "@id": "urn:ldf-server:my",
  "import": "preset-qpf:config-defaults.json",
  "title": "World",
  "datasources": [{
    "@id": "urn:ldf-server:cities",
    "@type": "NTriplesDatasource",
    "datasourceTitle": "Cities",
    "datasourcePath": "cities",
    "quads": false,
    "file": "cities.nt"
  }]
}`

// ldfLauncher runs the server in one process. The server has no setting for its interface, so listen is given one.
const ldfLauncher = `
const [modules, port] = process.argv.slice(2);
const net = require('net'), listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port) { return listen.call(this, port, '127.0.0.1'); };
require(modules + '/componentsjs').ComponentsManager
  .build({ mainModulePath: modules + '/@ldf/server', configLoader: registry => registry.register('config.json') })
  .then(manager => manager.instantiate('urn:ldf-server:my'))
  .then(worker => worker.run(Number(port)));
`

func startLDF(ctx context.Context, l *Launch) error {
	if err := l.WriteTriples("cities.nt"); err != nil {
		return err
	}
	if err := l.WriteFile("config.json", ldfConfig); err != nil {
		return err
	}
	if err := l.WriteFile("launch.cjs", ldfLauncher); err != nil {
		return err
	}
	if err := l.Spawn("node", "launch.cjs", l.Installed, l.Port); err != nil {
		return err
	}
	return l.AwaitHTTP(ctx, "?subject=urn:none")
}
