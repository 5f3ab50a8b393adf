package webapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fedquery/fedquery/members"
)

var paginations = []string{
	`fq:pagination [ a fq:LinkHeader ; MORE ]`,
	`fq:pagination [ a fq:NextURL ; fq:reference "$.next" ; MORE ]`,
	`fq:pagination [ a fq:Cursor ; fq:reference "meta.cursor" ; fq:parameter "from" ; MORE ]`,
	`fq:pagination [ a fq:Cursor ; fq:reference "$.meta.cursor" ; fq:parameter "from" ; MORE ] ;
		fq:contentType "application/json" ; fq:bodyTemplate '{"From":{{from}}}'`,
	`fq:pagination [ a fq:Offset ; fq:reference "$.items" ; fq:parameter "from" ; MORE ]`,
	`fq:pagination [ a fq:PageNumber ; fq:reference "$.items[*]" ; fq:parameter "page" ; MORE ]`,
	`fq:pagination [ a fq:PageNumber ; fq:parameter "page" ; MORE ]`,
}

func startPaged(t *testing.T, pagination, more string, handler http.HandlerFunc) *fixture {
	return start(t, fixed+";"+strings.Replace(pagination, "MORE", more, 1), mapItems, handler)
}

func firstItem(r *http.Request) int {
	var body struct{ From int }
	json.NewDecoder(r.Body).Decode(&body) //nolint:errcheck // most requests have no body
	from, _ := strconv.Atoi(r.URL.Query().Get("from"))
	page, _ := strconv.Atoi(cmp.Or(r.URL.Query().Get("page"), "1"))
	return body.From + from + 2*(page-1)
}

// writePage gives two of the items 0 to 4, and says in every way where the rest start.
func writePage(w http.ResponseWriter, from, next int, base string) {
	page := map[string]any{"next": nil, "items": []any{}}
	for n := from; n < min(from+2, 5); n++ {
		page["items"] = append(page["items"].([]any), map[string]int{"n": n})
	}
	if next < 5 {
		address := fmt.Sprintf("%s?a=1,2&from=%d", base, next)
		page["next"], page["meta"] = address, map[string]int{"cursor": next}
		w.Header().Set("Link", `</first>; rel=first; title="a, <b>; rel=next", <`+address+`>; REL="prefetch Next"`)
	}
	json.NewEncoder(w).Encode(page) //nolint:errcheck // the client's side is what is checked
}

func fiveItems(w http.ResponseWriter, r *http.Request) {
	from := firstItem(r)
	writePage(w, from, from+2, "")
}

func TestPagination(t *testing.T) {
	for _, pagination := range paginations {
		f, wantRequests := startPaged(t, pagination, "", fiveItems), int64(3)
		if f.pagination.counts() {
			wantRequests++
		}
		if got := f.outcome(); got != "0 1 2 3 4 []" || f.requests() != wantRequests || len(f.Traits().Parameters) > 0 {
			t.Errorf("%s: got %s in %d requests", pagination, got, f.requests())
		}

		f = startPaged(t, pagination, "", fiveItems)
		if got, err := f.load(members.Call{Enough: func() bool { return f.requests() == 2 }}); got != "0 1 2 3" || err != nil || f.requests() != 2 {
			t.Errorf("%s: got %s and %v in %d requests when two pages were enough", pagination, got, err, f.requests())
		}

		contains(t, startPaged(t, pagination, "fq:maxPages 2", fiveItems).outcome(), "error: ", "the limit of 2 pages")

		f = startPaged(t, pagination, "", func(w http.ResponseWriter, _ *http.Request) { writePage(w, 0, 2, "") })
		if contains(t, f.outcome(), "error: on page 2: its pages run in a loop"); f.requests() != 2 {
			t.Errorf("%s: a loop took %d requests", pagination, f.requests())
		}

		vanishing := func(w http.ResponseWriter, r *http.Request) {
			if from := firstItem(r); from > 0 {
				w.WriteHeader(http.StatusNotFound)
			} else {
				writePage(w, from, 2, "")
			}
		}
		contains(t, startPaged(t, pagination, "", vanishing).outcome(), "error: on page 2: replied 404")
		want := "so the rest are missing"
		if f = startPaged(t, pagination+`; fq:onStatus [ fq:status 404 ; fq:action fq:NoResults ]`, "", vanishing); f.pagination.counts() {
			want = "0 1 []"
		}
		contains(t, f.outcome(), want)
	}
}

