// Package limits holds the limits on input that several readers share, and the readers that enforce them.
// docs/limits.md lists every limit.
package limits
