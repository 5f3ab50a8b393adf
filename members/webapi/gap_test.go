package webapi

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
)

func mapping(iterator string) string {
	text := strings.Replace(mapItems, "$.items[*]", iterator, 1)
	if strings.HasPrefix(iterator, "/") {
		return strings.Replace(text, "JSONPath", "XPath", 1)
	}
	return text
}

// replying answers with a body in which ITEMS stands for a list of two.
func replying(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.ReplaceAll(body, "ITEMS", `[{"n":1},{"n":2}]`))
	}
}

// isPartial checks that a call succeeds, and is partial with a warning that has the text, or whole if that is "".
func (f *fixture) isPartial(name, want string) {
	f.t.Helper()
	got := f.outcome()
	if strings.HasPrefix(got, "error") || f.journal.Partial() != (want != "") || !strings.Contains(got, want) {
		f.t.Errorf("%s: got %s, partial: %v\nwant %s", name, got, f.journal.Partial(), want)
	}
}

func TestEnvelopesOfWellKnownAPIs(t *testing.T) {
	for _, c := range []struct{ api, iterator, page, last, want string }{
		{"Stripe", "$.data[*]", `{"object":"list","url":"/v1/charges","has_more":true,"data":ITEMS}`,
			`{"object":"list","url":"/v1/charges","has_more":false,"data":ITEMS}`, `"$.data[-1].id" ; fq:parameter "starting_after"`},
		{"Slack", "$.members[*]", `{"ok":true,"members":ITEMS,"response_metadata":{"next_cursor":"dXN="}}`,
			`{"ok":true,"members":ITEMS,"response_metadata":{"next_cursor":""}}`, `"$.response_metadata.next_cursor" ; fq:parameter "cursor"`},
		{"Google", "$.items[*]", `{"kind":"k","nextPageToken":"Cg","items":ITEMS}`,
			`{"kind":"k","prevPageToken":"Cg","nextSyncToken":"CP","items":ITEMS}`, `fq:parameter "pageToken"`},
		{"Google, an empty page", "$.items[*]", `{"nextPageToken":"Cg"}`, `{}`, `$.nextPageToken`},
		{"AWS", "$.Items[*]", `{"Items":ITEMS,"NextToken":"x"}`, `{"Items":ITEMS,"NextToken":null}`, `fq:parameter "NextToken"`},
		{"DynamoDB", "$.Items[*]", `{"Count":2,"Items":ITEMS,"LastEvaluatedKey":{"pk":{"S":"a"}}}`,
			`{"Count":2,"ScannedCount":9,"Items":ITEMS}`, `$.LastEvaluatedKey`},
		{"Notion", "$.results[*]", `{"object":"list","results":ITEMS,"next_cursor":"fe2","has_more":true}`,
			`{"object":"list","results":ITEMS,"next_cursor":null,"has_more":false}`, `fq:reference "$.next_cursor"`},
		{"Airtable", "$.records[*]", `{"records":ITEMS,"offset":"itr1/rec2"}`, `{"records":ITEMS,"offset":20}`, `fq:parameter "offset"`},
		{"HubSpot", "$.results[*]", `{"results":ITEMS,"paging":{"next":{"after":"2"}}}`,
			`{"results":ITEMS,"paging":{"prev":{"before":"1"}}}`, `"$.paging.next.after" ; fq:parameter "after"`},
		{"Salesforce", "$.records[*]", `{"totalSize":9,"done":false,"nextRecordsUrl":"/query/01g-2","records":ITEMS}`,
			`{"totalSize":9,"done":true,"records":ITEMS}`, `a fq:NextURL ; fq:reference "$.nextRecordsUrl"`},
		{"Zendesk", "$.tickets[*]", `{"tickets":ITEMS,"meta":{"has_more":true,"after_cursor":"x"},"links":{"next":"https://z/t?a=x"}}`,
			`{"tickets":ITEMS,"meta":{"has_more":false,"after_cursor":"x"},"links":{"next":"https://z/t?a=x"}}`, `"$.links.next"`},
		{"Zendesk's exports", "$.users[*]", `{"users":ITEMS,"after_cursor":"x","end_of_stream":false}`,
			`{"users":ITEMS,"after_cursor":"x","end_of_stream":true}`, `$.after_cursor`},
		{"Jira", "$.issues[*]", `{"startAt":0,"maxResults":2,"total":5,"issues":ITEMS}`,
			`{"startAt":3,"maxResults":2,"total":5,"issues":ITEMS}`, `a fq:Offset ; fq:reference "$.issues" ; fq:parameter "startAt"`},
		{"Bitbucket", "$.values[*]", `{"isLastPage":false,"values":ITEMS,"start":0,"nextPageStart":2}`,
			`{"isLastPage":true,"values":ITEMS,"start":2}`, `"$.nextPageStart" ; fq:parameter "start"`},
		{"Django REST", "$.results[*]", `{"count":4,"next":"http://a/?page=2","previous":null,"results":ITEMS}`,
			`{"count":4,"next":null,"previous":"http://a/","results":ITEMS}`, `a fq:NextURL ; fq:reference "$.next"`},
		{"Spring", "$.content[*]", `{"content":ITEMS,"pageable":{"pageNumber":0,"offset":0},"totalPages":2,"last":false}`,
			`{"content":ITEMS,"pageable":{"pageNumber":1,"offset":2},"totalPages":2,"last":true}`, `fq:start 0`},
		{"Spring's PagedModel", "$.content[*]", `{"content":ITEMS,"page":{"size":2,"number":0,"totalElements":4,"totalPages":2}}`,
			`{"content":ITEMS,"page":{"size":2,"number":1,"totalElements":4,"totalPages":2}}`, `fq:start 0`},
		{"HAL", "$._embedded.orders[*]", `{"_links":{"self":{"href":"/o"},"next":{"href":"/o?p=2"}},"_embedded":{"orders":ITEMS}}`,
			`{"_links":{"self":{"href":"/o"},"last":{"href":"/o"}},"_embedded":{"orders":ITEMS}}`, `"$._links.next.href"`},
		{"OData", "$.value[*]", `{"value":ITEMS,"@odata.nextLink":"P?$skiptoken=2"}`,
			`{"value":ITEMS,"@odata.deltaLink":"P?$deltatoken=2"}`, `"$['@odata.nextLink']"`},
		{"OData 2", "$.d.results[*]", `{"d":{"results":ITEMS,"__next":"http://a/P?$skiptoken=2"}}`, `{"d":{"results":ITEMS}}`, `"$.d.__next"`},
		{"JSON:API", "$.data[*]", `{"data":ITEMS,"links":{"next":"/a?page[offset]=2"}}`, `{"data":ITEMS,"links":{"next":null,"last":"/a"}}`, `"$.links.next"`},
		{"OGC and FHIR", "$.features[*]", `{"features":ITEMS,"links":[{"rel":"self","href":"/a"},{"href":"/b","rel":"next"}]}`,
			`{"features":ITEMS,"links":[{"rel":"prev","href":"/a"}]}`, `"$.links[?@.rel=='next'].href"`},
		{"Hydra in JSON", "$['hydra:member'][*]", `{"hydra:member":ITEMS,"hydra:view":{"hydra:next":"/b?page=2"}}`,
			`{"hydra:member":ITEMS,"hydra:view":{"hydra:last":"/b?page=2"}}`, `['hydra:next']`},
		{"Shopify's GraphQL", "$.data.products.nodes[*]", `{"data":{"products":{"nodes":ITEMS,"pageInfo":{"hasNextPage":true,"endCursor":"e"}}}}`,
			`{"data":{"products":{"nodes":ITEMS,"pageInfo":{"hasNextPage":false,"endCursor":"e"}}}}`, `"$.data.products.pageInfo.endCursor"`},
		{"GitHub's search", "$.items[*]", `{"total_count":2,"incomplete_results":true,"items":ITEMS}`,
			`{"total_count":2,"incomplete_results":false,"items":ITEMS}`, `left items out, as $.incomplete_results`},
		{"Facebook", "$.data[*]", `{"data":ITEMS,"paging":{"cursors":{"after":"x"},"next":"https://g/a?after=x"}}`,
			`{"data":ITEMS,"paging":{"cursors":{"after":"x"}}}`, `"$.paging.next"`},
		{"Dropbox", "$.entries[*]", `{"entries":ITEMS,"cursor":"Zt","has_more":true}`, `{"entries":ITEMS,"cursor":"Zt","has_more":false}`, `"$.cursor"`},
		{"a total alone", "$.items[*]", `{"total_count":3,"items":ITEMS}`, `{"total":59,"pages":320,"items":ITEMS}`, `$.total_count`},
		{"an inner list", "$.data[*].lines.data[*]", `{"data":[{"lines":{"data":ITEMS,"has_more":true}}],"has_more":false}`,
			`{"data":[{"lines":{"data":ITEMS,"has_more":false},"refunds":{"data":[],"has_more":true}}]}`, `$.data[*].lines.has_more`},
		{"S3", "//Contents", `<ListBucketResult xmlns="urn:s3"><IsTruncated>true</IsTruncated><NextContinuationToken>1u</NextContinuationToken></ListBucketResult>`,
			`<ListBucketResult><IsTruncated>false</IsTruncated><Marker>a</Marker></ListBucketResult>`, `fq:parameter "continuation-token"`},
		{"OAI-PMH", "//record", `<OAI-PMH><ListRecords><record/><record/><resumptionToken cursor="0">x</resumptionToken></ListRecords></OAI-PMH>`,
			`<OAI-PMH><ListRecords><record><next>a</next></record><resumptionToken cursor="9"/></ListRecords></OAI-PMH>`, `resumptionToken`},
		{"Atom", "//entry", `<feed><link rel="self" href="/a"/><link rel="next" href="/b"/></feed>`,
			`<feed><entry><link rel="next" href="/b"/></entry><entry/></feed>`, `[@rel='next']/@href`},
	} {
		start(t, fixed, mapping(c.iterator), replying(c.page)).isPartial(c.api, c.want)
		start(t, fixed, mapping(c.iterator), replying(c.last)).isPartial(c.api+", the last page", "")
		start(t, fixed+"; fq:pagination [ a fq:FirstPage ]", mapping(c.iterator), replying(c.page)).isPartial(c.api+", the first page", "")
	}
}

