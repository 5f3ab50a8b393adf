package logical

// Sets is a union-find structure over the numbers from 0. Each set goes by its smallest number.
type Sets []int

// NewSets returns n sets of one number each.
func NewSets(n int) Sets {
	sets := make(Sets, n)
	for i := range sets {
		sets[i] = i
	}
	return sets
}

// Find returns the smallest number of the set that holds i.
func (s Sets) Find(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Unite merges the sets of two numbers.
func (s Sets) Unite(i, j int) {
	i, j = s.Find(i), s.Find(j)
	s[max(i, j)] = min(i, j)
}
