package scan

import (
	"slices"

	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

func excludes(part rml.Part, restrictions []sources.Restriction) bool {
	bounded, ok := part.Part.(sources.Bounded)
	return ok && slices.ContainsFunc(restrictions, bounded.Excludes)
}

// lacksSolution returns true only if no row of a part has a solution by itself.
func (r *reading) lacksSolution(part rml.Part) bool {
	return slices.ContainsFunc(r.ofArm, func(own []sources.Restriction) bool { return excludes(part, own) })
}

// pruning leaves out the parts whose statistics show that their rows have no solution by themselves. Such a row can
// still add to the solutions of another with its subject, so pruning also finds the parts in which that could be.
type pruning struct {
	*reading
	// parts are those that may have a wanted subject. One without statistics is zero.
	parts []rml.Part
}

func (p *pruning) wants(part rml.Part) bool {
	if excludes(part, p.ofSubject) {
		return false
	}
	p.parts = append(p.parts, part.Statistics())
	return !p.lacksSolution(part)
}

// doubtful returns a test for the parts that were left out and whose subjects must be checked, or nil if there are none.
func (p *pruning) doubtful() func(rml.Part) bool {
	// Every solution has a match for each arm, so its subject is in a part that the most selective arm leaves.
	anchors := p.parts
	for _, restrictions := range p.ofArm {
		left := slices.DeleteFunc(slices.Clone(p.parts), func(part rml.Part) bool { return excludes(part, restrictions) })
		if len(left) < len(anchors) {
			anchors = left
		}
	}
	test := func(part rml.Part) bool {
		return !excludes(part, p.ofSubject) && p.lacksSolution(part) &&
			slices.ContainsFunc(anchors, func(anchor rml.Part) bool { return !p.areApart(part, anchor) })
	}
	if !slices.ContainsFunc(p.parts, test) {
		return nil
	}
	return test
}

func (p *pruning) areApart(a, b rml.Part) bool {
	first, firstOK := a.Part.(sources.Bounded)
	second, secondOK := b.Part.(sources.Bounded)
	return firstOK && secondOK && slices.ContainsFunc(p.Identifying, func(reference string) bool {
		return first.Apart(p.Source.Index(reference), second)
	})
}
