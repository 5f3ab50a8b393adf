package bootstrap

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// These are names as [plain] spells them, each list from the likeliest.
const (
	sizeParameters   = "limit perpage pagesize pagelimit size maxresults top take rows hitsperpage itemsperpage first"
	offsetParameters = "offset skip pageoffset startat startindex"
	pageParameters   = "page pagenumber pageno pagenum pageindex"
	cursorParameters = "cursor pagetoken pagecursor nexttoken nextcursor continuationtoken nextpagetoken after pageafter " +
		"startcursor marker"

	nextAddresses = "odatanextlink nextlink nexturl nextpageurl nextpageuri nextpagelink nexthref nextrecordsurl next nextpage"
	nextCursors   = "nextcursor nextpagetoken nexttoken nextpagecursor endcursor continuationtoken nextmarker next nextpage " +
		"after cursor"
	// "count" is left out: as often as not it counts the page's own items.
	totals     = "total totalcount totalitems totalelements totalresults totalrecords totalentries odatacount"
	pageTotals = "totalpages pagecount pages numpages nbpages"

	// mostPerPage keeps a LIMIT cheap where an API allows huge pages.
	mostPerPage = 1000
)

func isPagingName(name string) bool {
	return has(strings.Join([]string{sizeParameters, offsetParameters, pageParameters, cursorParameters}, " "),
		plain(name))
}

// pager finds out how a call is paged.
type pager struct {
	*call
	// envelope has the values that stand around the items.
	envelope []draft.Part
	// size is the page size that is asked for, if the document promises it. takesSize says that there is a parameter
	// for it.
	size      int
	takesSize bool
}

// findPagination settles the parameters for paging. It returns a doubt if some pages may go unread.
func (c *call) findPagination() (doubt string) {
	if !c.many {
		return ""
	}
	p := &pager{call: c}
	if c.reply.Elements == nil {
		p.envelope, _ = c.reply.Flatten(c.syntax)
	}
	p.fixSize()
	pagination := p.byAddress()
	for _, way := range []func() string{p.byCursor, p.byOffset, p.byNumber} {
		if pagination == "" {
			pagination = way()
		}
	}
	if pagination != "" {
		c.settings = append(c.settings, "fq:pagination [ "+pagination+" ]")
		c.parameters = slices.DeleteFunc(c.parameters, func(p parameter) bool {
			return p.In == "query" && !p.Required && isPagingName(p.Name) && !has(sizeParameters, plain(p.Name))
		})
		return ""
	}
	if guess := p.guess(); guess != "" {
		c.comments = append(c.comments, "A guess for its interface: fq:pagination [ "+guess+" ]")
	} else if !p.takesSize {
		return ""
	}
	c.narrowed = true
	return "it seems to be paged, but nothing says for certain how to get the next page"
}

// take removes the first query parameter with one of the names, and returns it.
func (p *pager) take(names string) (parameter, bool) {
	for name := range strings.FieldsSeq(names) {
		at := slices.IndexFunc(p.parameters, func(o parameter) bool { return o.In == "query" && plain(o.Name) == name })
		if at >= 0 {
			found := p.parameters[at]
			p.parameters = slices.Delete(p.parameters, at, at+1)
			return found, true
		}
	}
	return parameter{}, false
}

// value returns the first value of the envelope that has one of the names and passes a test.
func (p *pager) value(names string, test func(draft.Part) bool) (reference string, part draft.Part) {
	for name := range strings.FieldsSeq(names) {
		for _, part := range p.envelope {
			own := part.Names
			if last := own[len(own)-1]; len(own) > 1 && (last == "href" || last == "url") {
				own = own[:len(own)-1]
			}
			if plain(own[len(own)-1]) == name && !part.Many && test(part) {
				if p.syntax == draft.XPath {
					return "/" + p.Root + part.Steps, part
				}
				return "$" + part.Steps, part
			}
		}
	}
	return "", draft.Part{}
}

// statedLimit returns the limit that a description states in words, or 0.
func statedLimit(description string) int {
	pattern := regexp.MustCompile(
		`(?i)\b(?:up to|at most|max(?:imum)?(?: of| is|:|\.)?|between 1 and|no more than) (\d{1,6})\b`)
	found := pattern.FindStringSubmatch(description)
	if found == nil {
		return 0
	}
	limit, _ := strconv.Atoi(found[1])
	return limit
}

// fixSize asks for the largest pages that are allowed.
func (p *pager) fixSize() {
	names := slices.DeleteFunc(strings.Fields(sizeParameters),
		func(name string) bool { return p.item.Lookup(name) != nil })
	size, ok := p.take(strings.Join(names, " "))
	if !ok {
		return
	}
	p.takesSize, p.size = true, min(size.Maximum, mostPerPage)
	asked := min(cmp.Or(size.Maximum, statedLimit(size.Description)), mostPerPage)
	if asked <= 0 && size.Required {
		asked, _ = strconv.Atoi(cmp.Or(size.Default, "100"))
	}
	if asked > 0 {
		p.fix(size.Name, strconv.Itoa(asked))
	}
}

func (c *call) fix(name, value string) {
	c.fixed = append(c.fixed, url.QueryEscape(name)+"="+url.QueryEscape(value))
}

func isText(part draft.Part) bool { return part.Type.Datatype == "" }

