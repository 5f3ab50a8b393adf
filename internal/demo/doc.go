// Package demo runs a small federation on loopback, over facts about airports, countries and currencies.
package demo
