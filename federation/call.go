package federation

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/payload"
)

// Call says how a web API is called, beyond its address and method. In its templates, {{name}} stands for a parameter.
type Call struct {
	// Headers have templates as their values. One whose parameter is unbound is left out.
	Headers []Header
	// ContentType is the media type of BodyTemplate, and decides how parameters are escaped. Its charset parameter
	// gives the encoding.
	ContentType  string
	BodyTemplate string
	// Parts, in place of BodyTemplate, make the body a multipart form.
	Parts      []Part
	Effect     Effect
	Pagination Pagination
	// Errors mark the replies that are errors whatever their status.
	Errors []ErrorSign
	// Filters are the parameters that the engine may fill in.
	Filters []Filter
	// LookupOf is the service IRI of a web API that lists the items which this one looks up.
	LookupOf string
}

// ErrorSign is what shows that a reply is an error.
type ErrorSign struct {
	// Reference is like that of a [Pagination].
	Reference string
	// Values are those that mark an error. With none, any does but false, 0, and an empty text, list or object.
	Values []string
	// Status, unless 0, is the status as which the reply is retried and handled.
	Status int
}

// Part is one field of a multipart form. It has a template as its Value, or the path of a File.
type Part struct {
	Name, Value, File string
	ContentType       string
}

// Effect says whether a call changes anything. By default GET and POST read, and the other methods write.
type Effect string

// The effects. No query makes a call that writes.
const (
	Reads  Effect = "reads"
	Writes Effect = "writes"
)

// Pagination says how to get the pages after the first. The zero Pagination gets none, and makes
// the answer partial if there is evidence of more.
type Pagination struct {
	Kind PaginationKind
	// Reference is a JSONPath, an XPath if it starts with a slash, or $response.header.NAME. It selects the next
	// address, the next cursor, or, for Offset and PageNumber, the items of a page.
	Reference string
	// Parameter takes the cursor, offset or page number. It goes in the query string unless a template uses it.
	Parameter string
	// Start is the first offset or page number.
	Start int
	// MaxPages is the most pages of one call; more are an error. The default is 10,000.
	MaxPages int
	// Total and TotalPages are references to the numbers of items and of pages. With one of them, or with the PageSize
	// that every page but the last has, numbered pages end without an empty one.
	Total, TotalPages string
	PageSize          int
}

// PaginationKind is a way to find the next page.
type PaginationKind string

// The kinds of pagination.
const (
	LinkHeader PaginationKind = "link-header"
	NextURL    PaginationKind = "next-url"
	Cursor     PaginationKind = "cursor"
	Offset     PaginationKind = "offset"
	PageNumber PaginationKind = "page-number"
	// HydraNext follows the hydra:next of replies in RDF.
	HydraNext PaginationKind = "hydra-next"
	// FirstPage says that the first page is all that is wanted.
	FirstPage PaginationKind = "first-page"
)

func (c Call) variables() []string {
	templates := []string{c.BodyTemplate}
	for _, header := range c.Headers {
		templates = append(templates, header.Value)
	}
	for _, part := range c.Parts {
		templates = append(templates, part.Value)
	}
	return slices.Clip(payload.Variables(strings.Join(templates, "\n")))
}
