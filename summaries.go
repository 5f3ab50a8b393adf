package fedquery

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/summary"
)

// WriteSummary reads the members that patterns outside SERVICE match, and writes a summary for [Options.Summary].
// It is trusted for the given time, and for as long as a member's description and validator stay the same.
func (e *Engine) WriteSummary(ctx context.Context, w io.Writer, lifetime time.Duration) error {
	const sideBySide = 8
	var mu sync.Mutex
	summaries := map[string]*summary.Member{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(sideBySide)
	for _, member := range e.at {
		group.Go(func() error {
			profiled, err := e.profile(ctx, member)
			if err != nil {
				return err
			}
			profiled.Expires = time.Now().Add(lifetime).UTC().Truncate(time.Second)
			mu.Lock()
			defer mu.Unlock()
			summaries[member.Name] = profiled
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return summary.Write(w, summaries)
}

func (e *Engine) profile(ctx context.Context, member *plan.Member) (*summary.Member, error) {
	// The version is read first, so that a change during the scan makes the summary look old and not new.
	var validator string
	if versioned, ok := member.Source.(members.Versioned); ok {
		var err error
		if validator, err = versioned.Version(ctx); err != nil {
			return nil, &MemberError{Member: member.Name, Err: e.catalog.clients.RedactError(err)}
		}
	}
	result, err := e.Query(ctx, "SELECT ?s ?p ?o { SERVICE ?member { ?s ?p ?o } }", WithBinding("member", rdf.IRI(member.Name)))
	if err != nil {
		return nil, err
	}
	var builder summary.Builder
	for row, err := range result.Rows() {
		if err != nil {
			return nil, err
		}
		builder.Add(tripleOf(row.terms))
	}
	profiled := builder.Member()
	profiled.Description, profiled.Validator = e.digestOf(member), validator
	return profiled, nil
}

// digestOf sums up the settings on which a member's RDF view depends.
func (e *Engine) digestOf(member *plan.Member) string {
	digest := sha256.New()
	if known := e.catalog.byIRI[member.Name]; known != nil {
		d := known.descriptor
		fmt.Fprintf(digest, "%q", []string{string(d.Protocol), d.Address, d.Template, d.Database, d.Access.Auth.UsernameEnv, d.Access.Auth.TokenEnv})
		var files []string
		if d.Mapping != nil {
			files = e.descriptions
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
