// Package cdt reads and writes the literals of the composite datatypes cdt:List and cdt:Map.
//
// It is part of the engine's inside and may change in any release.
package cdt
