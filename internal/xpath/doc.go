// Package xpath evaluates XPath 1.0 over an XML document in memory.
//
// It refuses variables, the namespace axis and id(). From XPath 2.0 it takes a few functions, *:name, and a step such
// as (a, b). A name without a prefix matches a name without a prefix, even where there is a default namespace.
//
// The usual library, antchfx/xpath, picks wrong nodes on the preceding, following and ancestor axes (as of v1.4.1), and
// takes quadratic time to put siblings in document order. libxml2_test.go compares this package with libxml2.
package xpath
