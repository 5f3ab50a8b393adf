package webapi

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

func replyWithStatus(w http.ResponseWriter, r *http.Request) {
	status, err := strconv.Atoi(path.Base(r.URL.Path))
	if err != nil {
		status = http.StatusNotFound
	}
	w.WriteHeader(status)
	fmt.Fprint(w, `{"items":[{"n":"said"}]}`)
}

func TestStatuses(t *testing.T) {
	const handlers = `; fq:onStatus [ fq:status "400, 402" ; fq:action fq:NoResults ], [ fq:status 410 ; fq:action fq:Fail ],
		[ fq:status "422" ; fq:action fq:MapBody ], [ fq:status "502" ; fq:action fq:KeepRow ],
		[ fq:status "5xx" ; fq:action fq:SkipAndRecord ; fq:errorsFile "5xx.jsonl" ]`
	for status, wants := range map[string][2]string{
		"200": {"said []", "said []"},
		"204": {" []", " []"},
		"402": {"error: replied 402", "error: not found"},
		"404": {"error: not found", "error: not found"},
		"410": {"error: not found", "error: replied 410"},
		"422": {"error: replied 422", "said []"},
		"500": {"error: replied 500", "error: the call was skipped"},
		"502": {"error: replied 502", `502 {"items":[{"n":"said"}]} [http://example.org/m replied 502`},
	} {
		for i, settings := range []string{byID, byID + handlers} {
			f := start(t, settings, mapItems, replyWithStatus)
			if got := f.outcome("id", status); !strings.HasPrefix(got, wants[i]) {
				t.Errorf("%s: got %s, want %s", status, got, wants[i])
			}
			saved, _ := os.ReadFile(filepath.Join(f.folder, "5xx.jsonl"))
			line := `"parameters":{"id":"500"},"status":500,"reply":"{\"items\"`
			if string(saved) != f.rejects.String() || strings.Contains(string(saved), line) != strings.Contains(wants[i], "skipped") {
				t.Errorf("%s: recorded %s and %s", status, saved, &f.rejects)
			}
		}
	}
	contains(t, start(t, fixed, mapItems, replyWithStatus).outcome(), "error: replied 404", "check the member's address")
}

// A reply that stops, or turns into error text, fails the call, and the fault is not put down to the user.
func TestPitfall21BrokenReply(t *testing.T) {
	for _, test := range [][3]string{
		{mapItems, `{"items":[{"n":1},`, "invalid JSON"},
		{mapItems, `{"items":[{"n":1}]}Fatal error: out of memory`, "invalid JSON"},
		{mapItems, ``, "it is empty"},
		{mapItems, `{"items":[{"n":1}]}ABORT`, "broke off"},
		{"", "<a> <b> 1 .\nFatal error", "line 2"},
		{"", "<a> <b> 1 .\nABORT", "broke off"},
	} {
		_, err := start(t, fixed, test[0], func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/turtle")
			text, abort := strings.CutSuffix(test[1], "ABORT")
			if fmt.Fprint(w, text); abort {
				w.(http.Flusher).Flush()
				panic(http.ErrAbortHandler)
			}
		}).load(members.Call{})
		if _, usersFault := errors.AsType[*diag.Error](err); usersFault || !strings.Contains(fmt.Sprint(err), test[2]) {
			t.Errorf("%q: got %v", test[1], err)
		}
	}
}

// With a limit of 1, the consumer of one call can make another.
func TestPitfall23CallWithinCall(t *testing.T) {
	f := start(t, byID, mapItems+"ex:m fd:parallelRequestLimit 1 .", replyWithStatus)
	inner := ""
	err := f.Load(t.Context(), members.Call{Arguments: arguments("id", "200")}, func(rdf.Quad) error { inner = f.outcome("id", "201"); return nil })
	if err != nil || inner != "said []" {
		t.Errorf("got %q and %v", inner, err)
	}
}

func TestReplyFormats(t *testing.T) {
	for _, test := range [][4]string{
		{"", "text/turtle", "[] <p> </a> .", "/a []"},
		{"", "application/ld+json", `{"@id":"urn:a","urn:p":"ö"}`, "ö []"},
		{"", "text/turtle; charset=ISO-8859-1", "<a> <p> '\xf6' .", "ö []"},
		{"", "application/json", `{"items":[]}`, "give the member an fd:wrapper"},
		{mapItems, "application/json; charset=ISO-8859-1", "{\"items\":[{\"n\":\"\xf6\"}]}", "ö []"},
		{mapItems, "text/plain", "\uFEFF{\"items\":[{\"n\":\"ö\"}]}\r\n", "ö []"},
		{mapItems, "text/html", "<html>Log in</html>", "the reply is a web page"},
	} {
		contains(t, start(t, fixed, test[0], func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", test[1])
			fmt.Fprint(w, test[2])
		}).outcome(), test[3])
	}
}
