// Package vocab names the IRIs of the vocabularies that descriptions and mappings are written in, and holds the
// definition of fedquery's own terms, fq.ttl.
//
// It is part of the engine's inside and may change in any release.
package vocab
