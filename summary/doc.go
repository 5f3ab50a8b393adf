// Package summary describes what members hold, compactly enough to keep for hundreds of them and exactly enough to
// rule members out: a summary may claim a term that a member lacks, never the reverse.
//
// It is part of the engine's inside and may change in any release. Its file format is versioned.
package summary
