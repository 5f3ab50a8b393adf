// Package draft writes RML mappings for data that has none, for people to read and change.
//
// Data is first reduced to a [Shape]: its fields and lists, and the datatypes that all its values fit. A record then
// becomes a subject, each value below it a property, and each list of records inside it a linked triples map.
//
// It is part of the engine's inside and may change in any release.
package draft
