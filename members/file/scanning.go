package file

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/rml/scan"
)

// scanning is a member with a mapping as queries see it: a [members.Evaluator] that scans its files for each request.
type scanning struct {
	*Member
	scanner *scan.Scanner
}

// Scanning returns the member for use in queries. One without a mapping is returned as it is.
func (m *Member) Scanning() members.Member {
	if m.mapping == nil {
		return m
	}
	return &scanning{m, scan.New(m.mapping)}
}

// maxKeys is large, since each batch of keys costs a scan.
const maxKeys = 50_000

// Traits implements [members.Member]. One scan already uses every core.
func (s *scanning) Traits() members.Traits {
	traits := s.Member.Traits()
	traits.Parallel, traits.MaxKeys, traits.Blanks, traits.Scans = 1, maxKeys, members.BlanksPerQuery, true
	return traits
}

// Offer implements [members.Negotiator].
func (s *scanning) Offer(pattern algebra.Op) members.Support { return s.scanner.Offer(pattern) }

// Learn implements [members.Negotiator]. The mapping says all that an offer needs.
func (*scanning) Learn(context.Context) error { return nil }

// Accepts implements [members.Evaluator].
func (s *scanning) Accepts(pattern algebra.Op) bool { return s.Offer(pattern) == members.Exact }

// CanHave is MayMatch, which makes no request.
func (s *scanning) CanHave(pattern rdf.Triple) bool { return s.mapping.MayMatch(pattern) }

// Evaluate implements [members.Evaluator].
func (s *scanning) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	files, release := s.snapshotOf(ctx)
	defer release()
	enough, err := s.scanner.Evaluate(ctx, request, files.of, out)
	if err != nil || enough {
		return err
	}
	return files.warnOfUnreadPages(ctx)
}

// Dump gives add each quad of the mapping, perhaps more than once.
func (s *scanning) Dump(ctx context.Context, add func(rdf.Quad) error) error {
	return s.Load(ctx, members.Call{}, add)
}

// Without statistics, a row is taken to have rowBytes, and a restriction to keep one row in restrictedShare.
const rowBytes, restrictedShare = 60, 10

// Estimate implements [members.Evaluator], from the sizes of local files.
func (s *scanning) Estimate(ctx context.Context, request members.Request) (members.Estimate, error) {
	_, branches, err := s.scanner.Branches(request)
	if err != nil || slices.ContainsFunc(s.locations, func(l location) bool { return l.Scheme != "" }) {
		return members.Estimate{}, errors.ErrUnsupported
	}
	files, release := s.snapshotOf(ctx)
	defer release()
	var total float64
	for _, reading := range slices.Concat(branches...) {
		listed, err := files.listed(ctx, reading.Source.Source)
		if err != nil {
			return members.Estimate{}, err
		}
		var rows float64
		for _, f := range listed {
			if info, err := os.Stat(f.content.path); err == nil {
				rows += float64(info.Size()) / rowBytes
			}
		}
		for _, restriction := range reading.OfSubject {
			rows = min(rows, float64(len(restriction.Values)))
		}
		for _, restrictions := range reading.OfArm {
			if len(restrictions) > 0 {
				rows /= restrictedShare
			}
		}
		total += math.Ceil(rows)
	}
	return members.Estimate{Rows: int64(total)}, nil
}

// Explain implements [members.Explainer].
func (s *scanning) Explain(_ context.Context, request members.Request) (string, error) {
	_, branches, err := s.scanner.Branches(request)
	if len(branches) == 0 {
		return "The mapping gives nothing that matches.", err
	}
	var lines []string
	for _, reading := range slices.Concat(branches...) {
		name := reading.Source.Path
		if name == "" {
			name = s.locations[0].shown()
		}
		lines = append(lines, fmt.Sprintf("scan %s for %s", name, strings.Join(reading.References(), ", ")))
		for _, restriction := range slices.Concat(reading.OfSubject, slices.Concat(reading.OfArm...)) {
			lines = append(lines, "  where "+restriction.String())
		}
	}
	if reduction := s.scanner.Reduction(request.Pattern); reduction != "" {
		lines = append(lines, reduction)
	}
	return strings.Join(lines, "\n"), nil
}
