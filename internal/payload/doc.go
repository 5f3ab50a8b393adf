// Package payload fills in a request's address and the {{name}} placeholders of its body, so that a value stays a value:
// it is escaped for the body's media type and for its place there, and encoded in the body's character set.
package payload
