// Package sources reads the data behind RML logical sources: it unpacks and decodes the bytes, and evaluates
// iterators and references over JSON, XML, CSV, XLSX and Parquet.
//
// It is part of the engine's inside and may change in any release.
package sources