func TestDataIsNoEvidence(t *testing.T) {
	for _, c := range [][2]string{
		{"$.items[*]", `{"items":[{"n":1,"next":"/items/2","has_more":true,"next_cursor":"x"}]}`},
		{"$[*]", `[{"n":1,"next":"/items/2"}]`},
		{"$", `{"n":1,"next":"/items/2","has_more":true}`},
		{"$.items[0]", `{"items":ITEMS,"has_more":true}`},
		{"$.items[*]", `{"items":ITEMS,"next":"The Two Towers"}`},
		{"$.items[*]", `{"items":ITEMS,"next":{"id":7,"slug":"b"}}`},
		{"$.items[*]", `{"items":ITEMS,"related":{"items":[],"has_more":true}}`},
		{"$.items[*]", `{"items":ITEMS,"nextPage":0,"next_offset":-1}`},
		{"$.items[*]", `{"items":ITEMS,"page":3,"per_page":10,"total":22,"total_pages":3}`},
		{"$.items[*]", `{"items":ITEMS,"cursor":"sent"}`},
		{"$.items[*]", `{"items":[],"cursor":"x"}`},
		{"$.items[*]", `{"items":ITEMS,"cursor":"x","next":null}`},
	} {
		start(t, `fd:endpointAddress <ORIGIN/items?from=sent>`, mapping(c[0]), replying(c[1])).isPartial(c[1], "")
	}
}