func TestBrokenPageIsAskedForAgain(t *testing.T) {
	var served atomic.Int32
	f := startPaged(t, paginations[1], "", func(w http.ResponseWriter, r *http.Request) {
		fiveItems(w, r)
		if w.(http.Flusher).Flush(); served.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
	})
	if got := f.outcome(); got != "0 1 2 3 4 []" || f.requests() != 4 {
		t.Errorf("got %s in %d requests", got, f.requests())
	}
}

func TestPaginationStaysAtTheOrigin(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request left the origin") })
	for _, pagination := range paginations[:2] {
		f := startPaged(t, pagination, "", func(w http.ResponseWriter, _ *http.Request) { writePage(w, 0, 2, elsewhere) })
		contains(t, f.outcome(), "error: its next page is at "+elsewhere)
		f = startPaged(t, pagination, "", func(w http.ResponseWriter, r *http.Request) {
			if firstItem(r) > 0 {
				http.Redirect(w, r, elsewhere, http.StatusFound)
			} else {
				writePage(w, 0, 2, "")
			}
		})
		contains(t, f.outcome(), "error: on page 2: it redirected to "+elsewhere)
	}
}

func TestKeyThatComesBackInNextURL(t *testing.T) {
	t.Setenv("TEST_KEY", "a-long-and-secret-key")
	f := startPaged(t, paginations[1]+`; td:hasSecurityConfiguration [ a wotsec:APIKeySecurityScheme ; wotsec:in "query" ;
		wotsec:name "key" ; fd:envarForToken "TEST_KEY" ]`, "", func(w http.ResponseWriter, r *http.Request) {
		if from, key := firstItem(r), r.URL.Query().Get("key"); key == "a-long-and-secret-key" {
			writePage(w, from, from+2, "?key="+key+"&b=")
		}
	})
	contains(t, f.outcome(), "0 1 2 3 4 [")
}

func TestShortAnswersAreNotSilent(t *testing.T) {
	contains(t, start(t, fixed, mapItems, fiveItems).outcome(), "0 1 [", "has more pages")
	misspelt := strings.Replace(paginations[4], "$.items", "$.itmes", 1)
	contains(t, startPaged(t, misspelt, "", fiveItems).outcome(), "0 1 [", `"$.itmes" selects no items`)
	tooWide := strings.Replace(paginations[1], "$.next", "$.meta", 1)
	contains(t, startPaged(t, tooWide, "", fiveItems).outcome(), "selects more than one value")
}

func TestLoopBehindChangingEnvelope(t *testing.T) {
	contains(t, startPaged(t, paginations[4], "", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"at":%d,"items":[{"n":1}]}`, time.Now().UnixNano())
	}).outcome(), "run in a loop")
}

func TestCursorThatEndsByRepeating(t *testing.T) {
	contains(t, startPaged(t, paginations[2], "", func(w http.ResponseWriter, r *http.Request) {
		if from := firstItem(r); from < 6 {
			fmt.Fprintf(w, `{"meta":{"cursor":"%d"},"items":[{"n":%d}]}`, from+2, from)
		} else {
			fmt.Fprint(w, `{"meta":{"cursor":"6"},"items":[]}`)
		}
	}).outcome(), "0 2 4 []")
}

func TestPagesOfXML(t *testing.T) {
	mapping := strings.NewReplacer("JSONPath", "XPath", "$.items[*]", "//item", `"n"`, `"@n"`).Replace(mapItems)
	for _, pagination := range []string{`a fq:Cursor ; fq:reference "/page/@token"`, `a fq:Offset ; fq:reference "//item"`} {
		contains(t, start(t, fixed+`; fq:pagination [ fq:parameter "from" ; `+pagination+"]", mapping, func(w http.ResponseWriter, r *http.Request) {
			if from := firstItem(r); from < 3 {
				fmt.Fprintf(w, `<page token="%d"><item n="%d"/></page>`, from+1, from)
			} else {
				fmt.Fprint(w, `<page token=""/>`)
			}
		}).outcome(), "0 1 2 []")
	}
}
