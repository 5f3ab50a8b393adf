// Package fetch gets what a web API or file member sends, outside any query: to show it beside the triples that it
// maps to, or to save it.
package fetch
