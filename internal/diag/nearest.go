package diag

// Nearest returns the candidate that the fewest edits turn word into, or "" if there are no candidates.
func Nearest(word string, candidates []string) string {
	nearest, least := "", 0
	for _, candidate := range candidates {
		if edits := editDistance(word, candidate); nearest == "" || edits < least {
			nearest, least = candidate, edits
		}
	}
	return nearest
}

// Resembles reports whether two words are so alike that one may be a slip for the other.
func Resembles(a, b string) bool { return 3*editDistance(a, b) <= max(len(a), len(b)) }

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
