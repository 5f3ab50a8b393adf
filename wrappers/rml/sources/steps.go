package sources

import "github.com/theory/jsonpath/spec"

// Step is one segment of a JSONPath query, as far as it shows the shape of the data.
type Step struct {
	Kind StepKind
	// Name is set for a MemberStep.
	Name string
}

// StepKind says what a step selects.
type StepKind uint8

// The kinds of step.
const (
	MemberStep StepKind = iota // the member with a name
	IndexStep                  // one element of an array
	ListStep                   // any number of values: a wildcard, a filter, a slice or a search among descendants
)

// Steps returns the segments of a compiled query, and none for a reference that leads out of its item.
func (JSON) Steps(path Path) (steps []Step) {
	own, ok := path.(*jsonPath)
	if !ok || own.up > 0 {
		return nil
	}
	for _, segment := range own.query.Query().Segments() {
		switch selector := onlySelector(segment).(type) {
		case spec.Name:
			steps = append(steps, Step{MemberStep, string(selector)})
		case spec.Index:
			steps = append(steps, Step{Kind: IndexStep})
		default:
			steps = append(steps, Step{Kind: ListStep})
		}
	}
	return steps
}
