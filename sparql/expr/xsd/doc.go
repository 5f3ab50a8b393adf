// Package xsd reads, writes and computes with XML Schema's numbers, dates, times and durations.
// A type goes by its local name, such as "integer".
//
// It is part of the engine's inside and may change in any release.
package xsd
