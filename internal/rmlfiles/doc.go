// Package rmlfiles runs a stand-alone RML mapping over the local files that it names.
//
// It is part of the engine's inside and may change in any release.
package rmlfiles
