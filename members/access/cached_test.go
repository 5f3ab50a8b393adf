package access

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access/cache"
)

func newCache() *cache.Cache { return &cache.Cache{Stores: []cache.Store{cache.InMemory(1 << 20)}} }

// caching is onFakeClock for a client that shares requests, and has a cache unless that is nil.
func caching(t *testing.T, replies *cache.Cache, settings federation.Access, handler http.HandlerFunc) *Client {
	pool := &Pool{Share: true, Cache: replies}
	c := pool.Client(federation.Member{ServiceIRIs: []string{"urn:member"}, Address: inMemory, Access: settings})
	connect(t, c, handler)
	return c
}

// getAndKeep reads a reply as a protocol does that finds it good.
func getAndKeep(ctx context.Context, t *testing.T, c *Client, request Request) string {
	t.Helper()
	request.URL = inMemory + request.URL
	response, err := c.Do(ctx, request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	response.Keep()
	return string(content)
}

// numbering answers 1, 2, 3 and so on, with headers given as "Name: value".
func numbering(headers ...string) http.HandlerFunc {
	var requests atomic.Int64
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Add(name, value)
		}
		fmt.Fprint(w, requests.Add(1))
	}
}

const forAnHour = "Cache-Control: max-age=3600"

func TestAcceptIsSentButLeavesTheKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := caching(t, newCache(), federation.Access{CacheLifetime: time.Hour}, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, r.Header.Get("Accept"))
		})
		stored := Request{URL: "/stored", Header: http.Header{"Accept": {"old"}}}
		getAndKeep(t.Context(), t, c, stored)
		for path, want := range map[string]string{"/stored": "old", "/other": "new"} {
			if got := getAndKeep(t.Context(), t, c, Request{URL: path, Header: stored.Header, Accept: "new"}); got != want {
				t.Errorf("%s: got %q, want %q", path, got, want)
			}
		}
	})
}

func TestLifetimes(t *testing.T) {
	for _, c := range []struct {
		headers             []string
		own, unstated, want time.Duration
	}{
		{},
		{unstated: time.Hour, want: time.Hour},
		{headers: []string{"Cache-Control: private, max-age=60"}, unstated: time.Hour, want: time.Minute},
		{headers: []string{"Cache-Control: max-age=60", "Age: 20"}, want: 40 * time.Second},
		{headers: []string{"Date: Sat, 01 Jan 1994 10:00:00 GMT", "Expires: Sat, 01 Jan 1994 10:05:00 GMT"}, want: 5 * time.Minute},
		{headers: []string{"Expires: 0"}, unstated: time.Hour},
		{headers: []string{"Cache-Control: no-store"}, unstated: time.Hour},
		{headers: []string{"Cache-Control: no-cache"}, unstated: time.Hour},
		{headers: []string{"Pragma: no-cache"}, unstated: time.Hour},
		{headers: []string{forAnHour, "Vary: *"}},
		{headers: []string{"Cache-Control: no-store"}, own: time.Minute, want: time.Minute},
		{headers: []string{forAnHour}, own: time.Minute, want: time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			replies := newCache()
			replies.Unstated = c.unstated
			client := caching(t, replies, federation.Access{CacheLifetime: c.own}, numbering(c.headers...))
			getAndKeep(t.Context(), t, client, Request{})
			if c.want > 0 {
				time.Sleep(c.want - time.Second)
				if getAndKeep(t.Context(), t, client, Request{}) != "1" {
					t.Errorf("%+v: the reply did not last", c)
				}
				time.Sleep(time.Second)
			}
			if getAndKeep(t.Context(), t, client, Request{}) != "2" {
				t.Errorf("%+v: the reply lasted too long", c)
			}
		})
	}
}

func TestStaleReplyIsConfirmedByItsValidator(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		edition, asked := "a", ""
		c := caching(t, newCache(), federation.Access{}, func(w http.ResponseWriter, r *http.Request) {
			asked += cmp.Or(r.Header.Get("If-None-Match"), "-")
			w.Header().Set("Cache-Control", "max-age=60")
			w.Header().Set("ETag", `"`+edition+`"`)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(edition))
		})
		var got string
		for _, edition = range []string{"a", "a", "b"} {
			got += getAndKeep(t.Context(), t, c, Request{}) + getAndKeep(t.Context(), t, c, Request{})
			time.Sleep(time.Minute)
		}
		if got != "aaaabb" || asked != `-"a""a"` {
			t.Errorf("got %s after requests with the validators %s", got, asked)
		}
	})
}

