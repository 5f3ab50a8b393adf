package logical

import (
	"slices"

	"github.com/fedquery/fedquery/sparql/algebra"
)

// MatchesEmpty reports whether a path matches without taking a step.
func MatchesEmpty(path algebra.Path) bool {
	switch path := path.(type) {
	case *algebra.Repeat:
		return path.Zero || MatchesEmpty(path.Path)
	case *algebra.Inverse:
		return MatchesEmpty(path.Path)
	case *algebra.Alternative:
		return slices.ContainsFunc(path.Choices, MatchesEmpty)
	case *algebra.Sequence:
		return !slices.ContainsFunc(path.Steps, func(step algebra.Path) bool { return !MatchesEmpty(step) })
	}
	return false
}
