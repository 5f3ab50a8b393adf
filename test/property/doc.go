// Package property checks generated queries over generated federations against a naive evaluator. It holds tests only.
package property
