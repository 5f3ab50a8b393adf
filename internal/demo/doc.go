// Package demo runs a small federation on loopback, over facts about airports, countries and currencies.
//
// It is part of the engine's inside and may change in any release.
package demo
