package scan

import (
	"slices"

	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

func excludes(part rml.Part, restrictions []sources.Restriction) bool {
	return slices.ContainsFunc(restrictions, part.Excludes)
}

// lacksSolution returns true only if no row of a part has a solution by itself.
func (r *reading) lacksSolution(part rml.Part) bool {
	return slices.ContainsFunc(r.ofArm, func(own []sources.Restriction) bool { return excludes(part, own) })
}

// pruning leaves out the parts whose statistics show that their rows have no solution by themselves. Such a row can
// still add to the solutions of another with its subject, so pruning also finds the parts in which that could be.
type pruning struct {
	*reading
	// parts are those that may have a wanted subject.
	parts []rml.Part
}

func (p *pruning) wants(part rml.Part) bool {
	if excludes(part, p.ofSubject) {
		return false
	}
	p.parts = append(p.parts, part.Statistics())
	return !p.lacksSolution(part)
}

// skipsFile lets a file that is left unopened stand for all its parts.
func (p *pruning) skipsFile(file rml.Part) bool {
	return (excludes(file, p.ofSubject) || p.lacksSolution(file)) && !p.wants(file)
}

// doubtful returns a test for the parts that were left out and whose subjects must be checked, or nil if there are none.
func (p *pruning) doubtful() func(rml.Part) bool {
	// Every solution has a match for each arm, so its subject is in one of the parts that each arm leaves.
	anchors := make([][]rml.Part, len(p.ofArm))
	for arm, restrictions := range p.ofArm {
		anchors[arm] = slices.DeleteFunc(slices.Clone(p.parts), func(part rml.Part) bool {
			return excludes(part, restrictions)
		})
	}
	test := func(part rml.Part) bool {
		if excludes(part, p.ofSubject) || !p.lacksSolution(part) {
			return false
		}
		for arm, restrictions := range p.ofArm {
			if excludes(part, restrictions) &&
				!slices.ContainsFunc(anchors[arm], func(anchor rml.Part) bool { return !p.areApart(part, anchor) }) {
				return false
			}
		}
		return true
	}
	if !slices.ContainsFunc(p.parts, test) {
		return nil
	}
	return test
}

func (p *pruning) areApart(a, b rml.Part) bool {
	return slices.ContainsFunc(p.Identifying, func(reference string) bool {
		return a.Apart(p.Source.Index(reference), b)
	})
}
