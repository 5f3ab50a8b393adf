// Package bootstrap drafts descriptions from schemas, for people to read and change.
//
// Of a database, a table becomes a class, a column a property and a foreign key a link. A table that only pairs the
// rows of two others becomes a link between them.
//
// Of a web API, each operation becomes a member, and its records a class. The files named api_*.go find its records
// and their keys, its pagination, its filters and its credentials. What they only guess is written as a comment.
package bootstrap
