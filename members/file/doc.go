// Package file makes files a member: RDF dumps, or other data through an RML mapping, on the local disk or on an
// HTTP, S3, FTP or SFTP server.
//
// A load has three steps. Each location's origin lists its files; the store downloads those that are needed and have
// changed; then they are read from the disk, so no connection waits for the query. Parquet is the exception: over
// HTTP and S3, its ranges are fetched as they are read.
//
// It is part of the engine's inside and may change in any release.
package file
