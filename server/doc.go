// Package server offers a federation as a SPARQL 1.1 Protocol endpoint, with a workbench for the browser and routes for
// operators. A [Server] is an [net/http.Handler]. docs/server.md lists the routes, statuses and limits.
package server
