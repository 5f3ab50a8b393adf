package membertest

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// generator makes patterns by walking the view and putting variables for its terms, so that most of them match.
type generator struct {
	*rand.Rand
	graph      *graph.Graph
	predicates []rdf.Term
	// witness holds, for each variable of the pattern in the making, the term that it was put for.
	witness  map[rdf.Term]rdf.Term
	variable map[rdf.Term]rdf.Term
	// anchored keeps the first subject or object constant, which is how patterns over a large view stay small.
	anchored bool
}

func newGenerator(s *suite, name string) *generator {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	g := &generator{Rand: rand.New(rand.NewPCG(s.Seed, hash.Sum64())), graph: s.graph}
	for t := range s.graph.Match(rdf.Triple{}) {
		if !slices.Contains(g.predicates, t.Predicate) {
			g.predicates = append(g.predicates, t.Predicate)
		}
	}
	g.reset(false)
	return g
}

func (g *generator) reset(anchored bool) {
	g.witness, g.variable, g.anchored = map[rdf.Term]rdf.Term{}, map[rdf.Term]rdf.Term{}, anchored
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// match returns a random triple that matches the pattern, which must have a match.
func (g *generator) match(pattern rdf.Triple) (found rdf.Triple) {
	skip := g.IntN(g.graph.Count(pattern))
	for found = range g.graph.Match(pattern) {
		skip--
		if skip < 0 {
			break
		}
	}
	return found
}

// triple favours no predicate for being frequent.
func (g *generator) triple() rdf.Triple {
	return g.match(rdf.Triple{Predicate: oneOf(g, g.predicates...)})
}

// link returns, if there is one to be found, a triple whose object is described in turn.
func (g *generator) link(from func() rdf.Triple) (t rdf.Triple) {
	for range 20 {
		t = from()
		if t.Object.IsTriple() || g.graph.Count(rdf.Triple{Subject: t.Object}) > 0 {
			break
		}
	}
	return t
}

// beside returns a triple that starts, or less often ends, at a term of the view.
func (g *generator) beside(term rdf.Term) rdf.Triple {
	if term.IsTriple() && !g.oneIn(3) {
		term = oneOf(g, term.Triple().Subject, term.Triple().Object)
	}
	out, in := rdf.Triple{Subject: term}, rdf.Triple{Object: term}
	switch {
	case g.graph.Count(in) > 0 && (g.graph.Count(out) == 0 || g.oneIn(4)):
		return g.match(in)
	case g.graph.Count(out) > 0:
		return g.match(out)
	}
	return g.triple()
}

func (g *generator) star() []rdf.Triple {
	walk := []rdf.Triple{g.triple()}
	for range g.IntN(3) {
		walk = append(walk, g.match(rdf.Triple{Subject: walk[0].Subject}))
	}
	return walk
}

func (g *generator) chain() []rdf.Triple {
	walk := []rdf.Triple{g.link(g.triple)}
	for end, steps := walk[0].Object, 1+g.IntN(2); steps > 0; steps-- {
		next := g.beside(end)
		if steps > 1 {
			next = g.link(func() rdf.Triple { return g.beside(end) })
		}
		walk = append(walk, next)
		if next.Subject == end {
			end = next.Object
		} else {
			end = next.Subject
		}
	}
	return walk
}

func (g *generator) walk() []rdf.Triple { return oneOf(g, g.star, g.chain)() }

func (g *generator) fresh(witness rdf.Term) rdf.Term {
	v := rdf.Variable("v" + strconv.Itoa(len(g.witness)))
	g.witness[v] = witness
	return v
}

// abstract returns what stands for a term throughout the pattern.
func (g *generator) abstract(term rdf.Term) rdf.Term {
	if known, ok := g.variable[term]; ok {
		return known
	}
	switch {
	case term.IsTriple() && !g.oneIn(4):
		g.variable[term] = rdf.TripleTerm(g.pattern(term.Triple())[0])
	case g.anchored && writable(term):
		g.variable[term], g.anchored = term, false
	default:
		g.variable[term] = g.fresh(term)
	}
	return g.variable[term]
}

func (g *generator) pattern(walk ...rdf.Triple) []rdf.Triple {
	patterns := make([]rdf.Triple, len(walk))
	for i, t := range walk {
		patterns[i] = rdf.Triple{Subject: g.abstract(t.Subject), Predicate: t.Predicate, Object: g.abstract(t.Object)}
	}
	return patterns
}

// someVar returns a variable of the patterns, or one that they do not bind if they have none.
func (g *generator) someVar(patterns []rdf.Triple) rdf.Term {
	if vars := algebra.TripleVars(patterns...); len(vars) > 0 {
		return rdf.Variable(oneOf(g, vars...))
	}
	return g.fresh(g.triple().Object)
}

// replace puts a term for a variable.
func replace(patterns []rdf.Triple, variable, term rdf.Term) []rdf.Triple {
	replaced := make([]rdf.Triple, len(patterns))
	for i, t := range patterns {
		replaced[i] = algebra.MapTriple(t, func(part rdf.Term) rdf.Term {
			if part == variable {
				return term
			}
			return part
		})
	}
	return replaced
}

// writable reports whether a term can be a constant in a query.
func writable(term rdf.Term) bool {
	return !term.IsZero() && !hasBlank(term) && sparql.Printable(term)
}

// like returns a constant that the view has where it has the given term: most often that very term.
func (g *generator) like(term rdf.Term) rdf.Term {
	if writable(term) && !g.oneIn(3) {
		return term
	}
	for range 5 {
		if other := g.sibling(term); writable(other) {
			return other
		}
	}
	return absent()
}

func (g *generator) sibling(term rdf.Term) rdf.Term {
	if in := (rdf.Triple{Object: term}); g.graph.Count(in) > 0 {
		return g.match(rdf.Triple{Predicate: g.match(in).Predicate}).Object
	}
	if out := (rdf.Triple{Subject: term}); g.graph.Count(out) > 0 {
		return g.match(rdf.Triple{Predicate: g.match(out).Predicate}).Subject
	}
	return g.triple().Object
}

func absent() rdf.Term { return rdf.IRI("http://example.org/membertest/absent") }

// awkward is text that means something in the languages into which members translate.
const awkward = "a\"b'c`d{e}f$g\\h\n) //#"

// nearMiss returns a term that a careless member takes for the given one, or that trips up its translation.
func (g *generator) nearMiss(term rdf.Term, rewritesLiterals bool) rdf.Term {
	if !writable(term) || term.IsTriple() {
		return absent()
	}
	text := []rune(term.Value())
	whole, start := string(text), string(text[:max(len(text)-1, 0)])
	misses := []rdf.Term{absent(), rdf.String(awkward), rdf.LangString(whole, "x-absent")}
	switch {
	case term.IsIRI():
		last := strings.LastIndexAny(whole, "/#:") + 1
		misses = append(misses, rdf.String(whole), rdf.IRI(whole+"0"), rdf.IRI(whole[:last]+"0"+whole[last:]),
			rdf.IRI(whole[:last]+strings.ToLower(whole[last:])), rdf.IRI(whole[:last]))
	case term.Datatype() == rdf.XSDString:
		misses = append(misses, rdf.String(strings.ToUpper(whole)), rdf.String(strings.ToLower(whole)),
			rdf.String(start),
			rdf.String(whole+" "), rdf.Literal(whole, absent().Value()))
	case term.Language() != "" || rewritesLiterals:
		misses = append(misses, rdf.String(whole))
	default:
		misses = append(misses, rdf.String(whole), rdf.Literal("0"+whole, term.Datatype()),
			rdf.Literal(whole, rdf.XSDDecimal), rdf.Literal("99999999999999999999", term.Datatype()))
	}
	if miss := oneOf(g, misses...); writable(miss) {
		return miss
	}
	return absent()
}

func text(patterns []rdf.Triple) string {
	var b strings.Builder
	for _, t := range patterns {
		b.WriteString(t.Subject.String() + " " + t.Predicate.String() + " " + t.Object.String() + " . ")
	}
	return b.String()
}
