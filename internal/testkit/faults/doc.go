// Package faults has loopback proxies that break the replies of a server, for tests.
//
// A proxy does only what a client can notice. It never changes a letter inside a valid document, and never cuts a
// document that has no closing mark, such as CSV or Turtle, unless a length, chunks or gzip show the cut. Nobody
// could tell those from a server that has other data.
package faults
