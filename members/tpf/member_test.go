package tpf_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/langtag"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/members/tpf"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	numbers = `:s :p 1, 2, 3, 4, 5, 6, 7, 8, 9 .`
	// lookalikes is data that describes another fragment server.
	lookalikes = `PREFIX h: <http://www.w3.org/ns/hydra/core#> PREFIX v: <http://rdfs.org/ns/void#>
		:set v:subset :page ; h:search :form . :page v:triples 1 ; h:next :elsewhere . :form h:template "a:{x}" .`
)

func triples(t *testing.T, turtle string) (all []rdf.Triple) {
	err := syntax.Read(strings.NewReader("PREFIX : <a:> "+turtle), syntax.Turtle, syntax.Options{}, func(q rdf.Quad) error {
		all = append(all, q.Triple)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func fragments(t *testing.T, turtle string, options standin.TPFOptions) http.Handler {
	return standin.TPF(graph.Of(triples(t, turtle)...), options)
}

// edited changes the text of a handler's replies.
func edited(handler http.Handler, edit func(string) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		recorded := httptest.NewRecorder()
		handler.ServeHTTP(recorded, r)
		w.Header().Set("Content-Type", recorded.Header().Get("Content-Type"))
		_, _ = io.WriteString(w, edit(recorded.Body.String()))
	}
}

type server struct {
	*tpf.Member
	ctx      context.Context
	mu       sync.Mutex
	requests []string
}

// serve gives the member a specific fragment as its example.
func serve(t *testing.T, protocol federation.Protocol, handler http.Handler) *server {
	return serveWithExample(t, protocol, handler, "/data?subject=a%3Aexample")
}

func serveWithExample(t *testing.T, protocol federation.Protocol, handler http.Handler, example string) *server {
	s := &server{ctx: journal.With(t.Context(), &journal.Journal{})}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.URL.RawQuery)
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	settings := federation.Member{Protocol: protocol, Address: listener.URL + example}
	s.Member = tpf.New(settings, access.New("a:member", settings.Access, listener.URL))
	return s
}

type rows struct{ all [][]rdf.Term }

func (r *rows) Row(terms []rdf.Term) error { r.all = append(r.all, slices.Clone(terms)); return nil }
func (*rows) EndResponse() error           { return nil }

// everything asks for all triples, or for those with the given subjects.
func everything(subjects ...rdf.Term) members.Request {
	pattern := rdf.Triple{Subject: rdf.Variable("a"), Predicate: rdf.Variable("b"), Object: rdf.Variable("c")}
	r := members.Request{Pattern: &algebra.BGP{Patterns: []rdf.Triple{pattern}}, Vars: []string{"a", "b", "c"}}
	for _, subject := range subjects {
		r.KeyVars, r.Keys = []string{"a"}, append(r.Keys, []rdf.Term{subject})
	}
	return r
}

func (s *server) want(t *testing.T, r members.Request, rowCount int) {
	t.Helper()
	var got rows
	if err := s.Evaluate(s.ctx, r, &got); err != nil || len(got.all) != rowCount {
		t.Errorf("got %v, %v; want %d rows", got.all, err, rowCount)
	}
}

func (s *server) wantFailure(t *testing.T, want string) {
	t.Helper()
	if err := s.Evaluate(s.ctx, everything(), &rows{}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestContract(t *testing.T) {
	const turtle = `:a :knows :b, :c ; :name "Zürich \"+&\n", "Ä"@de ; :age 5 . :b :knows :c, :b ; :age 05 . :c :name "?x" .` + lookalikes
	for name, protocol := range map[string]federation.Protocol{"quads": federation.TPF, "triples": federation.TPF, "bindings": federation.BrTPF} {
		t.Run(name, func(t *testing.T) {
			membertest.Run(t, func(t *testing.T) membertest.Fixture {
				handler := fragments(t, turtle, standin.TPFOptions{PageSize: 3, TriplesOnly: name == "triples", Bindings: name == "bindings"})
				return membertest.Fixture{Member: serve(t, protocol, handler).Member, View: triples(t, turtle), Rounds: 3}
			})
		})
	}
}

// A literal subject costs no request.
func TestPitfall10LiteralAsSubject(t *testing.T) {
	s := serve(t, federation.TPF, http.NotFoundHandler())
	if s.want(t, everything(rdf.String("x")), 0); len(s.requests) > 0 {
		t.Errorf("sent %v", s.requests)
	}
}

// Metadata that has the wrong scheme or host still leads to the last page, and is told from data that looks like it.
func TestPitfall22MetadataNamesAnotherAddress(t *testing.T) {
	for _, triplesOnly := range []bool{false, true} {
		handler := fragments(t, numbers+lookalikes, standin.TPFOptions{PageSize: 4, TriplesOnly: triplesOnly})
		serve(t, federation.TPF, edited(handler, strings.NewReplacer("http://127", "https://127").Replace)).want(t, everything(), 14)
	}
}

func TestEstimateSharesItsPage(t *testing.T) {
	s := serve(t, federation.TPF, fragments(t, numbers, standin.TPFOptions{PageSize: 2}))
	if got, err := s.Estimate(s.ctx, everything()); err != nil || got != (members.Estimate{Rows: 9, Requests: 5}) {
		t.Errorf("got %v, %v", got, err)
	}
	if s.want(t, everything(), 9); len(s.requests) != 6 {
		t.Errorf("sent %q, want the example and five pages", s.requests)
	}
}

func TestFormIsReadFromTheLikelyPage(t *testing.T) {
	usual := fragments(t, `:s :p 1 . :t :p 2, 3 . :u :p 4, 5, 6, 7 .`, standin.TPFOptions{})
	// unusual calls the subject "s", and answers the usual name with the triples of :u.
	unusual := edited(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("subject") {
			r.URL.RawQuery = "subject=a%3Au"
		} else {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "s=", "subject=", 1)
		}
		usual.ServeHTTP(w, r)
	}), strings.NewReplacer("{?subject", "{?s", `"subject"`, `"s"`).Replace)
	strict := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("subject") {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		unusual(w, r)
	})
	for name, c := range map[string]struct {
		handler  http.Handler
		requests []string
	}{
		"usual":   {usual, []string{"subject=a%3At"}},
		"unusual": {unusual, []string{"subject=a%3At", "s=a%3At"}},
		"strict":  {strict, []string{"subject=a%3At", "", "s=a%3At"}},
	} {
		s := serveWithExample(t, federation.TPF, c.handler, "/data")
		if s.want(t, everything(rdf.IRI("a:t")), 2); !slices.Equal(s.requests, c.requests) {
			t.Errorf("%s: sent %q, want %q", name, s.requests, c.requests)
		}
	}
}

