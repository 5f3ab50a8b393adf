// Package assignment is the form in which the benchmark tells bench/hand which members to ask for a query.
package assignment