func TestWhatIsNotCached(t *testing.T) {
	t.Setenv("TOKEN", "a-long-secret-token")
	bearer := federation.Access{Auth: federation.Auth{Scheme: federation.Bearer, TokenEnv: "TOKEN"}}
	for name, c := range map[string]struct {
		settings federation.Access
		request  Request
		// finish follows the first bytes of the reply.
		finish       http.HandlerFunc
		unsure, kept bool
	}{
		"a good reply":              {settings: bearer, kept: true},
		"a reply not found good":    {unsure: true},
		"a write":                   {request: Request{Method: http.MethodPut, Write: true}},
		"an unrepeatable request":   {request: Request{Unrepeatable: true}},
		"a member without caching":  {settings: federation.Access{NoCache: true}},
		"a reply that breaks off":   {finish: func(w http.ResponseWriter, _ *http.Request) { flush(w); panic(http.ErrAbortHandler) }},
		"a reply that has a secret": {settings: bearer, finish: func(w http.ResponseWriter, r *http.Request) { say(w, r.Header.Get("Authorization")) }},
		"a reply that is too large": {finish: func(w http.ResponseWriter, _ *http.Request) { say(w, strings.Repeat(" ", cache.MaxBody)) }},
	} {
		synctest.Test(t, func(t *testing.T) {
			replies, number := &cache.Cache{Stores: []cache.Store{cache.InMemory(1 << 30)}}, numbering(forAnHour)
			client := caching(t, replies, c.settings, func(w http.ResponseWriter, r *http.Request) {
				if number(w, r); c.finish != nil {
					c.finish(w, r)
				}
			})
			c.request.URL = inMemory
			first := make([]byte, 1)
			for range 2 {
				response, err := client.Do(t.Context(), c.request)
				if err == nil {
					_, err = io.ReadFull(response.Body, first)
				}
				if err != nil {
					t.Fatalf("%s: %v", name, err)
				}
				if !c.unsure {
					response.Keep()
				}
				response.Body.Close()
			}
			if kept := string(first) == "1"; kept != c.kept {
				t.Errorf("%s is cached: %t", name, kept)
			}
		})
	}
}

func TestCacheNeverCrossesCredentials(t *testing.T) {
	for name, settings := range map[string]federation.Access{
		"token":        {Auth: federation.Auth{Scheme: federation.Bearer, TokenEnv: "WHO"}},
		"username":     {Auth: federation.Auth{Scheme: federation.Basic, UsernameEnv: "WHO", PasswordEnv: "SAME"}},
		"password":     {Auth: federation.Auth{Scheme: federation.Basic, UsernameEnv: "SAME", PasswordEnv: "WHO"}},
		"key in query": {Auth: federation.Auth{Scheme: federation.KeyInQuery, TokenName: "key", TokenEnv: "WHO"}},
		"header":       {Headers: []federation.Header{{Name: "X-Tenant", ValueEnv: "WHO"}}},
		"OAuth2":       {Auth: federation.Auth{Scheme: federation.OAuth2, UsernameEnv: "SAME", PasswordEnv: "WHO", TokenAddress: inMemory + "/token"}},
	} {
		t.Setenv("SAME", "the-same-for-all")
		replies, member, got := newCache(), numbering(forAnHour), ""
		for _, who := range []string{"ada-lovelace", "mary-somerville", "ada-lovelace"} {
			t.Setenv("WHO", who)
			c := caching(t, replies, settings, member)
			if c.tokens != nil {
				connect(t, c.tokens.client, func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Type", "application/json")
					say(w, `{"access_token":"granted","token_type":"Bearer"}`)
				})
			}
			got += getAndKeep(t.Context(), t, c, Request{})
		}
		if got += getAndKeep(t.Context(), t, caching(t, replies, federation.Access{}, member), Request{}); got != "1213" {
			t.Errorf("%s: two users, the first again and a stranger got the replies %s", name, got)
		}
	}
}

