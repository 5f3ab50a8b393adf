// Package sql makes members of PostgreSQL, MySQL, MariaDB, SQLite and Trino.
//
// A [Member] reads the catalog once, and gives package unfold the tables that its mapping names. The printer writes
// each plan in a dialect, or finds that the dialect cannot do it exactly. A dialect is a table of spellings, a way to
// read the catalog, and a connection that gives every value in its canonical lexical form.
package sql
