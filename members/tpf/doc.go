// Package tpf is the member for Triple Pattern Fragments servers, and for those that also take bindings (brTPF).
//
// It answers one triple pattern at a time, and checks every triple that it gets against that pattern.
//
// It is part of the engine's inside and may change in any release.
package tpf
