// Package sqltest holds the tests that every kind of database must pass as a member. SQLite runs them in members/sql,
// and the servers in the test bed.
package sqltest
