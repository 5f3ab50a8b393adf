package webapi

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
)

func TestAddresses(t *testing.T) {
	const origin, refused = "https://api.test", "refused"
	for _, test := range [][3]string{
		{"/{x}{?x,y}", "Malmö 東京/😀\uFFFD", "/Malm%C3%B6%20%E6%9D%B1%E4%BA%AC%2F%F0%9F%98%80%EF%BF%BD?x=Malm%C3%B6%20%E6%9D%B1%E4%BA%AC%2F%F0%9F%98%80%EF%BF%BD"},
		{"{/x:2,y}{;x:1}{.x}", "åäö", "/%C3%A5%C3%A4;x=%C3%A5.%C3%A5%C3%A4%C3%B6"},
		{"{/x:1,x}{?x,x:2}{+y,x}", "ÿ%ff", "/%C3%BF/%C3%BF%25ff?x=%C3%BF%25ff&x=%C3%BF%25%C3%BF%ff"},
		{"/{x}/{+x}", "5%20%", "/5%2520%25/5%20%25"},
		{"/{+x}?v=1", "a/b#", "/a/b%23?v=1"},
		{"/{+x}", "http://other.test/a", "/http://other.test/a"},
		{"/a?v=1{&x}", "../&v=2", "/a?v=1&x=..%2F%26v%3D2"},
		{"/a{?x}", "", "/a?x="},
		{"/a/../{x}", "1..2", "/a/../1..2"},
		{"/a/{x}/b", "..", refused}, {"/a/{x}", ".", refused}, {"/a/{x}", "../b", refused}, {"/a/{x}{x}", ".", refused},
		{"/a/{+x}", "b/../../c", refused}, {"/a/{+x}", "%2e%2E/c", refused}, {"/a/{+x}", "%252e%252e/c", refused},
		{"/a/{+x}", `..\c`, refused}, {"/a/{+x}", "..;/c", refused}, {"/a/{.x}", ".", refused}, {"/a/{x}", "", refused},
		{"{+x}", ".other.test/", refused}, {"{+x}", "@other.test/", refused}, {"{+x}", ":8443/", refused},
	} {
		descriptor := federation.Member{Template: origin + test[0]}
		m, err := New(descriptor, access.New("m", federation.Access{}, descriptor.Template))
		if err != nil {
			t.Fatal(err)
		}
		request, err := m.Preview(Input{Arguments: arguments("x", test[1])})
		got := strings.TrimPrefix(request.URL, origin)
		if _, ok := errors.AsType[unsendableError](err); ok {
			got = refused
		}
		if got != test[2] {
			t.Errorf("%s with %q: got %s and %v, want %s", test[0], test[1], got, err, test[2])
		}
	}
}

func TestNamesWithSigns(t *testing.T) {
	descriptor := federation.Member{Template: "https://api.test/a-b/{item-id:3}{?page-size,$top,filter[city],%40id}"}
	m, err := New(descriptor, access.New("m", federation.Access{}, descriptor.Template))
	if err != nil {
		t.Fatal(err)
	}
	request, err := m.Preview(Input{Arguments: arguments("item-id", "1-23", "page-size", "5", "$top", "%2D", "filter[city]", "Graz", "%40id", "7")})
	if want := "https://api.test/a-b/1-2?page-size=5&%24top=%252D&filter%5Bcity%5D=Graz&%40id=7"; request.URL != want {
		t.Errorf("got %s and %v, want %s", request.URL, err, want)
	}
}

func echo(w http.ResponseWriter, r *http.Request) {
	var parts []string
	if form, err := r.MultipartReader(); err == nil {
		for part, err := form.NextPart(); err == nil; part, err = form.NextPart() {
			content, _ := io.ReadAll(part)
			parts = append(parts, part.FormName()+"/"+part.FileName()+"="+string(content))
		}
	}
	body, _ := io.ReadAll(r.Body)
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	text := fmt.Sprintln(r.Method, r.RequestURI, mediaType, r.Header["X-A"], r.Header["X-B"], string(body), parts)
	fmt.Fprintf(w, `{"items":[{"n":%q}]}`, strings.Join(strings.Fields(text), " "))
}

