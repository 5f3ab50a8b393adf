// Package payload fills in the {{name}} placeholders of a request's body, so that a value stays a value: it is escaped
// for the body's media type and for its place there, and encoded in the body's character set.
//
// It is part of the engine's inside and may change in any release.
package payload
