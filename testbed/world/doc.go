// Package world reads the world data (airports, routes, cities and countries) and gives each part as RDF, with IRIs
// that join across the parts. It uses none of the engine's mappings, so that an oracle built on it is independent.
//
// It is part of the engine's inside and may change in any release.
package world
