// Package rules moves work to the members. rules.go lists every rule, in the order in which they are tried.
//
// A rule is a pure function from a node to an equivalent one, or to nil where it does not apply. Its comment gives its
// precondition, and the query that a careless version breaks. No rule is needed for a right answer, so each can be
// turned off. None makes a request: what members take, it learns from [Members].
//
// It is part of the engine's inside and may change in any release.
package rules
