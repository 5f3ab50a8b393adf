// Package engine tests the engine as a whole, through its API and against members on loopback.
package engine
