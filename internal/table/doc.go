// Package table reads tables as people really save them: with any common delimiter, a byte order mark,
// empty rows, a title above the header, and column names in another letter case.
package table
