// Package s3 addresses and signs the requests to a bucket of an S3-compatible store, as the AWS_* variables say.
//
// It is part of the engine's inside and may change in any release.
package s3