// The line that a warning gives is one that reads the rest.
func TestTheSuggestedPaginationWorks(t *testing.T) {
	for _, c := range [][4]string{
		{mapItems, "application/json", `{"items":[{"n":1}],"links":[{"rel":"next","href":"?page=2"}]}`, `{"items":[{"n":2}]}`},
		{mapItems, "application/json", `{"items":[{"n":1}],"@odata.nextLink":"?page=2"}`, `{"items":[{"n":2}]}`},
		{mapItems, "application/json", `{"items":[{"n":1}],"meta":{"next_page":2}}`, `{"items":[{"n":2}],"meta":{"next_page":null}}`},
		{mapping("//entry"), "text/xml", `<feed><link rel="next" href="?page=2"/><entry><n>1</n></entry></feed>`, `<feed><entry><n>2</n></entry></feed>`},
		{"", "text/turtle", `<a> <n> 1 . <> <http://www.w3.org/ns/hydra/core#next> <?page=2> .`, `<b> <n> 2 .`},
	} {
		handler := func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", c[1])
			fmt.Fprint(w, map[string]string{"": c[2], "2": c[3]}[r.URL.Query().Get("page")])
		}
		line := regexp.MustCompile(`fq:pagination \[ .*? \]`).FindString(start(t, fixed, c[0], handler).outcome())
		contains(t, start(t, fixed+";"+line, c[0], handler).outcome(), " 2 []")
	}
}

