// Package webapi makes a web API a member: each call becomes a request, or one for each page, and the replies become
// a graph through an RML mapping or because they are RDF.
//
// With fq:filters it is also [Items], which makes its own calls for the patterns about one subject:
//
//	pattern + keys ── wants.go ── calls.go ── store.go ⇄ walk.go ── match.go ── solutions
//
// The mapping is run backwards to find the values of parameters, which are gathered into calls. The pages of those
// are kept for the rest of the query, and the pattern is matched against each.
//
// It is part of the engine's inside and may change in any release.
package webapi
