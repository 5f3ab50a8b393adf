package sparql_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
)

// The testbed compares the two formats of a real Virtuoso.

func envelopeOf(terms ...string) string {
	text := "<soapenv:Envelope><soapenv:Body><query-result><sparql>\n <head>\n </head>\n" + ` <results distinct="false" ordered="true">`
	for _, term := range terms {
		text += "\n  <result>\n   <binding name=\"o\">" + term + "</binding>\n  </result>"
	}
	return text + "\n </results>\n</sparql></query-result></soapenv:Body></soapenv:Envelope>"
}

// withEnvelope answers a request that asks for one by offer, and any other from some data.
func withEnvelope(t *testing.T, objects string, offer http.HandlerFunc) *endpoint {
	store := standin.SPARQL(dataset(":s :p " + objects + " ."))
	return serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Accept"), "soap") {
			offer(w, r)
		} else {
			store.ServeHTTP(w, r)
		}
	}))
}

func sending(mediaType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		_, _ = io.WriteString(w, body)
	}
}

const envelopeType, objectsQuery = "application/soap+xml; charset=UTF-8", `SELECT ?o { ?s :p ?o }`

func TestEnvelopeIsRead(t *testing.T) {
	e := withEnvelope(t, ":json", sending(envelopeType, envelopeOf("<uri>a:é</uri>", "<literal> a\r&lt;&#39;&amp;lt;</literal>",
		`<literal xml:lang="de">b</literal>`, `<literal datatype="http://www.w3.org/2001/XMLSchema#boolean">true</literal>`)))
	e.want(t, request(objectsQuery, ""), `:é, " a\r<'&lt;", "b"@de, "1"^^xsd:boolean`)
	e.want(t, request(`SELECT (MAX(?v) AS ?o) { ?s :p ?v FILTER(:own(?v) || true) }`, ""), `:json`)
	withEnvelope(t, ":json", sending(envelopeType, envelopeOf())).want(t, request(objectsQuery, ""), "")
}

func TestDoubtAboutAnEnvelopeBringsJSON(t *testing.T) {
	const first = "<uri>a:a</uri>"
	offers := map[string]http.HandlerFunc{
		"HTML":    sending("text/html", "<html>"),
		"refusal": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotAcceptable) },
		"error":   sending(envelopeType, envelopeOf(first)+"Virtuoso S1T00 Error"),
	}
	for _, term := range []string{
		"<uri>a:Ã©</uri>", `<literal datatype="a:é">b</literal>`, "<literal><![CDATA[b]]></literal>", "<literal>&#233;</literal>",
		"<literal>&nbsp;</literal>", "<literal>a & b</literal>", "<literal>\xe9</literal>", "<triple/>",
		`<literal xml:lang="ar" its:dir="rtl">b</literal>`, "<literal>" + strings.Repeat("b", 2<<20) + "</literal>",
	} {
		offers[term[:min(len(term), 50)]] = sending(envelopeType, envelopeOf(first, term))
	}
	whole := envelopeOf(first, "<uri>a:b</uri>")
	for end := 0; end < len(whole); end += 7 {
		offers["cut before "+whole[end:]] = sending(envelopeType, whole[:end])
	}
	for name, offer := range offers {
		e := withEnvelope(t, ":a, :b", offer)
		for _, requests := range []int{2, 3} {
			if got, err := e.ask(request(objectsQuery, "")); err != nil || got != ":a, :b" || len(e.requests) != requests {
				t.Errorf("%q: got %s, %v after %d requests", name, got, err, len(e.requests))
			}
		}
	}
}

func TestEnvelopeThatCannotBeReplacedFails(t *testing.T) {
	doubtful := sending(envelopeType, envelopeOf("<uri>a:gone</uri>", "<triple/>"))
	withEnvelope(t, ":a", doubtful).wantFailure(t, request(objectsQuery, ""), "it gave other rows")
	serve(t, federation.Member{}, doubtful).wantFailure(t, request(objectsQuery, ""), "may not hold the terms")
}
