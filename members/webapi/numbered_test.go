package webapi

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// numbers serves the items 0 to count-1 by offset or page number, with more members in each reply.
func numbers(count int, size func(from int) int, more string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		from := firstItem(r)
		var items []string
		for n := from; n < min(from+size(from), count); n++ {
			items = append(items, fmt.Sprintf(`{"n":%d}`, n))
		}
		w.Header().Set("X-All", strconv.Itoa(count))
		fmt.Fprintf(w, `{"items":[%s]%s}`, strings.Join(items, ","), more)
	}
}

func two(int) int { return 2 }

const (
	byOffset = `fq:pagination [ a fq:Offset ; fq:reference "$.items" ; fq:parameter "from" ; MORE ]`
	byNumber = `fq:pagination [ a fq:PageNumber ; fq:reference "$.items" ; fq:parameter "page" ; MORE ]`
)

func TestNumberedPagesEndWithoutAnEmptyOne(t *testing.T) {
	for _, c := range []struct {
		setting, more string
		requests      int64
	}{
		{`fq:total "$.all"`, `,"all":5`, 3},
		{`fq:total "$response.header.X-All"`, ``, 3},
		{`fq:totalPages "$.all"`, `,"all":3`, 3},
		{`fq:pageSize 2`, ``, 3},
		// None of these can be trusted.
		{``, `,"total_count":2`, 4},
		{`fq:total "$.all"`, `,"all":1`, 4},
		{`fq:total "$.all"`, `,"all":"many"`, 4},
		{`fq:total "$.all"`, ``, 4},
	} {
		for _, pagination := range []string{byOffset, byNumber} {
			f := startPaged(t, pagination, c.setting, numbers(5, two, c.more))
			if got := f.outcome(); got != "0 1 2 3 4 []" || f.requests() != c.requests {
				t.Errorf("%s, %v: got %s in %d requests", pagination, c, got, f.requests())
			}
		}
	}
}

func TestPagesThatEndBeforeTheirTotalAreAGap(t *testing.T) {
	f := startPaged(t, byOffset, `fq:total "$.all"`, numbers(4, two, `,"all":9`))
	if contains(t, f.outcome(), "0 1 2 3 [", "before it had given all that $.all counts"); !f.journal.Partial() {
		t.Error("the answer counts as whole")
	}
}

func TestNumberedPagesGoSideBySide(t *testing.T) {
	for _, pagination := range []string{byOffset, byNumber} {
		var later sync.WaitGroup
		later.Add(3)
		together := make(chan struct{})
		go func() { later.Wait(); close(together) }()
		f := startPaged(t, pagination, "", func(w http.ResponseWriter, r *http.Request) {
			if from := firstItem(r); 0 < from && from < 8 {
				later.Done()
				select {
				case <-together:
				case <-time.After(10 * time.Second):
					t.Error("a page was asked for alone")
				}
			}
			numbers(8, two, `,"total_count":8`)(w, r)
		})
		contains(t, f.outcome(), "0 1 2 3 4 5 6 7 []")
	}
}

func TestAWrongGuessOfAnOffsetLosesNothing(t *testing.T) {
	f := startPaged(t, byOffset, `fq:total "$.all"`, numbers(9, func(from int) int { return 1 + (from+2)%3 }, `,"all":9`))
	contains(t, f.outcome(), "0 1 2 3 4 5 6 7 8 []")
}

func TestACursorInAHeader(t *testing.T) {
	for _, end := range []string{"", "null", "absent"} {
		f := startPaged(t, `fq:header [ fq:name "X-From" ; fq:value "{{from}}" ] ;
			fq:pagination [ a fq:Cursor ; fq:reference "$response.header.X-Next" ; fq:parameter "from" ]`, "",
			func(w http.ResponseWriter, r *http.Request) {
				from, _ := strconv.Atoi(r.Header.Get("X-From"))
				if from < 2 {
					w.Header().Set("X-Next", strconv.Itoa(from+1))
				} else if end != "absent" {
					w.Header().Set("X-Next", end)
				}
				fmt.Fprintf(w, `{"items":[{"n":%d}]}`, from)
			})
		contains(t, f.outcome(), "0 1 2 []")
	}
}

func TestErrorsWithStatus200(t *testing.T) {
	const signs = fixed + `; fq:onStatus [ fq:status "404" ; fq:action fq:NoResults ] ;
		fq:errorIf [ fq:reference "$.error" ], [ fq:reference "$.error" ; fq:value "busy" ; fq:status 429 ],
			[ fq:reference "$.error" ; fq:value "unknown" ; fq:status 404 ], [ fq:reference "$.ok" ; fq:value false ]`
	const good = `{"ok":true,"error":0,"items":[{"n":1}]}`
	for first, want := range map[string]string{
		good:                             "1 []",
		`{"error":[],"items":[{"n":2}]}`: "2 []",
		`{"error":"busy"}`:               "1 []",
		`{"error":"unknown"}`:            "error: not found: replied 404",
		`{"error":{"code":7}}`:           `error: replied 200 OK: {"error":{"code":7}}; $.error marks that as an error`,
		`{"ok":false,"items":[]}`:        "$.ok marks that as an error",
		`{"items":[{"n":"` + strings.Repeat("x", 40_000) + `"}],"ok":false}`: "error: replied 200, and $.ok marks",
	} {
		replies := []string{first, good}
		f := start(t, signs, mapItems, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, replies[0])
			replies = replies[1:]
		})
		contains(t, f.outcome(), want)
	}
}
