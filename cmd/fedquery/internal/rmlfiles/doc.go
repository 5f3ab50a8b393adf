// Package rmlfiles runs a stand-alone RML mapping over the local files that it names.
package rmlfiles
