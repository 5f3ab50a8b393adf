// Package graphql is the member for GraphQL APIs. It speaks GraphQL over HTTP, and leaves the RDF view and the making of
// queries to wrappers/graphql.
//
// It is part of the engine's inside and may change in any release.
package graphql
