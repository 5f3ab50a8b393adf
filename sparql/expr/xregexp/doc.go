// Package xregexp runs XPath regular expressions. It translates them for package regexp, which takes linear time, and
// for a backtracking engine with a time limit only where regexp cannot express them.
//
// It is part of the engine's inside and may change in any release.
package xregexp
