// Package mapped shows a SPARQL, TPF or brTPF member through its vocabulary mappings. The translation itself is in
// package vocabmap; this package loads the mappings, sends the local requests and removes duplicates.
//
// It is part of the engine's inside and may change in any release.
package mapped
