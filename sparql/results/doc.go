// Package results reads and writes the answers to SELECT and ASK queries as streams: the four standard formats, and
// a table for people.
//
// It is part of the engine's inside and may change in any release.
package results
