// Package membertest is the one suite that every kind of member passes, an application's own kinds included.
//
// [Run] derives seeded queries from the graph that a member should show, and compares the engine's answers over the
// member with answers over that graph. It also holds the member to the contract of package members.
//
// This package is part of the stable API. Its struct may gain fields, and the suite may gain checks.
package membertest
