// Package spool holds data between a producer that must not wait and a consumer that may be slow: in memory up to a
// bound, and in a temporary file past it.
package spool