// The first attempt to read the form fails, which is an unknown estimate and is not remembered.
func TestPitfall35RefusedProbe(t *testing.T) {
	handler, refused := fragments(t, numbers, standin.TPFOptions{}), false
	s := serve(t, federation.TPF, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !refused {
			refused = true
			w.WriteHeader(http.StatusNotAcceptable)
		}
		handler.ServeHTTP(w, r)
	}))
	if _, err := s.Estimate(s.ctx, everything()); err == nil {
		t.Error("a refusal gave an estimate")
	}
	s.want(t, everything(), 9)
}

func TestPagesComeSideBySide(t *testing.T) {
	handler, last := fragments(t, numbers, standin.TPFOptions{PageSize: 2}), make(chan struct{})
	serve(t, federation.TPF, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.FormValue("page") {
		case "5":
			close(last)
		case "2":
			select {
			case <-last:
			case <-time.After(20 * time.Second):
				t.Error("page 5 was not asked for while page 2 was open")
			}
		}
		handler.ServeHTTP(w, r)
	})).want(t, everything(), 9)
}

func TestOnlyLinksAreFollowed(t *testing.T) {
	linking := func(from, to string) *server {
		handler := fragments(t, numbers, standin.TPFOptions{PageSize: 2})
		return serve(t, federation.TPF, edited(handler, strings.NewReplacer(from, to).Replace))
	}
	linking("page=3>", "page=4>").want(t, everything(), 7)
	linking("page=4>", "page=2>").wantFailure(t, "loop")
}

