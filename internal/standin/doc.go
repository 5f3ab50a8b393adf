// Package standin has small SPARQL, TPF and brTPF servers over a graph in memory, and a sample graph. The demo and
// the tests use them in place of real servers.
package standin
