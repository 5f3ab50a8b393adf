// Package collector tunes the garbage collector when it is imported. That is before most libraries are initialised,
// which allocate enough to start a collection.
package collector
