// Package test holds the checks on the project's structure. The packages below it test the engine as a whole.
package test
