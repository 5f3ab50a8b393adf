// Package sparql is the member for SPARQL endpoints.
//
// It builds each request as a tree and prints it, so the user's pattern is never patched as text. Most of its code
// keeps answers whole and exact where real stores cap replies, rewrite literals or depart from the standard:
//
//   - dialect*.go: which store it is, and which patterns that store answers correctly
//   - aggregates.go, topk.go: requests that give right sums and first rows even at Virtuoso
//   - keys.go, trees.go: the keys of a join, and where they go in a query
//   - strings.go, tags.go: strings and language tags that a store may hold in several spellings
//   - protocol.go, replies.go, paging.go, doubles.go, timeouts.go: sending a query and reading all of its answer
//
// It is part of the engine's inside and may change in any release.
package sparql
