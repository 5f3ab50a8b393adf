// Package sparql is the member for SPARQL endpoints.
//
// It builds each request as a tree and prints it, so the user's pattern is never patched as text. Most of its code
// keeps answers whole and exact where real stores cap replies, rewrite literals or match by value.
//
// It is part of the engine's inside and may change in any release.
package sparql
