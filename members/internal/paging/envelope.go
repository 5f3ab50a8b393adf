package paging

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
)

// maxFields bounds what is kept of a reply whose "envelope" is a large table of data.
const maxFields = 1000

// envelope is the values of a reply that stand around its items.
type envelope struct {
	fields []field
	// asked holds the query of the request.
	asked url.Values
	// list is the path of the longest list among the fields, and items its length.
	list  string
	items int
	// hasList is set if a list that the mapping reads is there, and hasNullList if null stands in its place.
	hasList, hasNullList bool
	// names are those of the top-level members of JSON.
	names []string
	// root is the name of the top element of XML, or the bracket that JSON starts with.
	root string
	// failed is set if JSON has a top-level error.
	failed bool
	// linked is evidence that stands elsewhere than among the fields.
	linked Evidence
	// cutList is the place of the evidence that a list inside an item is not whole.
	cutList string
}

// field is a value that is neither an object nor an array.
type field struct {
	// written is its name, and name that in plain spelling. In the object of a pointer, name is the pointer's.
	written, name string
	// group is the plain name of the object that it stands in, if that is one of groups.
	group string
	// path selects it, as an fq:reference.
	path string
	// text is "" for null.
	text string
	// mayBeData is set if it stands where an everyday name has its everyday meaning.
	mayBeData bool
}

func (e *envelope) add(f field) {
	// Only the fields that are not known by name can be many.
	if len(e.fields) < maxFields || pointers.has(f.name) || moreFlags.has(f.name) {
		e.fields = append(e.fields, f)
	}
}

func (e *envelope) addRequest(page Page) {
	e.asked = page.URL.Query()
	if total := page.Header.Get("X-Total-Count"); total != "" {
		e.add(field{name: "xtotalcount", path: "the X-Total-Count header", text: total})
	}
}

func (f field) among(set names) bool {
	return set.has(f.name) && (!f.mayBeData || !everyday.has(f.name))
}

// isEmpty knows the ways in which a last page says that it has no pointer.
func (f field) isEmpty() bool {
	return slices.Contains([]string{"", "false", "0", "-1"}, strings.TrimSpace(f.text))
}

func (f field) isAddress() bool {
	return strings.Contains(f.text, "://") || strings.Contains(f.text, "?") || strings.HasPrefix(f.text, "/")
}

func (f field) isNumber() bool {
	_, err := strconv.Atoi(f.text)
	return err == nil
}

func (e *envelope) find(test func(field) bool) (field, bool) {
	if i := slices.IndexFunc(e.fields, test); i >= 0 {
		return e.fields[i], true
	}
	return field{}, false
}

func (e *envelope) moreFlag() (field, bool) {
	return e.find(func(f field) bool {
		return f.among(moreFlags) && f.text == "true" || f.among(lastFlags) && f.text == "false"
	})
}

func (e *envelope) isLast() bool {
	_, more := e.moreFlag()
	return !more && slices.ContainsFunc(e.fields, func(f field) bool {
		return f.among(moreFlags) && f.text == "false" || f.among(lastFlags) && f.text == "true"
	})
}

func (e *envelope) reportsFailure() bool {
	return e.failed || slices.ContainsFunc(e.fields, func(f field) bool {
		return verdicts.has(f.name) && f.text == "false" || f.name == "status" && mentions(plain(f.text), "error fail")
	})
}

// evidence returns the strongest among the fields, with the best way to the rest that they show.
func (e *envelope) evidence() Evidence {
	flag, flagged := e.moreFlag()
	pointer, pointed := e.pointer()
	var found Evidence
	switch {
	case e.isLast():
	case pointed:
		found = pointer
	case flagged:
		found = e.byPosition(flag)
	default:
		found = e.shortfall()
	}
	if flagged {
		found.Kind = Flag
	}
	return found
}

// omission returns the place of the evidence that items were left out which no next page has, or "".
func (e *envelope) omission(paged bool) string {
	cut, isCut := e.find(func(f field) bool { return f.among(cutFlags) && f.text == "true" })
	if isCut && !paged {
		return cut.path
	}
	return e.cutList
}

func (e *envelope) pointer() (Evidence, bool) {
	if f, found := e.find(func(f field) bool { return e.points(f) && f.isAddress() }); found {
		pagination := fmt.Sprintf("a fq:NextURL ; fq:reference %q", f.path)
		return Evidence{Kind: Pointer, Place: f.path, Pagination: pagination, Address: f.text}, true
	}
	f, found := e.find(e.points)
	if !found {
		return Evidence{}, false
	}
	pagination := fmt.Sprintf("a fq:Cursor ; fq:reference %q ; fq:parameter %q", f.path, parameterFor(f.written))
	return Evidence{Kind: Pointer, Place: f.path, Pagination: pagination, Guessed: true}, true
}

func (e *envelope) points(f field) bool {
	switch {
	case !f.among(pointers) || f.isEmpty() || e.echoes(f):
		return false
	case !everyday.has(f.name):
		return true
	case f.name == "offset" && f.isNumber(): // Airtable's is a cursor; a number is this page's own position
		return false
	}
	// Beside a "next" that is null, a cursor is the position of this page.
	_, ended := e.find(func(f field) bool { return f.among(pointers) && strings.HasPrefix(f.name, "next") && f.isEmpty() })
	return e.items > 0 && !ended && !strings.Contains(strings.TrimSpace(f.text), " ")
}

// echoes reports whether a field repeats a cursor that the request sent. A number may equal a page size by chance.
func (e *envelope) echoes(f field) bool {
	for name, values := range e.asked {
		if slices.Contains(values, f.text) && (!f.isNumber() || plain(name) == f.name) {
			return true
		}
	}
	return false
}

