// Package conformance runs the public SPARQL evaluation suites against the engine. It holds tests only.
package conformance
