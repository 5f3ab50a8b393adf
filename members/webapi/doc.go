// Package webapi makes a web API a member: each call becomes a request, or one for each page, and the replies become
// a graph through an RML mapping or because they are RDF.
//
// It is part of the engine's inside and may change in any release.
package webapi
