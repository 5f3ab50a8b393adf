package server_test

import (
	"bufio"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/server"
)

const both = "{ { SERVICE :m { ?s :value ?v } } UNION { SERVICE :late { ?s :value ?v } } }"

// inTwoSteps asks for rows of :m and of :late, which answers only once the client has the first byte.
func inTwoSteps(t *testing.T, late http.Handler, options server.Options, query, accept string, change ...func(*federation.Member)) reply {
	d := newDoor()
	second := member(t, "late", d.before(late))
	for _, apply := range change {
		apply(&second)
	}
	s := start(t, over(member(t, "m", numbers(3, "first")), second), options)
	response, err := s.open(t.Context(), "GET", pathOf(query), "", "Accept", accept)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body := bufio.NewReader(response.Body)
	if _, err := body.Peek(1); err != nil {
		t.Fatal(err)
	}
	close(d.opened)
	content, err := io.ReadAll(body)
	return reply{response.StatusCode, response.Header, response.Trailer, string(content), err}
}

func TestAnswersStream(t *testing.T) {
	for _, query := range []string{"SELECT * " + both, "CONSTRUCT { ?s :value ?v } " + both} {
		got := inTwoSteps(t, numbers(1, "second"), server.Options{}, query, "*/*")
		got.is(t, 200, "first2")
		got.is(t, 200, "second0")
	}
}

func TestFailureAfterTheFirstByteAborts(t *testing.T) {
	for query, accepts := range map[string][]string{
		"SELECT * " + both:                   {"application/sparql-results+json", "application/sparql-results+xml", "text/csv", "text/tab-separated-values"},
		"CONSTRUCT { ?s :value ?v } " + both: {"text/turtle", "application/n-triples", "application/n-quads", "application/trig", "application/rdf+xml", "application/ld+json"},
	} {
		for _, accept := range accepts {
			got := inTwoSteps(t, status(500), server.Options{}, query, accept)
			if got.status != 200 || got.err == nil || !strings.Contains(got.body, "first0") || !strings.Contains(got.body, "incomplete: member <"+ex+"late>") {
				t.Errorf("%s: status %d, error %v, %q", accept, got.status, got.err, got.body)
			}
			_, tableErr := readTable(got)
			_, graphErr := readGraph(got)
			if tableErr == nil || graphErr == nil {
				t.Errorf("%s: what arrived reads as a whole answer: %q", accept, got.body)
			}
			if _, err := csv.NewReader(strings.NewReader(got.body)).ReadAll(); err == nil {
				t.Errorf("%s: what arrived reads as CSV", accept)
			}
		}
	}
}

func TestPartialAnswerIsMarkedInATrailer(t *testing.T) {
	got := inTwoSteps(t, status(500), server.Options{AllowPartial: true}, "SELECT * "+both, "*/*")
	if answer, err := readTable(got); err != nil || got.err != nil || len(answer.Rows) != 3 || got.header.Get("Fedquery-Partial") != "" ||
		got.trailer.Get("Fedquery-Partial") != "true" || !strings.Contains(got.trailer.Get("Fedquery-Warning"), ex+"late") {
		t.Errorf("%v, %+v", err, got)
	}
	if whole := inTwoSteps(t, numbers(1, ""), server.Options{AllowPartial: true}, "SELECT * "+both, "*/*"); whole.trailer.Get("Fedquery-Partial") != "" {
		t.Errorf("a whole answer has the trailers %v", whole.trailer)
	}
}

func TestPartialAnswerIsMarkedInAHeader(t *testing.T) {
	awkward := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "\x1b[2Jå\r\nSet-Cookie: a=b"+strings.Repeat("å", 500), 500)
	})
	s := start(t, over(member(t, "m", numbers(1, "")), member(t, "late", awkward)), server.Options{AllowPartial: true})
	got := s.csv("SELECT (COUNT(*) AS ?n) " + both)
	got.is(t, 200, "n\r\n1\r\n")
	warning := got.header.Get("Fedquery-Warning")
	if got.header.Get("Fedquery-Partial") != "true" || got.header.Get("Set-Cookie") != "" || !strings.Contains(warning, ex+"late") ||
		len(warning) > 410 || strings.ContainsFunc(warning, func(r rune) bool { return r < ' ' || r > '~' }) {
		t.Error(got.header)
	}
	s.awaitMetric("fedquery_answers_partial_total 1")
}

func skipping(m *federation.Member) {
	m.Access.OnStatus = []federation.StatusHandler{{Status: federation.StatusRange{From: 403, To: 403}, Action: federation.SkipAndRecord}}
}

func TestSkippedCallFailsUnlessPartialAnswersAreAllowed(t *testing.T) {
	got := inTwoSteps(t, status(403), server.Options{}, "SELECT * "+both, "*/*", skipping)
	if got.err == nil || !strings.Contains(got.body, "would be partial") || strings.Contains(got.body, "]}}") {
		t.Errorf("%+v", got)
	}
	late := member(t, "late", status(403))
	skipping(&late)
	start(t, over(late), server.Options{}).ask("ASK { SERVICE :late { ?s ?p ?o } }").is(t, 502, "would be partial")
}

// In HTTP/1.0 the end of the connection is the end of the answer.
func TestHTTP10GetsALengthOrAStatus(t *testing.T) {
	for want, late := range map[int]http.Handler{200: numbers(1, "second"), 502: status(500)} {
		d := newDoor()
		s := start(t, over(member(t, "m", numbers(2000, "first")), member(t, "late", d.before(late))), server.Options{})
		connection, err := net.Dial("tcp", s.http.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
		fmt.Fprintf(connection, "GET %s HTTP/1.0\r\n\r\n", pathOf("SELECT * "+both))
		// The late member answers once the other has, with more than the server would hold back in HTTP/1.1.
		s.awaitMetric(`fedquery_member_requests_total{member="` + ex + `m"} 1`)
		close(d.opened)
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != want || response.ContentLength != int64(len(body)) || want == 200 && strings.Count(string(body), `"uri"`) != 2001 {
			t.Errorf("status %d with %d of %d bytes (%v)", response.StatusCode, len(body), response.ContentLength, err)
		}
	}
}

func TestLeavingCancelsEveryRequest(t *testing.T) {
	const two = "{ SERVICE :a { ?s :value ?v } } UNION { SERVICE :b { ?s :value ?v } }"
	for name, query := range map[string]string{"before the first byte": two, "after it": "{ SERVICE :m { ?s :value ?v } } UNION " + two} {
		t.Run(name, func(t *testing.T) {
			d := newDoor()
			s := start(t, over(member(t, "m", numbers(1, "")), member(t, "a", d.before(nil)), member(t, "b", d.before(nil))), server.Options{})
			ctx, leave := context.WithCancel(t.Context())
			var begun atomic.Bool
			go func() {
				if response, err := s.open(ctx, "POST", "/sparql", "SELECT * {"+query+"}", "Content-Type", direct); err == nil {
					defer response.Body.Close()
					begun.Store(true)
					<-ctx.Done()
				}
			}()
			await(t, "both requests", func() bool { return len(d.arrived) == 2 && (query == two || begun.Load()) })
			leave()
			await(t, "both requests to be cancelled", func() bool { return len(d.left) == 2 })
			s.awaitMetric(`fedquery_http_requests_total{route="/sparql",status="499"} 1`)
			s.awaitMetric(`fedquery_member_errors_total{member="` + ex + `a"} 0`)
		})
	}
}
