package diag

import (
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that the fewest edits turn word into, or "" if there are no candidates.
func Nearest(word string, candidates []string) string {
	nearest, least := "", 0
	for _, candidate := range candidates {
		if edits := levenshtein.ComputeDistance(word, candidate); nearest == "" || edits < least {
			nearest, least = candidate, edits
		}
	}
	return nearest
}

// Resembles reports whether two words are so alike that one may be a slip for the other.
func Resembles(a, b string) bool {
	return 3*levenshtein.ComputeDistance(a, b) <= max(utf8.RuneCountInString(a), utf8.RuneCountInString(b))
}
