// Package parquet reads the columns of Parquet files as the lexical forms of XML Schema.
//
// A file is row groups, each with one chunk for each column. A chunk is pages, which are decompressed one at a time
// and decoded a batch of rows at a time, so memory does not grow with a row group.
//
// Of parquet-go it uses the metadata alone. That library's reader makes a value of each cell, and links protobuf.
//
// It is part of the engine's inside and may change in any release.
package parquet