func TestLinkHeaders(t *testing.T) {
	for link, want := range map[string]string{
		`</2>; rel="next"`:                  "add fq:pagination [ a fq:LinkHeader ]",
		`</2>; rel="next"; anchor="/items"`: "add fq:pagination [ a fq:LinkHeader ]",
		`</2>; rel="next"; anchor="/other"`: "",
		`</2>; rel="prev"; rel="next"`:      "",
		`</2>; rel="next"; results="false"`: "",
	} {
		start(t, fixed, mapItems, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Link", link)
			replying(`{"items":ITEMS}`)(w, r)
		}).isPartial(link, want)
	}
}

func TestPaginationThatEndsEarly(t *testing.T) {
	const cursor = `a fq:Cursor ; fq:parameter "from" ; fq:reference `
	for _, c := range []struct{ pagination, first, later, want string }{
		{cursor + `"$.nextCursor"`, `{"items":ITEMS,"next_cursor":"x"}`, ``, `"$.nextCursor" selects nothing; try`},
		{cursor + `"$.resume"`, `{"items":ITEMS,"resum":"x"}`, ``, `is in "$.resum"`},
		{cursor + `"$.resumeAt"`, `{"items":ITEMS,"resume_at":7}`, ``, `is in "$.resume_at"`},
		{cursor + `"$.items[-1].n"`, `{"items":[],"status":"ok"}`, ``, ``},
		{`a fq:NextURL ; fq:reference "$._links.next.href"`, `{"items":ITEMS,"href":"/items"}`, ``, ``},
		{cursor + `"$.next"`, `{"items":ITEMS,"scroll_id":"x"}`, ``, `is in "$.scroll_id"`},
		{cursor + `"$.suite"`, `{"items":ITEMS,"weiter":"x"}`, ``, `is in "$.weiter"`},
		{cursor + `"$.suite"`, `{"items":ITEMS,"suite":null,"kind":"x"}`, ``, ``},
		{cursor + `"$.nextPageToken"`, `{"items":ITEMS,"etag":"x","nextSyncToken":"y"}`, ``, ``},
		{`a fq:LinkHeader`, `{"items":ITEMS,"next":"?from=2"}`, ``, `try fq:pagination [ a fq:NextURL`},
		{`a fq:Offset ; fq:parameter "from" ; fq:reference "$.itmes"`, `{"items":ITEMS}`, ``, `"$.itmes" selects no items`},
		{cursor + `"$.next"`, `{"items":ITEMS,"next":2}`, `{"ok":false,"error":"ratelimited"}`, `a later page without the list`},
		{cursor + `"$.next"`, `{"items":ITEMS,"next":2}`, `{"items":null,"errors":[{}]}`, `a later page without the list`},
		{cursor + `"$.next"`, `{"items":ITEMS,"next":2}`, `{"message":"busy"}`, `a later page without the list`},
		{cursor + `"$.next"`, `{"items":ITEMS,"next":2}`, `{"items":ITEMS,"has_more":true}`, `as $.has_more shows`},
		{cursor + `"$.next"`, `{"items":ITEMS,"next":2}`, `{"items":null,"errors":[]}`, ``},
		{cursor + `"$.next"`, `{"items":ITEMS,"next":2}`, `{"has_more":false}`, ``},
		{cursor + `"$.next"`, `{"items":ITEMS,"next":2}`, `{"items":ITEMS,"next":2,"has_more":false}`, ``},
		{cursor + `"$.next"`, `{"items":ITEMS,"next":2}`, `{"items":ITEMS,"total_count":4}`, ``},
		{`a fq:Offset ; fq:parameter "from" ; fq:reference "$.items"`, `{"kind":"k","items":ITEMS}`, `{"message":"busy"}`, `a later page without`},
		{`a fq:Offset ; fq:parameter "from" ; fq:reference "$.items"`, `{"kind":"k","items":ITEMS}`, `{"kind":"k"}`, ``},
	} {
		start(t, fixed+"; fq:pagination [ "+c.pagination+" ]", mapItems, func(w http.ResponseWriter, r *http.Request) {
			if firstItem(r) > 0 {
				replying(c.later)(w, r)
			} else {
				replying(c.first)(w, r)
			}
		}).isPartial(c.pagination+c.first+c.later, c.want)
	}
}

