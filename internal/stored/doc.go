// Package stored reads a folder of queries, and turns the arguments of a request into terms for their parameters.
//
// A parameter is a block of the form VALUES $name { … }. That is plain SPARQL, so a file runs anywhere as it is.
package stored