func TestRequests(t *testing.T) {
	t.Setenv("TEST_KEY", "k 1")
	for settings, want := range map[string]string{
		byID: "GET /items/a%26%22 [] [] []",
		fixed + `; fq:contentType "application/json" ; fq:bodyTemplate '[{{id}},{{more}}]' ; hydra:mapping [ hydra:variable "more" ]`: `POST /items application/json [] [] ["a\u0026\"",null]`,

		byID + `; fq:method "put" ; fq:safe true ; fq:contentType "text/xml" ; fq:bodyTemplate "<a>{{id}}</a>"`: `PUT /items/a%26%22 text/xml [] [] <a>a&amp;&#34;</a>`,

		fixed + `; fq:header [ fq:name "X-A" ; fq:value "is {{id}}" ], [ fq:name "X-B" ; fq:value "{{more}}" ] ;
			hydra:mapping [ hydra:variable "more" ]`: `GET /items [is a&"] []`,
		fixed + `; fq:part [ fq:name "a" ; fq:value "{{id}}" ], [ fq:name "b" ; fq:file "notes.txt" ],
			[ fq:name "c" ; fq:value "[{{id}}]" ; fq:contentType "application/json" ]`: `POST /items multipart/form-data [] [] [a/=a&" b/notes.txt=from a file c/=["a\u0026\""]]`,
		`fd:uriTemplate [ hydra:template "/items{?id}" ; hydra:mapping [ hydra:variable "id" ] ] ;
			fq:accessProfile ex:p ; fq:header [ fq:name "x-a" ; fq:value "own" ]`: "GET /v2/items?id=a%26%22&key=k+1 [own] [shared]",
	} {
		profile := `ex:p fq:baseAddress <ORIGIN/v2/> ; fd:parallelRequestLimit 2 ;
			fq:header [ fq:name "X-A" ; fq:value "shared" ], [ fq:name "X-B" ; fq:value "shared" ] ;
			td:hasSecurityConfiguration [ a wotsec:APIKeySecurityScheme ; wotsec:in "query" ; wotsec:name "key" ; fd:envarForToken "TEST_KEY" ] .`
		if !strings.Contains(settings, "ex:p") {
			profile = ""
		}
		f := start(t, settings, mapItems+profile, echo)
		contains(t, f.outcome("id", `a&"`), want)
		contains(t, fmt.Sprint(f.Traits().Parameters), "{id ")
	}
}

func TestValueThatCannotBeSentIsSkippedAndRecorded(t *testing.T) {
	for _, value := range []string{"..", "a\r\nX-B: 1"} {
		f := start(t, byID+`; fq:header [ fq:name "X-A" ; fq:value "{{id}}" ]`, mapItems, echo)
		if _, err := f.load(members.Call{Arguments: arguments("id", value)}); !errors.Is(err, members.ErrSkipped) || f.requests() > 0 {
			t.Errorf("%q: got %v after %d requests", value, err, f.requests())
		}
		contains(t, f.rejects.String(), fmt.Sprintf(`"parameters":{"id":%q}`, value))
	}
}

func TestOnlyWriteWrites(t *testing.T) {
	for _, settings := range []string{`fq:method "PUT"`, `fq:method "PATCH"`, `fq:method "DELETE"`, `fq:method "POST" ; fq:safe false`} {
		calls := make(chan struct{}, 10)
		f := start(t, fixed+";"+settings, mapItems, func(w http.ResponseWriter, r *http.Request) { calls <- struct{}{}; echo(w, r) })
		var reply []byte
		keep := func(r *Reply) (err error) { reply, err = io.ReadAll(r.Open()); return err }
		_, err := f.load(members.Call{})
		if _, ok := errors.AsType[*diag.Error](err); !ok || f.Fetch(t.Context(), Input{}, keep) == nil || len(calls) > 0 {
			t.Errorf("%s: got %v after %d calls", settings, err, len(calls))
		}
		if err := f.Write(t.Context(), Input{Body: []byte("given")}, keep); err != nil || len(calls) != 1 {
			t.Errorf("%s: got %v after %d calls", settings, err, len(calls))
		}
		contains(t, string(reply), "given")
	}
}
