// Package members is the contract between the engine and a source of data.
//
// A member is one of two sorts. An [Evaluator] answers patterns, as a SPARQL endpoint, a TPF server or a database
// does. A [Loader] delivers a whole graph, as a web API call or a file does, and the engine matches patterns against
// it. Whatever a member declines, the engine evaluates. All methods may be called concurrently.
//
// This package is part of the stable API. Its structs may gain fields, and optional interfaces may be added.
// The packages below it, apart from membertest, are the engine's inside.
package members
