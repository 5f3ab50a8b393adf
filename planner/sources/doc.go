// Package sources is source selection: it translates a query's algebra into a logical plan in which every triple
// pattern stands at the members that may match it.
//
// It is also the planner's one way to ask members what they hold and what they take. Rewrites get their answers from a
// [Selection], and make no request themselves.
//
// It is part of the engine's inside and may change in any release.
package sources
