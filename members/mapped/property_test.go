package mapped_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// world is a random graph with random rules. All draw on few IRIs, so that chains, cycles, many-to-many rules and
// terms that are both local and global are common.
type world struct {
	*rand.Rand
	iris            []rdf.Term
	data            []rdf.Triple
	rules           string
	entities, terms map[rdf.Term][]rdf.Term
}

func oneOf[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), entities: map[rdf.Term][]rdf.Term{}, terms: map[rdf.Term][]rdf.Term{}}
	for i := range oneOf(w, 3, 3, 4, 4, 6, 11) {
		w.iris = append(w.iris, ex(fmt.Sprint("t", i)))
	}
	for range 7 * len(w.iris) {
		triple := rdf.Triple{Subject: w.term(rdf.Blank("b")), Predicate: w.term(), Object: w.term(rdf.Blank("b"), rdf.String("x"))}
		if !slices.Contains(w.data, triple) {
			w.data = append(w.data, triple)
		}
	}
	for range w.IntN(6) {
		local, global := w.term(), w.term()
		switch kind := oneOf(w, "owl:sameAs", "owl:sameAs", "owl:equivalentClass", "owl:equivalentProperty",
			"rdfs:subClassOf", "rdfs:subPropertyOf", "owl:unionOf"); kind {
		case "owl:unionOf":
			w.rules += fmt.Sprintf("%s owl:unionOf (", global)
			for _, local := range w.iris[w.IntN(3):] {
				w.rules += " " + local.String()
				w.terms[local] = append(w.terms[local], global)
			}
			w.rules += " ) .\n"
		case "owl:sameAs":
			w.rules += fmt.Sprintf("%s %s %s .\n", local, kind, global)
			w.entities[local] = append(w.entities[local], global)
		default:
			w.rules += fmt.Sprintf("%s %s %s .\n", local, kind, global)
			w.terms[local] = append(w.terms[local], global)
		}
	}
	return w
}

func (w *world) term(others ...rdf.Term) rdf.Term { return oneOf(w, slices.Concat(w.iris, others)...) }

// view translates the whole graph, as the manual defines it.
func (w *world) view() (view []rdf.Triple) {
	apply := func(rules map[rdf.Term][]rdf.Term, term rdf.Term) []rdf.Term {
		if rules[term] == nil {
			return []rdf.Term{term}
		}
		return rules[term]
	}
	for _, local := range w.data {
		for _, s := range apply(w.entities, local.Subject) {
			for _, p := range apply(w.terms, local.Predicate) {
				for _, entity := range apply(w.entities, local.Object) {
					for _, o := range apply(w.terms, entity) {
						if triple := (rdf.Triple{Subject: s, Predicate: p, Object: o}); !slices.Contains(view, triple) {
							view = append(view, triple)
						}
					}
				}
			}
		}
	}
	return view
}

func (w *world) request(triples int) members.Request {
	term := func(chance float64, others ...rdf.Term) rdf.Term {
		if w.Float64() < chance {
			return rdf.Variable(oneOf(w, "a", "b", "local1"))
		}
		return w.term(others...)
	}
	bgp := &algebra.BGP{}
	for range triples {
		bgp.Patterns = append(bgp.Patterns, rdf.Triple{Subject: term(0.85), Predicate: term(0.3), Object: term(0.7, rdf.String("x"))})
	}
	var pattern algebra.Op = bgp
	vars := algebra.Certain(pattern)
	if len(vars) > 0 && w.IntN(5) == 0 {
		other := &algebra.Term{Term: oneOf(w, rdf.String("x"), w.term(), rdf.Variable(vars[0]))}
		pattern = algebra.FilterOf(pattern, algebra.Apply(oneOf(w, "=", "!="), algebra.Var(oneOf(w, vars...)), other))
	}
	if w.IntN(6) == 0 {
		pattern = &algebra.Graph{Name: oneOf(w, rdf.Variable("g"), rdf.Variable("a"), graphName), Input: pattern}
	}
	some := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(string) bool { return w.IntN(3) == 0 })
	}
	if vars = algebra.Certain(pattern); w.IntN(4) == 0 {
		pattern = &algebra.Project{Input: pattern, Vars: some(vars)}
	}
	request := members.Request{Pattern: pattern}
	if w.IntN(2) == 0 {
		request.KeyVars = some(algebra.Certain(pattern))
	}
	request.Vars = algebra.Vars(some(vars)).With(request.KeyVars...)
	for i := w.IntN(6); i >= 0 && len(request.KeyVars) > 0; i-- {
		var key []rdf.Term
		for range request.KeyVars {
			key = append(key, w.term(rdf.String("x"), rdf.Blank("b")))
		}
		if !slices.ContainsFunc(request.Keys, func(other []rdf.Term) bool { return slices.Equal(key, other) }) {
			request.Keys = append(request.Keys, key)
		}
	}
	return request
}

func TestAnswersEqualMatchingOverTheTranslatedGraph(t *testing.T) {
	folder := t.TempDir()
	counts := map[string]int{}
	for seed := range uint64(200) {
		w := newWorld(seed)
		rules, view := writeRules(t, folder, w.rules), &memory{triples: w.view()}
		for kind, inner := range map[string]*memory{
			"sparql": {triples: w.data, maxKeys: 3},
			"tpf":    {triples: w.data, maxKeys: 1, oneTripleOnly: true},
			"brtpf":  {triples: w.data, maxKeys: 2, oneTripleOnly: true},
		} {
			w.Rand = rand.New(rand.NewPCG(seed, uint64(len(kind))))
			member := newMapped(inner, rules)
			for i := range 8 {
				request := w.request(1 + i%3)
				if !member.Accepts(request.Pattern) {
					if bgp, ok := request.Pattern.(*algebra.BGP); ok && len(bgp.Patterns) == 1 {
						t.Fatalf("seed %d, %s: declined %v", seed, kind, bgp.Patterns)
					}
					continue
				}
				got, want := answer(t.Context(), t, member, request), answer(t.Context(), t, view, request)
				if !slices.Equal(got, want) {
					t.Fatalf("seed %d, %s, request %d\n%sgot  %q\nwant %q", seed, kind, i, w.rules, got, want)
				}
				if len(want) > 0 {
					counts[fmt.Sprintf("%s, %d triples, keys %t", kind, 1+i%3, len(request.Keys) > 0)]++
				}
			}
		}
	}
	// Empty answers agree too easily.
	if len(counts) != 10 || slices.Min(slices.Collect(maps.Values(counts))) < 8 {
		t.Errorf("too few cases have solutions: %v", counts)
	}
}

// answer returns the sorted rows, without the namespace.
func answer(ctx context.Context, t *testing.T, member members.Evaluator, request members.Request) []string {
	t.Helper()
	var out rows
	if err := member.Evaluate(ctx, request, &out); err != nil {
		t.Fatal(err)
	}
	slices.Sort(out)
	return out
}

type rows []string

func (r *rows) EndResponse() error { return nil }

func (r *rows) Row(terms []rdf.Term) error {
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = strings.TrimPrefix(term.Value(), namespace)
	}
	*r = append(*r, strings.Join(texts, " "))
	return nil
}
