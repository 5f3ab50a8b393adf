// Package catalog wires an engine together: it builds members from their descriptors, gives them their clients and
// caches, and reads the local data and the summaries. It is the one place that knows every kind of member.
package catalog
