package standin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/vocab"
)

// skolemPrefix starts the IRIs that stand for blank nodes.
const skolemPrefix = "http://example.org/.well-known/genid/"

var positions = [3]string{"subject", "predicate", "object"}

// TPFOptions are the ways in which fragment servers differ.
type TPFOptions struct {
	// PageSize is the most triples on a page. The default is 100.
	PageSize int
	// Bindings makes it a brTPF server, which takes a VALUES block in the parameter "values".
	Bindings bool
	// TriplesOnly replies in Turtle, with the controls among the data, and not in TriG.
	TriplesOnly bool
	// Skolemize turns blank nodes into IRIs. Without it they are numbered anew on every page.
	Skolemize bool
}

// TPF returns a Triple Pattern Fragments server for a graph.
func TPF(data *graph.Graph, options TPFOptions) http.Handler {
	options.PageSize = cmp.Or(options.PageSize, 100)
	if options.Skolemize {
		data = skolemized(data)
	}
	return &fragments{data, options}
}

func skolemized(data *graph.Graph) *graph.Graph {
	var builder graph.Builder
	for t := range data.Match(rdf.Triple{}) {
		builder.Add(algebra.MapTriple(t, func(term rdf.Term) rdf.Term {
			if term.IsBlank() {
				return rdf.IRI(skolemPrefix + url.PathEscape(term.Value()))
			}
			return term
		}))
	}
	return builder.Graph()
}

type fragments struct {
	data *graph.Graph
	TPFOptions
}

func (f *fragments) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	parameters := r.URL.Query()
	patterns, err := f.patterns(parameters)
	number, pageErr := strconv.ParseUint(cmp.Or(parameters.Get("page"), "1"), 10, 31)
	if err = cmp.Or(err, pageErr); err != nil || number == 0 {
		http.Error(w, fmt.Sprint("there is no such page: ", err), http.StatusBadRequest)
		return
	}
	triples, total := f.page(patterns, (int(number)-1)*f.PageSize)

	base := "http://" + r.Host
	if r.TLS != nil {
		base = "https://" + r.Host
	}
	// A handler that is mounted under a prefix sees a shortened path, but RequestURI is as it was sent.
	path, _, _ := strings.Cut(r.RequestURI, "?")
	page, base := rdf.IRI(base+r.RequestURI), base+path
	controls := f.controls(base, page, total)
	if int(number)*f.PageSize < total {
		parameters.Set("page", strconv.Itoa(int(number)+1))
		next := rdf.IRI(base + "?" + parameters.Encode())
		controls = append(controls, rdf.Triple{Subject: page, Predicate: rdf.IRI(vocab.HydraNext), Object: next})
	}

	format, metadata := syntax.TriG, rdf.IRI(page.Value()+"#metadata")
	if f.TriplesOnly {
		format, metadata = syntax.Turtle, rdf.Term{}
	}
	w.Header().Set("Content-Type", format.MediaType())
	out := syntax.NewWriter(w, format, nil)
	for _, t := range controls {
		_ = out.Write(rdf.Quad{Triple: t, Graph: metadata}) // An error sticks, and Close reports it.
	}
	labels := map[rdf.Term]rdf.Term{}
	for _, t := range triples {
		_ = out.Write(rdf.Quad{Triple: algebra.MapTriple(t, func(term rdf.Term) rdf.Term { return renumber(term, labels) })})
	}
	if out.Close() != nil {
		panic(http.ErrAbortHandler)
	}
}

// patterns returns the patterns whose matches make up a fragment, with zero terms where they are open.
func (f *fragments) patterns(parameters url.Values) ([]rdf.Triple, error) {
	var terms [3]rdf.Term
	for i, name := range positions {
		terms[i] = explicitTerm(parameters.Get(name))
	}
	table := &algebra.Values{Rows: [][]rdf.Term{nil}}
	if f.Bindings && parameters.Has("values") {
		query, err := sparql.Parse("ASK { VALUES "+parameters.Get("values")+" }", sparql.Options{})
		if err != nil {
			return nil, err
		}
		var ok bool
		if table, ok = query.Pattern.(*algebra.Values); !ok {
			return nil, errors.New("the parameter values must be one VALUES block")
		}
	}
	var patterns []rdf.Triple
	for _, row := range table.Rows {
		bound := terms
		for i, term := range terms {
			if column := slices.Index(table.Vars, term.Value()); term.IsVariable() && column >= 0 {
				bound[i] = row[column]
			} else if term.IsVariable() {
				bound[i] = rdf.Term{}
			}
		}
		patterns = append(patterns, rdf.Triple{Subject: bound[0], Predicate: bound[1], Object: bound[2]})
	}
	return patterns, nil
}

// explicitTerm reads Hydra's explicit representation, in which nothing is escaped.
func explicitTerm(text string) rdf.Term {
	end := strings.LastIndexByte(text, '"')
	switch {
	case text == "":
		return rdf.Term{}
	case text[0] == '?':
		return rdf.Variable(text[1:])
	case text[0] != '"' || end == 0:
		return rdf.IRI(text)
	}
	if language, ok := strings.CutPrefix(text[end+1:], "@"); ok {
		return rdf.LangString(text[1:end], language)
	}
	return rdf.Literal(text[1:end], strings.Trim(text[end+1:], "^<>"))
}

// page returns the matches from an offset on, and the number of all. A triple that matches two patterns comes twice.
func (f *fragments) page(patterns []rdf.Triple, offset int) (triples []rdf.Triple, total int) {
	for _, pattern := range patterns {
		at := total
		if total += f.data.Count(pattern); total <= offset {
			continue
		}
		for t := range f.data.Match(pattern) {
			if len(triples) == f.PageSize {
				break
			}
			if at++; at > offset {
				triples = append(triples, t)
			}
		}
	}
	return triples, total
}

func (f *fragments) controls(base string, page rdf.Term, total int) (triples []rdf.Triple) {
	add := func(subject rdf.Term, predicate string, object rdf.Term) {
		triples = append(triples, rdf.Triple{Subject: subject, Predicate: rdf.IRI(predicate), Object: object})
	}
	dataset, form := rdf.IRI(base+"#dataset"), rdf.Blank("form")
	add(dataset, vocab.VoIDSubset, page)
	add(dataset, vocab.HydraSearch, form)
	add(form, vocab.HydraTemplate, rdf.String(base+"{?subject,predicate,object}"))
	add(form, vocab.HydraVariableRepresentation, rdf.IRI(vocab.HydraExplicitRepresentation))
	for _, name := range positions {
		add(form, vocab.HydraMapping, rdf.Blank(name))
		add(rdf.Blank(name), vocab.HydraVariable, rdf.String(name))
		add(rdf.Blank(name), vocab.HydraProperty, rdf.IRI(rdf.RDFNamespace+name))
	}
	add(page, vocab.VoIDTriples, rdf.Literal(strconv.Itoa(total), rdf.XSDInteger))
	add(page, vocab.HydraItemsPerPage, rdf.Literal(strconv.Itoa(f.PageSize), rdf.XSDInteger))
	return triples
}
