package fedquery

import (
	"fmt"
	"strings"
)

// Pruning names the members that were not asked for a triple pattern, on the word of a summary.
type Pruning struct {
	Pattern string   `json:"pattern"`
	Members []string `json:"members"`
}

// String says in one line what was pruned.
func (p Pruning) String() string {
	const named = 3
	who := "<" + strings.Join(p.Members[:min(len(p.Members), named)], ">, <") + ">"
	if len(p.Members) > named {
		who += fmt.Sprintf(" and %d more", len(p.Members)-named)
	}
	return fmt.Sprintf("pruned by the summary for %s: %s", p.Pattern, who)
}

func (r *Result) pruned() (pruned []Pruning) {
	for _, pruning := range r.plan.Pruned {
		pruned = append(pruned, Pruning{pruning.Pattern.String(), pruning.Members})
	}
	return pruned
}
