package paging

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// MaxSize is the most bytes of a download that are held to be inspected. Pages are far smaller than dumps.
const MaxSize = 32 << 20

// Page is a reply.
type Page struct {
	// URL is the address that answered.
	URL    *url.URL
	Header http.Header
	// Content is nil if only the header is to be inspected.
	Content []byte
}

// Charset returns the label of the encoding that a Content-Type declares, or "". It leaves out an unknown one, such
// as "binary", and UTF-8, which many servers declare for everything.
func Charset(header http.Header) string {
	_, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // without it there is no charset
	if encoding, err := htmlindex.Get(parameters["charset"]); err != nil || encoding == unicode.UTF8 {
		return ""
	}
	return parameters["charset"]
}

func (p Page) text() io.Reader {
	return charset.NewReader(bytes.NewReader(p.Content), Charset(p.Header))
}

// Syntax returns the RDF syntax that the page is declared to be in.
func (p Page) Syntax() (format syntax.Format, known bool) {
	if format, known := syntax.FormatOfMediaType(p.Header.Get("Content-Type")); known {
		return format, true
	}
	// Plain file servers call every RDF file text or bytes.
	format, err := syntax.FormatOfFile(p.URL.Path)
	return format, err == nil && !strings.HasSuffix(p.URL.Path, ".json")
}

// Evidence shows that there is more data than a page has. It names places and never values, which may be secrets.
type Evidence struct {
	Kind Kind
	// Place is where it stands, such as "$.has_more".
	Place string
	// Pagination is what to write in fq:pagination [ … ].
	Pagination string
	// Guessed is set if the fq:parameter in Pagination is only the usual one.
	Guessed bool
	// Address, unless empty, is that of the next page as the content has it.
	Address string
}

// ByLinkHeader is the evidence of a link with rel=next.
var ByLinkHeader = Evidence{Kind: Pointer, Place: "the Link header", Pagination: "a fq:LinkHeader"}

// Kind ranks evidence.
type Kind uint8

// The kinds of evidence, from the weakest.
const (
	None    Kind = iota
	Count        // a total above the number of items, which some APIs only estimate
	Pointer      // an address or a cursor, which some APIs give on their last page too
	Flag         // a statement that there is more
)

// Line returns the setting that reads the rest.
func (e Evidence) Line() string {
	if e.Guessed {
		return "fq:pagination [ " + e.Pagination + " ], with the parameter that the API's manual names"
	}
	return "fq:pagination [ " + e.Pagination + " ]"
}

// Findings is what a page says of the others.
type Findings struct {
	More Evidence
	// Last is set if the page states that it is the last.
	Last bool
	// Omitted, unless empty, is the place of the evidence that items were left out which no pagination would get.
	Omitted string

	envelope *envelope
}

// Inspector knows where a member's replies have their items. It is safe for concurrent use.
type Inspector struct {
	// shape is nil unless the mapping reads JSON.
	shape       *shape
	xml, mapped bool
}

// NewInspector returns the Inspector for the replies of a mapping, or for those of a member without one.
func NewInspector(mapping *rml.Mapping) *Inspector {
	if mapping == nil {
		return &Inspector{}
	}
	i := &Inspector{mapped: true, xml: slices.Contains(mapping.MediaTypes(), sources.XML{}.MediaType())}
	if paths := mapping.JSONPaths(); len(paths) > 0 {
		i.shape = shapeOf(paths)
	}
	return i
}

// Reads reports whether the content of a page matters, and not only its header.
func (i *Inspector) Reads(page Page) bool { return i.reader(page) != nil }

func (i *Inspector) reader(page Page) func(Page) *envelope {
	_, isRDF := page.Syntax()
	switch contentType := page.Header.Get("Content-Type"); {
	case i.shape != nil:
		return i.shape.read
	case i.xml:
		return readXML
	case i.mapped:
	case isRDF:
		return readRDF
	// Without a mapping, other replies can still be saved as they are.
	case strings.Contains(contentType, "json"):
		return anyList().read
	case strings.Contains(contentType, "xml"):
		return readXML
	}
	return nil
}

// Inspect reads a page as far as it is well-formed. Its faults are for the parser to report.
func (i *Inspector) Inspect(page Page) Findings {
	e := &envelope{}
	if read := i.reader(page); read != nil && page.Content != nil {
		e = read(page)
	}
	e.addRequest(page)
	f := Findings{Last: e.isLast(), envelope: e}
	f.More = cmp.Or(e.linked, e.evidence())
	_, linked := NextLink(page.URL, page.Header)
	switch {
	case linked && !f.Last:
		kind := max(f.More.Kind, Pointer)
		f.More = ByLinkHeader
		f.More.Kind = kind
	case f.More.Kind == Count && linksBack(page.URL, page.Header):
		f.More = Evidence{}
	}
	f.Omitted = e.omission(f.More.Kind > Count)
	return f
}

// LacksItems reports whether a later page is something else than a page, such as an error with status 200: it has
// none of the lists that the first page had. counted says that no page promised this one, so that it may lie past
// the end, where some APIs leave their list out and change nothing else.
func (f Findings) LacksItems(first Findings, counted bool) bool {
	e := f.envelope
	switch {
	case e.root != first.envelope.root && e.root != "" && first.envelope.root != "":
		return true
	case e.hasList || !first.envelope.hasList:
		return false
	case e.reportsFailure():
		return true
	case e.hasNullList || f.Last || f.More.Kind > Count:
		return false
	}
	return !counted || slices.ContainsFunc(e.names, func(name string) bool {
		return !slices.Contains(first.envelope.names, name)
	})
}

// Totals returns the numbers of items and of pages that the page seems to state, or 0. They are guesses by name.
func (f Findings) Totals() (items, pages int) {
	items, _, _ = f.envelope.number(totals)
	pages, _, _ = f.envelope.number(pageTotals)
	return items, pages
}

// SaysMore reports whether the page states that another follows.
func (f Findings) SaysMore() bool { return f.More.Kind == Flag }

// Items returns the length of the page's longest list. The zero Findings has none.
func (f Findings) Items() int {
	if f.envelope == nil {
		return 0
	}
	return f.envelope.items
}
