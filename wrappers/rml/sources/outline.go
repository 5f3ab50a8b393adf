package sources

import (
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
)

// Outliner is a [Format] in which a misspelt name selects nothing, and is no error.
type Outliner interface {
	Outline(document Document) (Outline, error)
}

// Outline is the names that a document uses.
type Outline interface {
	// Fit judges a reference, or the iterator itself if that is nil, which selected nothing in the document.
	Fit(iterator, reference Path) Fit
}

// Fit says why an expression selected nothing. It is zero if the document does not tell.
type Fit struct {
	// Fits says that the expression leads to the right place, which holds no value.
	Fits bool
	// Cause says what the document lacks.
	Cause string
}

func lacking(what, name string, names []string) Fit {
	slices.Sort(names)
	return Fit{Cause: fmt.Sprintf("there is no %s %q; the nearest is %.80q", what, name, diag.Nearest(name, names))}
}
