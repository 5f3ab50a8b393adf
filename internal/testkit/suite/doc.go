// Package suite helps tests to run the public test suites: it finds them, reads their manifests, and compares
// answers up to the naming of blank nodes.
package suite
