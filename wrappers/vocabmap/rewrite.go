package vocabmap

import (
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	// maxPredicates is the most local terms for a predicate that get a branch each, since servers are slow with a
	// variable predicate. More go into a table, as the local terms for a subject or object always do.
	maxPredicates = 16
	// maxBranches is the most branches of the local union. A join of unions would be shorter, but Virtuoso takes
	// very long to compile one and then fails.
	maxBranches = 32
	// maxTableRows bounds the product of the variables' tables of pairs, which a server may multiply out.
	maxTableRows = 1000
)

// Query is a pattern over the view, with its keys, in local terms.
type Query struct {
	// Pattern is the local pattern. It is nil if nothing can match.
	Pattern algebra.Op
	// Vars are the local columns that Solutions needs.
	Vars []string
	// Keys are the local keys, for the same variables as the global ones.
	Keys [][]rdf.Term

	mapping   *Mapping
	shape     shape
	variables []*variable
	// choices holds the local terms for each position of each triple pattern.
	choices [][3][]rdf.Term
	// spellings is set if a constant has several local terms, so that any solution may be found more than once.
	spellings bool
	keys      keySet
	taken     algebra.Vars
	canHave   func(rdf.Triple) bool
}

// variable is a variable of the global pattern. Under its own name it holds the local term of its first use.
type variable struct {
	name   string
	triple int
	first  position
	column int
	later  []use
}

// use is a later use of a variable. Two local terms may stand for one global term, so a join on local terms alone
// would lose solutions: with "L owl:sameAs G", the triples "L p 1" and "G q 2" match "?x p 1 . ?x q 2".
type use struct {
	triple int
	at     position
	// pairs lists the unequal local terms with which the first use and this one meet. If there are any, alias holds
	// this use's term wherever it differs, in the given column.
	pairs  [][]rdf.Term
	alias  string
	column int
}

// Rewrite translates a pattern and the keys that it is joined with. It reports false unless the pattern is a basic
// graph pattern, perhaps under GRAPH, filters that cannot tell IRIs apart, and a projection, and the translation is
// of a modest size. What it takes without keys, it takes with any. canHave returns false for a local pattern, with
// zero terms for any, that the member cannot match.
func (m *Mapping) Rewrite(pattern algebra.Op, keyVars []string, keys [][]rdf.Term, canHave func(rdf.Triple) bool,
) (*Query, bool) {
	shape, ok := shapeOf(pattern)
	if !ok {
		return nil, false
	}
	q := &Query{mapping: m, shape: shape, taken: algebra.Mentioned(pattern), canHave: canHave}
	if shape.graph.IsVariable() {
		q.noteUse(shape.graph.Value(), 0, graphName)
	}
	q.choices = make([][3][]rdf.Term, len(shape.triples))
	for i, triple := range shape.triples {
		for at, term := range triple.Terms() {
			if term.IsVariable() {
				q.noteUse(term.Value(), i, position(at))
				q.choices[i][at] = []rdf.Term{term}
			} else {
				lacking := func(local rdf.Term) bool { return !q.fits(i, position(at), local) }
				q.choices[i][at] = slices.DeleteFunc(slices.Clone(m.down(position(at), term)), lacking)
				q.spellings = q.spellings || len(q.choices[i][at]) > 1
			}
		}
	}
	q.translateKeys(keyVars, keys)
	if !q.findPairs(keyVars, keys) {
		return nil, false
	}
	branches, ok := q.localBranches()
	if !ok {
		return nil, false
	}
	if len(branches) > 0 && (len(keys) == 0 || len(q.Keys) > 0) {
		q.Pattern = shape.around(algebra.UnionOf(branches...))
	}
	return q, true
}

// fits reports whether the member can have a local term in a place, with one of the predicates of that place's pattern.
func (q *Query) fits(triple int, at position, local rdf.Term) bool {
	if at == graphName {
		return true
	}
	predicates := []rdf.Term{{}}
	if global := q.shape.triples[triple].Predicate; global.IsIRI() && at != predicate {
		predicates = q.mapping.down(predicate, global)
	}
	return slices.ContainsFunc(predicates, func(p rdf.Term) bool {
		terms := [3]rdf.Term{predicate: p}
		terms[at] = local
		return q.canHave(rdf.Triple{Subject: terms[subject], Predicate: terms[predicate], Object: terms[object]})
	})
}

func (q *Query) noteUse(name string, triple int, at position) {
	if i := q.Index(name); i >= 0 {
		q.variables[i].later = append(q.variables[i].later, use{triple: triple, at: at})
		return
	}
	q.variables = append(q.variables, &variable{name: name, triple: triple, first: at, column: len(q.Vars)})
	q.Vars = append(q.Vars, name)
}

// Index returns a variable's place in a global solution, or -1.
func (q *Query) Index(name string) int {
	return slices.IndexFunc(q.variables, func(v *variable) bool { return v.name == name })
}

// Shows reports whether a variable is visible outside the pattern.
func (q *Query) Shows(name string) bool { return q.shape.visible.Has(name) }

func (q *Query) freshName() string {
	for n := 1; ; n++ {
		if name := "local" + strconv.Itoa(n); !q.taken.Has(name) {
			q.taken = q.taken.With(name)
			return name
		}
	}
}

