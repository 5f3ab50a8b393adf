// Package bootstrap drafts an R2RML mapping from a database's schema, for people to read and change.
//
// A table becomes a class, a column a property and a foreign key a link. A table that only pairs the rows of two
// others becomes a link between them.
package bootstrap
