package planner_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fedquery/fedquery/internal/testkit/memory"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

const ns = "http://example.org/"

var prefixes = map[string]string{"": ns}

// federation is the members of a golden file, and the planner's catalog of them.
//
// A member's KIND is "file" or a memory.Kind. Its options are "summary", "latency=DURATION", "by-subject" for a member
// whose parameter is the subject, and "estimate=ROWS" for one that always guesses that size.
// Its data is TriG. A line that starts with "N: " is repeated N times, with the
// numbers from 0 for "#", and their remainders for "#%M".
type federation struct {
	members   []*plan.Member
	summaries map[*plan.Member]*summary.Member
}

func newFederation(t testing.TB, archive *txtar.Archive) *federation {
	f := &federation{summaries: map[*plan.Member]*summary.Member{}}
	for _, section := range archive.Files {
		if words := strings.Fields(section.Name); words[0] == "member" {
			f.add(t, words[1], words[2], words[3:], datasetOf(t, string(section.Data)))
		}
	}
	return f
}

func (f *federation) add(t testing.TB, name, kind string, options []string, data *graph.Dataset) {
	evaluator := &memory.Evaluator{Kind: memory.Kind(kind), Data: data}
	member := &plan.Member{ID: len(f.members) + 1, Name: ns + name, Source: evaluator, Alike: kind}
	if kind == "file" {
		member.Source, member.Alike = memory.Loader{Data: data}, ""
	}
	member.Traits = member.Source.Traits()
	f.members = append(f.members, member)
	for _, option := range options {
		var err error
		switch key, value, _ := strings.Cut(option, "="); key {
		case "summary":
			var builder summary.Builder
			for triple := range data.Default.Match(rdf.Triple{}) {
				builder.Add(triple)
			}
			f.summaries[member] = builder.Member()
		case "latency":
			var latency time.Duration
			latency, err = time.ParseDuration(value)
			member.NoteLatency(latency)
		case "by-subject":
			member.Source, member.Alike = bySubject{evaluator}, ""
			member.Traits.Parameters = []members.Parameter{{Name: "id", Required: true, Filled: true}}
		case "estimate":
			var rows int64
			rows, err = strconv.ParseInt(value, 10, 64)
			evaluator.Estimated = func(int64) int64 { return rows }
		default:
			t.Fatalf("unknown option %q", option)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// bySubject is like a web API that looks items up and cannot list them.
type bySubject struct{ *memory.Evaluator }

func (bySubject) Reaches(_ context.Context, pattern algebra.Op, keyVars []string) error {
	if subject := algebra.TermVars(pattern.(*algebra.BGP).Patterns[0].Subject); !algebra.Vars(keyVars).Covers(subject) {
		return fmt.Errorf("%w: nothing binds ?%s", members.ErrUnreachable, subject[0])
	}
	return nil
}

var (
	repetition = regexp.MustCompile(`(?m)^(\d+): (.*)$`)
	counter    = regexp.MustCompile(`#(%\d+)?`)
)

func datasetOf(t testing.TB, text string) *graph.Dataset {
	text = repetition.ReplaceAllStringFunc(text, func(line string) string {
		count, template, _ := strings.Cut(line, ": ")
		n, _ := strconv.Atoi(count)
		var lines strings.Builder
		for i := range n {
			fmt.Fprintln(&lines, counter.ReplaceAllStringFunc(template, func(mark string) string {
				if modulus, err := strconv.Atoi(strings.TrimPrefix(mark, "#%")); err == nil {
					return strconv.Itoa(i % modulus)
				}
				return strconv.Itoa(i)
			}))
		}
		return lines.String()
	})
	var builder graph.DatasetBuilder
	err := syntax.Read(strings.NewReader("PREFIX : <"+ns+">\n"+text), syntax.TriG, syntax.Options{}, func(q rdf.Quad) error {
		builder.Add(q)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return builder.Dataset()
}

func (f *federation) options(options planner.Options) planner.Options {
	options.Catalog, options.Home, options.WaitForAllProbes = f, f.members, true
	options.Summaries = func(member *plan.Member) *summary.Member { return f.summaries[member] }
	return options
}

func (f *federation) Listed(iri string) *plan.Member {
	if i := slices.IndexFunc(f.members, func(member *plan.Member) bool { return member.Name == iri }); i >= 0 {
		return f.members[i]
	}
	return nil
}

func (*federation) Unlisted(iri string) (*plan.Member, error) {
	return nil, fmt.Errorf("no member <%s>", iri)
}

func (*federation) MayForward(*plan.Member, string) error { return nil }

// takeRequests returns a line for each member that has been asked, which sums up its requests.
func (f *federation) takeRequests() (lines []string) {
	for _, member := range f.members {
		evaluator, ok := member.Source.(*memory.Evaluator)
		if !ok {
			continue
		}
		var probes, requests, keys, rows int
		var batchPatterns []string
		for _, exchange := range evaluator.TakeLog() {
			if exchange.IsEstimate || slices.Contains(exchange.Vars, "blankSubjects") {
				probes++
				continue
			}
			requests, keys, rows = requests+1, keys+len(exchange.Keys), rows+exchange.Rows
			if _, sliced := exchange.Pattern.(*algebra.Slice); sliced && len(exchange.Keys) > 0 {
				batchPatterns = append(batchPatterns, "  "+oneLine(sparql.PrintPattern(exchange.Pattern, prefixes)))
			}
		}
		if probes+requests > 0 {
			name := strings.TrimPrefix(member.Name, ns)
			lines = append(lines, fmt.Sprintf("%s: %d probes, %d requests, %d keys, %d rows", name, probes, requests, keys, rows))
			lines = append(lines, batchPatterns...)
		}
	}
	return lines
}