// findPairs fills in the later uses of variables. It reports false if a join would need too large tables.
func (q *Query) findPairs(keyVars []string, keys [][]rdf.Term) bool {
	product := 1
	for _, v := range q.variables {
		largest := 1
		for i := range v.later {
			u := &v.later[i]
			// Only a rule's target has a local term other than itself, and a key's values are known.
			globals := [][]rdf.Term{q.mapping.entities.targets, q.mapping.terms.targets}
			if k := slices.Index(keyVars, v.name); k >= 0 {
				globals = [][]rdf.Term{q.targetsAmong(keys, k)}
			}
			u.pairs = q.mapping.pairs(v.first, u.at, globals, func(pair [2]rdf.Term) bool {
				return q.fits(v.triple, v.first, pair[0]) && q.fits(u.triple, u.at, pair[1])
			})
			largest = max(largest, len(u.pairs))
			if len(u.pairs) > 0 {
				u.alias, u.column = q.freshName(), len(q.Vars)
				q.Vars = append(q.Vars, u.alias)
			}
		}
		if product *= largest; product > maxTableRows && len(q.shape.triples) > 1 {
			return false
		}
	}
	return true
}

func (q *Query) targetsAmong(keys [][]rdf.Term, column int) (targets []rdf.Term) {
	for _, key := range keys {
		if q.mapping.isTarget(key[column]) {
			targets = append(targets, key[column])
		}
	}
	return targets
}

// pairs returns the distinct pairs of unequal local terms, at two positions, that stand for one of the global terms.
// It stops once there are more than maxTableRows.
func (m *Mapping) pairs(first, second position, globals [][]rdf.Term, possible func([2]rdf.Term) bool,
) (pairs [][]rdf.Term) {
	seen := map[[2]rdf.Term]bool{}
	for _, list := range globals {
		for _, global := range list {
			for both := range combinations([][]rdf.Term{m.down(first, global), m.down(second, global)}) {
				if pair := [2]rdf.Term(both); pair[0] != pair[1] && !seen[pair] && possible(pair) {
					seen[pair] = true
					if pairs = append(pairs, pair[:]); len(pairs) > maxTableRows {
						return pairs
					}
				}
			}
		}
	}
	return pairs
}

// branch is one way to match some triple patterns.
type branch struct {
	tables  []algebra.Op
	triples []rdf.Triple
}

// joinOf puts the tables first, where they narrow the search.
func joinOf(branches ...branch) algebra.Op {
	var all branch
	for _, b := range branches {
		all.tables, all.triples = append(all.tables, b.tables...), append(all.triples, b.triples...)
	}
	return algebra.JoinOf(append(all.tables, &algebra.BGP{Patterns: all.triples})...)
}

// localBranches returns the inputs of the local union: none if a constant has no local term.
// It reports false if there would be too many.
func (q *Query) localBranches() (inputs []algebra.Op, ok bool) {
	if len(q.choices) == 1 {
		// A lone triple pattern must be taken whatever the size of the mapping, so it does without tables of pairs.
		// It matches more than it should, and Solutions drops the rest.
		for _, v := range q.variables {
			for i, u := range v.later {
				if u.alias != "" {
					q.choices[0][u.at], v.later[i].pairs = []rdf.Term{rdf.Variable(u.alias)}, nil
				}
			}
		}
	}
	ways, count := make([][]branch, len(q.choices)), 1
	for i := range q.choices {
		ways[i] = q.branches(i)
		count = min(count*len(ways[i]), maxBranches+1)
	}
	if count == 0 || count > maxBranches {
		return nil, count == 0
	}
	for picked := range combinations(ways) {
		inputs = append(inputs, joinOf(picked...))
	}
	return inputs, true
}

// branches returns the ways to match one triple pattern.
func (q *Query) branches(triple int) (branches []branch) {
	// An option for a position is a term, and perhaps a table that limits it.
	type option struct {
		term  rdf.Term
		table *algebra.Values
	}
	options := make([][]option, 3)
	for at, terms := range q.choices[triple] {
		if len(terms) > maxPredicates || len(terms) > 1 && position(at) != predicate {
			table := &algebra.Values{Vars: []string{q.freshName()}, Rows: slices.Collect(slices.Chunk(terms, 1))}
			options[at] = []option{{rdf.Variable(table.Vars[0]), table}}
			continue
		}
		for _, term := range terms {
			options[at] = append(options[at], option{term: term})
		}
	}
	for _, v := range q.variables {
		for _, u := range v.later {
			if u.triple == triple && len(u.pairs) > 0 {
				table := &algebra.Values{Vars: []string{v.name, u.alias}, Rows: u.pairs}
				options[u.at] = append(options[u.at], option{rdf.Variable(u.alias), table})
			}
		}
	}
	for picked := range combinations(options) {
		b := branch{triples: []rdf.Triple{{Subject: picked[subject].term, Predicate: picked[predicate].term, Object: picked[object].term}}}
		for _, o := range picked {
			if o.table != nil {
				b.tables = append(b.tables, o.table)
			}
		}
		branches = append(branches, b)
	}
	return branches
}

// Parts returns local patterns of one triple pattern each, whose solutions together are those of Pattern, for a
// member that takes no unions. It returns nil unless the global pattern is one triple pattern and nothing more.
func (q *Query) Parts() (parts []algebra.Op) {
	if q.Pattern == nil || len(q.choices) != 1 || len(q.shape.layers) > 0 {
		return nil
	}
	for terms := range combinations(q.choices[0][:]) {
		triple := rdf.Triple{Subject: terms[subject], Predicate: terms[predicate], Object: terms[object]}
		parts = append(parts, &algebra.BGP{Patterns: []rdf.Triple{triple}})
	}
	return parts
}
