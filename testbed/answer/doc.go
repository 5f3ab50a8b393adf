// Package answer reads SPARQL JSON results and judges them against an oracle's. It shares no decoding or ordering
// code with the engine.
//
// It is part of the engine's inside and may change in any release.
package answer
