// Package dump reads RDF files into one dataset, side by side, and tells when they have changed.
package dump
