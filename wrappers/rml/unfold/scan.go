package unfold

import (
	"crypto/sha256"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/vocab"
)

// Scan runs rules forwards over the rows of a query that asks little of a back end: columns, and their comparison
// with constants and with each other.
type Scan struct {
	Query *Query
	// rules have the columns of Query as their values. nulls holds the texts that mean no value in each column.
	rules []rule
	nulls [][]string
}

// Dump returns scans that give all quads of the view, perhaps more than once. Rules over one table share a scan.
func (v *View) Dump() (scans []*Scan) {
	for _, group := range components(v.rules, func(a, b rule) bool { return slices.Equal(a.sources, b.sources) }) {
		rules := mapped(group, func(i int) rule { return v.rules[i] })
		scans = append(scans, newScan(rules, and(rules[0].join...)))
	}
	return scans
}

// Scans returns scans whose quads include those that a request for one triple pattern needs; see [Matcher].
// It returns false for any other request.
func (v *View) Scans(request members.Request) (scans []*Scan, ok bool) {
	bgp, ok := request.Pattern.(*algebra.BGP)
	if !ok || len(bgp.Patterns) != 1 {
		return nil, false
	}
	for _, r := range v.rules {
		if !r.mayMatch(bgp.Patterns[0]) {
			continue
		}
		r.graphs = nil
		conditions := slices.DeleteFunc(slices.Clone(r.atom(bgp.Patterns[0], keysOf(request)).where.terms(And)),
			func(e *Expr) bool {
				return e.Any(func(part *Expr) bool { return part.Op == unknown || part.Op > Null && part.Op < And })
			})
		if where := and(slices.Concat(r.join, conditions)...); where != never {
			scans = append(scans, newScan([]rule{r}, where))
		}
	}
	return scans, true
}

func newScan(rules []rule, where *Expr) *Scan {
	p := pack([]block{{sources: rules[0].sources, where: where}}, nil, false)
	scan := &Scan{Query: p.query}
	for _, r := range rules {
		export := func(f form) form {
			return f.mapValues(func(value *Expr) *Expr {
				column := p.column(value)
				if column.Index == len(scan.nulls) {
					scan.nulls = append(scan.nulls, r.nulls[value.Source])
				}
				return column
			})
		}
		scan.rules = append(scan.rules, rule{terms: [3]form(mapped(r.terms[:], export)),
			graphs: mapped(r.graphs, export)})
	}
	return scan
}

// Reader returns a function that takes each row of the scan's query, and gives emit its quads.
func (s *Scan) Reader(emit func(rdf.Quad) error) func(Cells) error {
	var b builder
	return func(cells Cells) error {
		for i, nulls := range s.nulls {
			if len(nulls) > 0 && slices.Contains(nulls, string(cells[i])) {
				cells[i] = nil
			}
		}
		for i := range s.rules {
			if err := b.quads(&s.rules[i], cells, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

func (b *builder) quads(r *rule, cells Cells, emit func(rdf.Quad) error) (err error) {
	var terms [3]rdf.Term
	for i := range terms {
		terms[i], err = b.term(&r.terms[i], cells)
		if err != nil || terms[i].IsZero() {
			return err
		}
	}
	triple, placed := rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}, false
	for i := range r.graphs {
		graph, err := b.term(&r.graphs[i], cells)
		if err != nil {
			return err
		}
		if graph.IsZero() {
			continue
		}
		if name := graph.Value(); name == vocab.R2RML+"defaultGraph" || name == vocab.RML+"defaultGraph" {
			graph = rdf.Term{}
		}
		placed = true
		if err := emit(rdf.Quad{Triple: triple, Graph: graph}); err != nil {
			return err
		}
	}
	if placed {
		return nil
	}
	return emit(rdf.Quad{Triple: triple})
}

// Matcher returns a function that takes the quads of [View.Scans], and gives emit each solution of the request once.
// For that it keeps a digest of each.
func Matcher(request members.Request, emit func([]rdf.Term) error) func(rdf.Quad) error {
	pattern := request.Pattern.(*algebra.BGP).Patterns[0].Terms()
	placeOf := func(term rdf.Term) int { return slices.Index(pattern[:], term) }
	row, hasKey, seen := make([]rdf.Term, len(request.Vars)), keyTest(request), map[[16]byte]struct{}{}
	return func(quad rdf.Quad) error {
		terms := quad.Terms()
		for i, wanted := range pattern {
			if wanted.IsVariable() {
				wanted = terms[placeOf(wanted)]
			}
			if terms[i] != wanted {
				return nil
			}
		}
		for i, name := range request.Vars {
			if at := placeOf(rdf.Variable(name)); at >= 0 {
				row[i] = terms[at]
			}
		}
		if !hasKey(row) {
			return nil
		}
		digest, before := sha256.Sum256([]byte(keyOf(terms[:]))), len(seen)
		seen[[16]byte(digest[:16])] = struct{}{}
		if len(seen) == before {
			return nil
		}
		return emit(row)
	}
}
