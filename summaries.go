package fedquery

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/summary"
)

// digestOf sums up the settings on which a member's RDF view depends.
func (e *Engine) digestOf(member *plan.Member) string {
	digest := sha256.New()
	if known := e.catalog.byIRI[member.Name]; known != nil {
		d := known.descriptor
		fmt.Fprintf(digest, "%q", []string{string(d.Protocol), d.Address, d.Template, d.Database, d.Access.Auth.UsernameEnv, d.Access.Auth.TokenEnv})
		if d.Protocol == federation.File {
			fmt.Fprint(digest, d.Files)
		}
		var files []string
		if d.Mapping != nil {
			files = slices.Clone(e.descriptions)
			for _, overlay := range e.overlays {
				files = append(files, overlay.Name)
				digest.Write(overlay.Text)
			}
		} else if d.VocabularyMappings != "" {
			files = []string{d.VocabularyMappings}
		}
		for _, path := range files {
			// An address, or a file that has gone, counts by its name.
			content, err := os.ReadFile(path)
			if err != nil {
				content = []byte(path)
			}
			digest.Write(content)
		}
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

// loadSummary keeps the summaries of the members that are still described as they were.
func (e *Engine) loadSummary(path string) error {
	stored, err := summary.Read(path)
	if err != nil {
		return err
	}
	e.summaries = map[*plan.Member]*summary.Member{}
	var changed, expired int
	for _, member := range e.at {
		switch known := stored[member.Name]; {
		case known == nil || known.Description != e.digestOf(member):
			changed++
		case time.Now().After(known.Expires):
			expired++
		default:
			e.summaries[member] = known
		}
	}
	if changed+expired > 0 {
		e.warnings = append(e.warnings, fmt.Sprintf("%s: %d members are new or described differently, and the summaries of %d have "+
			"expired; these are probed instead until you profile again", path, changed, expired))
	}
	return nil
}

func (e *Engine) summaryOf(member *plan.Member) *summary.Member {
	if known := e.summaries[member]; known != nil && time.Now().Before(known.Expires) {
		return known
	}
	return nil
}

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