// A page that is cut off, or that is no fragment at all, fails.
func TestPitfall21BrokenPage(t *testing.T) {
	handler := fragments(t, numbers, standin.TPFOptions{})
	serve(t, federation.TPF, edited(handler, func(text string) string { return text[:len(text)/2] })).wantFailure(t, "not valid")
	serve(t, federation.TPF, edited(handler, func(string) string { return "<a:s> <a:p> 1 ." })).wantFailure(t, "none of the controls")
}

func TestRepeatsAreDroppedButBlankNodesAreNot(t *testing.T) {
	handler := fragments(t, numbers, standin.TPFOptions{PageSize: 2})
	serve(t, federation.TPF, edited(handler, func(text string) string { return text + "<a:s> <a:p> 1 ." })).want(t, everything(), 9)
	serve(t, federation.TPF, fragments(t, `[] :p 1 . [] :p 1 .`, standin.TPFOptions{PageSize: 1})).want(t, everything(), 2)
}

func TestBindingsFormat(t *testing.T) {
	for _, honoured := range []bool{true, false} {
		s := serve(t, federation.BrTPF, fragments(t, numbers+":t :p 1 . :u :p 1 .", standin.TPFOptions{Bindings: honoured}))
		s.want(t, everything(rdf.IRI("a:s"), rdf.IRI("a:t")), 10)
		want := "subject=%3Fs&predicate=%3Fp&object=%3Fo&values=%3Fs%20%7B%20%3Ca%3As%3E%20%3Ca%3At%3E%20%7D"
		if got := fmt.Sprint(s.requests[1:]); got != "["+want+"]" {
			t.Errorf("sent %s", got)
		}
	}
}

// Data in named graphs is data, even if it looks like controls, and a triple that several graphs hold counts once.
func TestDataInNamedGraphs(t *testing.T) {
	const graphs = `<a:g> { <a:s> <a:p> 1, 10 . <a:set> <http://rdfs.org/ns/void#triples> 5 } <a:h> { <a:s> <a:p> 10, 11 }`
	for _, triplesOnly := range []bool{false, true} {
		handler := fragments(t, numbers, standin.TPFOptions{PageSize: 4, TriplesOnly: triplesOnly})
		serve(t, federation.TPF, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			recorded := httptest.NewRecorder()
			handler.ServeHTTP(recorded, r)
			w.Header().Set("Content-Type", syntax.TriG.MediaType())
			_, _ = io.WriteString(w, recorded.Body.String()+graphs)
		})).want(t, everything(), 12)
	}
}

// A tagged string is found once, whether the server ignores the case of tags or wants a certain spelling.
func TestLanguageTagSpellings(t *testing.T) {
	for _, protocol := range []federation.Protocol{federation.TPF, federation.BrTPF} {
		for _, stored := range []string{"", "en-GB", "en-gb", "EN-gb"} {
			handler := fragments(t, `:a :p "Colour"@en-GB . [] :p "Colour"@en-GB . :b :p "Grey"@en-GB .`,
				standin.TPFOptions{Bindings: protocol == federation.BrTPF, Skolemize: protocol == federation.BrTPF})
			s := serve(t, protocol, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				for _, other := range []string{"en-GB", "en-gb", "EN-gb"} {
					if stored != "" && other != stored {
						r.URL.RawQuery = strings.ReplaceAll(r.URL.RawQuery, other, "fr")
					}
				}
				handler.ServeHTTP(w, r)
			}))
			langtag.Note(s.ctx, "EN-gb")
			colour, r := rdf.LangString("Colour", "en-GB"), everything()
			r.KeyVars, r.Keys = []string{"c"}, [][]rdf.Term{{colour}, {rdf.LangString("Grey", "en-GB")}}
			s.want(t, r, 3)
			r = everything()
			r.Pattern.(*algebra.BGP).Patterns[0].Object = colour
			s.want(t, r, 2)
		}
	}
}
