package algebra

import "github.com/fedquery/fedquery/rdf"

// Path is a property path. All implementations are pointers to the types of this file.
type Path interface{ isPath() }

// Link is one step along a predicate.
type Link struct{ Predicate rdf.Term }

// Inverse is ^path.
type Inverse struct{ Path Path }

// Sequence is a/b, with two or more steps.
type Sequence struct{ Steps []Path }

// Alternative is a|b, with two or more choices.
type Alternative struct{ Choices []Path }

// Repeat is path? (Zero), path+ (More) or path* (both).
type Repeat struct {
	Path       Path
	Zero, More bool
}

// NegatedSet is !(a|^b).
type NegatedSet struct{ Forward, Backward []rdf.Term }

func (*Link) isPath()        {}
func (*Inverse) isPath()     {}
func (*Sequence) isPath()    {}
func (*Alternative) isPath() {}
func (*Repeat) isPath()      {}
func (*NegatedSet) isPath()  {}
