// Package budget counts the memory that one query holds, in operators and in members alike.
//
// Whoever keeps data opens an [Account], counts what it keeps, and closes it.
package budget
