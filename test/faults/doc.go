// Package faults holds the engine to its promise while members fail: the whole right answer, or a reported failure.
// It has tests only.
package faults
