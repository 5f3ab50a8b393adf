// Package logical is the logical plan: what a query computes and which members it asks, before any choice of join
// order or method.
//
// Nodes are immutable. [New] derives a node's [Props] once, from those of its inputs, so no stage of planning walks a
// subtree to learn its variables. A rewrite builds new nodes and shares the rest.
//
// It is part of the engine's inside and may change in any release.
package logical
