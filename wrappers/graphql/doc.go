// Package graphql translates between a GraphQL API and its RDF view. It does no I/O.
//
//	Schema + Config ── View ── triple patterns ── Plan ── Run ⇄ Server
//
// A [View] says which classes and properties the schema gives (view.go, terms.go), how lists are paged (paging.go) or
// narrowed by defaults (defaults.go), and which fields of Query lead to which objects (entries.go) with which
// arguments (inputs.go). A [Plan] is a tree of triple patterns (pattern.go) with a route to the objects at its root
// (routes.go, given.go, order.go). Running it (run.go) selects the fields that the patterns need
// (selection.go, print.go), reads the replies (read.go) and matches the patterns against what was read (match.go).
// Arguments thus only narrow what is fetched: a server that matches them loosely cannot make an answer wrong.
//
// It is part of the engine's inside and may change in any release.
package graphql
