package paging

import (
	"slices"
	"strings"
	"unicode"
)

// names is a set of names as [plain] spells them.
type names string

func (n names) has(name string) bool {
	if !strings.Contains(string(n), name) { // Most keys of a reply are in no set, and this is the quick way to tell.
		return false
	}
	for listed := range strings.FieldsSeq(string(n)) {
		if listed == name {
			return true
		}
	}
	return false
}

// plain drops what differs between naming styles, and the prefixes of OData and Hydra: has_more, hasMore, HasMore.
func plain(name string) string {
	name = strings.TrimPrefix(name, "hydra:")
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

const (
	// groups are the objects in which APIs gather their paging values. Facebook's "cursors" is left out, since its
	// last page has them too.
	groups names = `meta metadata responsemetadata paging pagination paginationinfo pageinfo page pages pager pageable
		links info view control continuation`

	// moreFlags are true, and lastFlags false, on all pages but the last.
	moreFlags names = `hasmore hasnext hasnextpage hasmorepages hasmoreresults hasmoreitems hasmorerecords hasmoredata
		moreresults morerecords moreavailable moreitemsincollection istruncated more`
	lastFlags names = `islast islastpage lastpage endofstream last`
	// cutFlags say that items were left out. When they are false there may still be more pages.
	cutFlags names = `truncated incompleteresults incompletesearch exceededtransferlimit`

	// pointers hold the address, cursor or number of the next page, or an object with those.
	pointers names = `odatanextlink nextlink nexturl nexturi nexthref nextpage nextpageurl nextpageuri nextpagelink
		nextpagepath nextrecordsurl nextcursor nextpagecursor aftercursor afterurl nextpagetoken nexttoken nextpageid
		nextpagekey nextkey nextmarker nextoffset nextstart nextpagestart nextpagenumber nextbatch nextrecordposition
		nextcontinuationtoken continuationtoken paginationtoken resumptiontoken lastevaluatedkey nextcursormark
		nextpageparams nextresults next after cursor offset marker continue continuation`

	// everyday names are also those of ordinary data, so they count only in an envelope that is nothing else.
	everyday names = `more last lastpage truncated next after cursor offset marker continue continuation
		total count totalitems totalsize pages pagecount`
	// addressNames are what an object with a link calls its target, and linkDetails the rest that is no cursor.
	addressNames names = `href url uri link path`
	linkDetails  names = `rel title name type templated method deprecation hreflang profile`

	totals names = `totalcount totalresults totalelements totalrecords totalentries totalhits totalrows numfound
		numbermatched odatacount xtotalcount total count totalitems totalsize`
	pageTotals  names = `totalpages nbpages numpages pages pagecount lastpage`
	offsets     names = `offset startat skip start startindex`
	pageNumbers names = `page currentpage pagenumber pageno pagenum`
	pageSizes   names = `limit perpage pagesize maxresults itemsperpage hitsperpage rows top`

	failures names = `error errors errorcode errormessage errormessages fault`
	verdicts names = `ok success`
)

// usualParameters names the parameter that takes a pointer back, where that is not the pointer's name without "next".
var usualParameters = map[string]string{
	"next": "cursor", "aftercursor": "page[after]", "nextpagestart": "start", "nextrecordposition": "startRecord",
	"nextcontinuationtoken": "continuation-token", "lastevaluatedkey": "ExclusiveStartKey", "nextbatch": "from",
}

// parameterFor guesses the parameter for a pointer: pageToken for nextPageToken, and cursor for next_cursor.
func parameterFor(written string) string {
	name := plain(written)
	if usual, known := usualParameters[name]; known {
		return usual
	}
	if name == "nexttoken" || !strings.HasPrefix(strings.ToLower(written), "next") {
		return written
	}
	rest := strings.TrimLeft(written[len("next"):], "_-")
	if written[0] == 'n' {
		return strings.ToLower(rest[:1]) + rest[1:]
	}
	return rest
}

// mentions reports whether a name has one of some words in it.
func mentions(name string, words names) bool {
	return slices.ContainsFunc(strings.Fields(string(words)), func(word string) bool { return strings.Contains(name, word) })
}