func TestRequestsThatDifferHaveEntriesOfTheirOwn(t *testing.T) {
	c, got := caching(t, newCache(), federation.Access{}, numbering(forAnHour)), ""
	for range 2 {
		for _, request := range []Request{
			{}, {URL: "/?a"}, {Header: http.Header{"Accept": {"text/csv"}}}, {Method: http.MethodPost}, {Method: http.MethodPost, Body: []byte("a")},
		} {
			got += getAndKeep(t.Context(), t, c, request)
		}
	}
	if got != "1234512345" {
		t.Errorf("got the replies %s", got)
	}
}

func TestIdenticalRequestsInFlightAreOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		number, rest := numbering(), strings.Repeat(".", 2<<20)
		c := caching(t, nil, federation.Access{}, func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			number(w, r)
			say(w, rest)
		})
		// The one who asked first leaves early.
		impatient, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		go fetch(impatient, c, Request{URL: inMemory}) //nolint:errcheck // it is given up
		synctest.Wait()
		var group sync.WaitGroup
		for range 5 {
			group.Go(func() {
				ctx, j := newQuery(t)
				got := mustGet(ctx, t, c, inMemory)
				if _, totals := j.Requests(); got != "1"+rest || totals["urn:member"].Shared != 1 {
					t.Errorf("got %d bytes from %.1s, with %+v", len(got), got, totals)
				}
			})
		}
		group.Wait()
		if got := mustGet(t.Context(), t, c, inMemory); got != "2"+rest {
			t.Errorf("a later request got the reply %.1s", got)
		}
	})
}

// readPages reads the start of an answer of three pages.
func readPages(ctx context.Context, t *testing.T, c *Client, count int) string {
	pages := NewPages()
	got := getAndKeep(pages.First(ctx), t, c, Request{URL: "/1"})
	for page := 2; page <= count; page++ {
		got += getAndKeep(pages.Later(ctx), t, c, Request{URL: fmt.Sprint("/", page)})
	}
	if count == 3 {
		pages.Keep()
	}
	return got
}

func TestPagesAreCachedAsAWhole(t *testing.T) {
	c := caching(t, newCache(), federation.Access{}, numbering(forAnHour))
	var got []string
	for _, count := range []int{2, 3, 3, 2} {
		got = append(got, readPages(t.Context(), t, c, count))
	}
	if fmt.Sprint(got) != "[12 345 345 34]" {
		t.Errorf("got the pages %s", got)
	}
}

func TestPagesOfTwoEditionsMakeTheAnswerPartial(t *testing.T) {
	for edition, wantPartial := range map[string]bool{"a": false, "b": true} {
		synctest.Test(t, func(t *testing.T) {
			current := "a"
			c := caching(t, newCache(), federation.Access{}, func(w http.ResponseWriter, r *http.Request) {
				if w.Header().Set("Cache-Control", "max-age=3600"); r.URL.Path == "/3" {
					w.Header().Set("Cache-Control", "max-age=60")
				}
				say(w, current)
			})
			readPages(t.Context(), t, c, 3)
			time.Sleep(time.Minute)
			current = edition
			ctx, j := newQuery(t)
			if got := readPages(ctx, t, c, 3); got != "aa"+edition || j.Partial() != wantPartial {
				t.Errorf("got the pages %s, partial: %t, with %q", got, j.Partial(), j.Warnings())
			}
			ctx, j = newQuery(t)
			if got := readPages(ctx, t, c, 3); got != strings.Repeat(edition, 3) || j.Partial() {
				t.Errorf("the next query got the pages %s, with %q", got, j.Warnings())
			}
		})
	}
}

// The samples pin the keys as well as the bytes. They are never made again.
func TestFolderOfVersion1IsRead(t *testing.T) {
	path := t.TempDir()
	if err := os.CopyFS(path, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	folder, err := cache.InFolder(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("NAME", "ada")
	t.Setenv("PASSWORD", "analytical")
	settings := federation.Access{
		CacheLifetime: 200 * 365 * 24 * time.Hour, Auth: federation.Auth{Scheme: federation.Basic, UsernameEnv: "NAME", PasswordEnv: "PASSWORD"},
	}
	c := caching(t, &cache.Cache{Stores: []cache.Store{folder}}, settings, func(w http.ResponseWriter, _ *http.Request) { say(w, "fetched") })
	post := Request{Method: http.MethodPost, Header: http.Header{"Accept": {"text/plain"}}, Body: []byte("query")}
	if got := getAndKeep(t.Context(), t, c, post) + readPages(t.Context(), t, c, 3); got != "stored /stored /1stored /2stored /3" {
		t.Errorf("got %q", got)
	}
}