func isWhole(part draft.Part) bool {
	return part.Type.Datatype == rdf.XSDInteger || part.Shape.IsInteger()
}

func (p *pager) byAddress() string {
	if slices.ContainsFunc(p.Headers, func(name string) bool { return strings.EqualFold(name, "Link") }) {
		return "a fq:LinkHeader"
	}
	takesCursor := p.parameter(func(o parameter) bool { return has(cursorParameters, plain(o.Name)) }) != nil
	reference, _ := p.value(nextAddresses, func(part draft.Part) bool {
		if example := part.Shape.Example(); example != "" {
			return strings.Contains(example, "://") || strings.ContainsAny(example[:1], "/?")
		}
		// A bare "next" is a cursor if there is a parameter to take one.
		name := plain(strings.Join(part.Names, ""))
		isNamedSo := slices.ContainsFunc([]string{"url", "uri", "link", "href"},
			func(word string) bool { return strings.Contains(name, word) })
		return isText(part) && !isWhole(part) && (isNamedSo || part.Shape.Format == "uri" || part.Shape.Format == "url" ||
			!takesCursor && strings.HasSuffix(name, "next"))
	})
	if reference == "" {
		return ""
	}
	return "a fq:NextURL ; fq:reference " + draft.Quoted(reference)
}

func (p *pager) byCursor() string {
	names := cursorParameters
	reference, part := p.value(nextCursors, func(part draft.Part) bool { return part.Type.Datatype != rdf.XSDBoolean })
	for _, header := range p.Headers {
		if name := strings.TrimPrefix(plain(header), "x"); reference == "" && has(nextCursors, name) && name != "nextpage" {
			reference = payload.HeaderReference + header
		}
	}
	switch {
	case reference == "" && p.resource.key != "" && p.syntax == draft.JSONPath:
		// The cursor is the key of the last item.
		names, reference = "startingafter afterid",
			"$"+strings.TrimSuffix(p.steps, "[*]")+"[-1]"+p.syntax.Field("", p.resource.key)
	case reference == "":
		return ""
	case part.Names != nil && isText(part) && plain(part.Names[len(part.Names)-1]) == "nextpage":
		if p.parameter(func(o parameter) bool { return o.Name == "page" && o.Datatype == "" }) != nil {
			names += " page"
		}
	}
	cursor, ok := p.take(names)
	if !ok {
		return ""
	}
	return fmt.Sprintf("a fq:Cursor ; fq:reference %s ; fq:parameter %s", draft.Quoted(reference),
		draft.Quoted(cursor.Name))
}

func (p *pager) byOffset() string {
	offset, ok := p.take(offsetParameters)
	if !ok {
		return ""
	}
	return p.numbered("Offset", offset.Name, cmp.Or(firstOf(offset), "0"), p.total())
}

func (p *pager) byNumber() string {
	page, ok := p.take(pageParameters)
	if !ok {
		return ""
	}
	end := p.total()
	start := firstOf(page)
	if start == "" && end != "" {
		start = "1" // If that skips a page, the total shows it.
	} else if start == "" {
		start = "0"
		p.comments = append(p.comments, "Nothing says whether its first page is 0 or 1. If 0 fails, make fq:start 1.")
	}
	if pages, _ := p.value(pageTotals, isWhole); end == "" && pages != "" {
		end = "fq:totalPages " + draft.Quoted(pages)
	}
	return p.numbered("PageNumber", page.Name, start, end)
}

// firstOf returns the first page or offset, if the document tells.
func firstOf(p parameter) string {
	for _, stated := range []string{p.Default, p.Minimum} {
		if stated == "0" || stated == "1" {
			return stated
		}
	}
	return ""
}

func (p *pager) total() string {
	reference, _ := p.value(totals, isWhole)
	for _, header := range p.Headers {
		if reference == "" && has("xtotalcount xtotal totalcount", plain(header)) {
			reference = payload.HeaderReference + header
		}
	}
	if reference == "" {
		return ""
	}
	return "fq:total " + draft.Quoted(reference)
}

func (p *pager) items() string {
	if p.syntax == draft.XPath {
		return draft.Quoted(p.steps)
	}
	return draft.Quoted("$" + p.steps)
}

func (p *pager) numbered(kind, name, start, end string) string {
	text := fmt.Sprintf("a fq:%s ; fq:parameter %s ; fq:start %s ; fq:reference %s", kind, draft.Quoted(name), start,
		p.items())
	if end == "" && p.size > 0 {
		end = fmt.Sprint("fq:pageSize ", p.size)
	}
	if end == "" {
		return text
	}
	return text + " ; " + end
}

// guess returns the pagination that the envelope hints at, with the usual parameter.
func (p *pager) guess() string {
	anything := func(draft.Part) bool { return true }
	if cursor, _ := p.value(nextCursors, anything); cursor != "" {
		return `a fq:Cursor ; fq:reference ` + draft.Quoted(cursor) + ` ; fq:parameter "cursor"`
	}
	if offset, part := p.value(offsetParameters, isWhole); offset != "" {
		return p.numbered("Offset", part.Names[len(part.Names)-1], "0", p.total())
	}
	if page, _ := p.value(pageParameters+" currentpage "+pageTotals, isWhole); page != "" {
		return p.numbered("PageNumber", "page", "1", p.total())
	}
	return ""
}