func TestAnObjectInPlaceOfALaterArray(t *testing.T) {
	for later, want := range map[string]string{`{"message":"busy"}`: "a later page without the list", `null`: "", `[]`: ""} {
		start(t, fixed+"; fq:pagination [ a fq:LinkHeader ]", mapping("$[*]"), func(w http.ResponseWriter, r *http.Request) {
			if firstItem(r) > 0 {
				replying(later)(w, r)
				return
			}
			w.Header().Set("Link", "<?from=2>; rel=next")
			replying("ITEMS")(w, r)
		}).isPartial(later, want)
	}
}

func TestAFirstPageThatSufficesIsWhole(t *testing.T) {
	f := start(t, fixed, mapItems, fiveItems)
	if got, err := f.load(members.Call{Enough: func() bool { return true }}); got != "0 1" || err != nil || f.journal.Partial() {
		t.Errorf("got %s, %v and %v", got, err, f.journal.Warnings())
	}
}

func TestAnUnmappedReplyIsInspectedAndStaysWhole(t *testing.T) {
	const body = `{"data":[1],"has_more":true}`
	f := start(t, fixed, "", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, body)
	})
	var got []byte
	err := f.Fetch(journal.With(t.Context(), &f.journal), Input{}, func(reply *Reply) (err error) {
		if !reply.Partial {
			t.Error("the reply passes for whole")
		}
		got, err = reply.Bytes()
		return err
	})
	if string(got) != body || err != nil || !f.journal.Partial() {
		t.Errorf("got %s, %v and %v", got, err, f.journal.Warnings())
	}
}

func TestAccepted(t *testing.T) {
	for settings, want := range map[string]string{
		``: "replied 202 Accepted",
		`; fq:retry [ fq:status "202" ; fq:attempts 1 ]`:           "replied 202 Accepted",
		`; fq:retry [ fq:status "202" ; fq:attempts 2 ]`:           "",
		`; fq:onStatus [ fq:status "202" ; fq:action fq:MapBody ]`: "",
	} {
		var served atomic.Int32
		start(t, fixed+settings, mapItems, func(w http.ResponseWriter, r *http.Request) {
			if served.Add(1) <= 2 {
				w.WriteHeader(http.StatusAccepted)
			}
			replying(`{"items":ITEMS}`)(w, r)
		}).isPartial(settings, want)
	}
}

func TestAProfileCanHaveThePagination(t *testing.T) {
	start(t, fixed+"; fq:accessProfile ex:p", mapItems+"ex:p fq:pagination [ a fq:LinkHeader ] .", fiveItems).isPartial("profile", "")
}