// number returns a whole number that the reply states, or else the request, with its name.
func (e *envelope) number(set names) (value int, written string, found bool) {
	f, found := e.find(func(f field) bool { return f.among(set) && f.isNumber() })
	if found {
		value, _ = strconv.Atoi(f.text)
		return value, f.written, true
	}
	for _, name := range slices.Sorted(maps.Keys(e.asked)) {
		if value, err := strconv.Atoi(e.asked.Get(name)); err == nil && set.has(plain(name)) {
			return value, name, true
		}
	}
	return 0, "", false
}

// pageNumber counts from 1. Spring and Algolia count from 0.
func (e *envelope) pageNumber() (number, start int, found bool) {
	if f, found := e.find(func(f field) bool { return f.name == "number" && f.group == "page" && f.isNumber() }); found {
		number, _ = strconv.Atoi(f.text)
		return number + 1, 0, true
	}
	number, _, found = e.number(pageNumbers)
	_, isSpring := e.find(func(f field) bool { return f.group == "pageable" || f.name == "nbpages" })
	if found && (number == 0 || isSpring) {
		return number + 1, 0, true
	}
	return number, 1, found
}

// shortfall compares a total with the items up to the end of this page.
func (e *envelope) shortfall() Evidence {
	_, hasEmptyPointer := e.find(func(f field) bool { return f.among(pointers) && f.name != "offset" && f.isEmpty() })
	if e.items == 0 || hasEmptyPointer {
		return Evidence{}
	}
	offset, _, hasOffset := e.number(offsets)
	size, _, hasSize := e.number(pageSizes)
	page, _, hasPage := e.pageNumber()
	continued := slices.ContainsFunc(slices.Collect(maps.Keys(e.asked)), func(name string) bool {
		return mentions(plain(name), "cursor after pagetoken nexttoken skiptoken marker")
	})
	for _, f := range e.fields {
		total, err := strconv.Atoi(f.text)
		// An order has a total and a book has pages. They are about paging only beside a position or a page size.
		if err != nil || continued || everyday.has(f.name) && !hasOffset && !hasPage && !hasSize {
			continue
		}
		var short bool
		switch {
		case f.among(pageTotals) && (hasPage || !hasOffset):
			short = max(page, 1) < total
		case !f.among(totals):
		case hasOffset || page <= 1:
			short = offset+e.items < total
		default:
			short = hasSize && e.items == size && page*size < total
		}
		if short {
			return e.byPosition(f)
		}
	}
	return Evidence{}
}

// byPosition is the evidence of a field that shows no way to the rest.
func (e *envelope) byPosition(f field) Evidence {
	found := Evidence{Kind: Count, Place: f.path, Guessed: true}
	_, offset, hasOffset := e.number(offsets)
	_, start, hasPage := e.pageNumber()
	cursor, hasCursor := e.find(func(f field) bool { return mentions(f.name, "endcursor lastid") && !f.isEmpty() })
	_, isStripe := e.find(func(f field) bool { return f.name == "object" && f.text == "list" })
	switch {
	case hasCursor:
		found.Pagination = fmt.Sprintf(`a fq:Cursor ; fq:reference %q ; fq:parameter "after"`, cursor.path)
	case isStripe && e.list != "":
		found.Pagination = fmt.Sprintf(`a fq:Cursor ; fq:reference %q ; fq:parameter "starting_after"`, e.list+"[-1].id")
	case hasOffset && !hasPage && e.list != "":
		found.Pagination = fmt.Sprintf("a fq:Offset ; fq:reference %q ; fq:parameter %q", e.list, offset)
	default:
		found.Pagination = `a fq:PageNumber ; fq:parameter "page"`
		if e.list != "" {
			found.Pagination += fmt.Sprintf(" ; fq:reference %q", e.list)
		}
		if start == 0 {
			found.Pagination += " ; fq:start 0"
		}
	}
	return found
}

// Meant returns the path of a value that a reference which selects nothing was probably meant to select, or "".
// Many APIs leave their cursor out on the last page, so that its absence alone proves nothing.
func (f Findings) Meant(reference string) string {
	const (
		forward  names = "next cursor token continu marker after scroll bookmark"
		backward names = "prev before start first current sync delta csrf access"
	)
	words := strings.FieldsFunc(reference, func(r rune) bool { return strings.ContainsRune("$@./[]'\"", r) })
	words = slices.DeleteFunc(words, addressNames.has)
	e := f.envelope
	if f.Last || len(words) == 0 {
		return ""
	}
	last := plain(words[len(words)-1])
	// A null at the reference's own place is the end.
	if _, ended := e.find(func(f field) bool { return plain(f.path) == plain(reference) && f.isEmpty() }); ended {
		return ""
	}
	candidates := slices.DeleteFunc(slices.Clone(e.fields), func(f field) bool {
		return f.isEmpty() || f.text == "true" || f.mayBeData || e.echoes(f) || mentions(plain(f.path), backward)
	})
	var alike, usual, other string
	for _, c := range slices.Backward(candidates) {
		switch {
		case offsets.has(c.name) || pageNumbers.has(c.name) || strings.Contains(c.text, " "):
		case diag.Resembles(plain(c.written), last):
			alike = c.path
		case mentions(c.name, forward):
			usual = c.path
		case e.items > 0 && !c.isNumber() && !mentions(plain(reference), forward+" offset page last"):
			other = c.path // Neither name tells anything, and nothing shows that the reference is right.
		}
	}
	return cmp.Or(alike, usual, other)
}
