// Package testbed runs real servers on loopback with the world data in them, for the interoperability tests (build
// tag "interop") and the benchmark. Each server is one file that registers a [Server]; a [Bed] starts it when it is
// first asked for.
//
// It is part of the engine's inside and may change in any release.
package testbed
