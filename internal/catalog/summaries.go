package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/summary"
)

// Digest sums up the settings on which a member's RDF view depends. Stored summaries hold it.
func (c *Catalog) Digest(member *plan.Member) string {
	digest := sha256.New()
	if known := c.byIRI[member.Name]; known != nil {
		d := known.Descriptor
		fmt.Fprintf(digest, "%q", []string{string(d.Protocol), d.Address, d.Template, d.Database, d.Access.Auth.UsernameEnv, d.Access.Auth.TokenEnv})
		if d.Protocol == federation.File {
			fmt.Fprint(digest, d.Files)
		}
		var files []string
		if d.Mapping != nil {
			files = slices.Clone(c.sources.Descriptions)
			for _, overlay := range c.sources.Overlays {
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

// UseSummary keeps the summaries of those of the members that are still described as they were.
// It is called before the first query, and the catalog closes the file.
func (c *Catalog) UseSummary(path string, stored *summary.File, members []*plan.Member) (warnings []string) {
	c.summaryFile, c.summaries = stored, make(map[*plan.Member]*summary.Member, len(members))
	var changed, expired int
	for _, member := range members {
		switch known := stored.Members[member.Name]; {
		case known == nil || known.Description != c.Digest(member):
			changed++
		case time.Now().After(known.Expires):
			expired++
		default:
			c.summaries[member] = known
		}
	}
	if changed+expired == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s: %d members are new or described differently, and the summaries of %d have "+
		"expired; these are probed instead until you profile again", path, changed, expired)}
}

// Summary returns a member's summary, or nil if it has none that still holds.
func (c *Catalog) Summary(member *plan.Member) *summary.Member {
	if known := c.summaries[member]; known != nil && time.Now().Before(known.Expires) {
		return known
	}
	return nil
}
