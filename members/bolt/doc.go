// Package bolt is the member for Neo4j. It runs the Cypher of package lpg over the Bolt protocol, in read-only
// sessions.
//
// It is part of the engine's inside and may change in any release.
package bolt
