package planner

import (
	"slices"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// planForm plans the pattern and what the query's form makes of its solutions.
func (p *planner) planForm(query *algebra.Query, pattern algebra.Op) (*Plan, error) {
	template, w := query.Template, want{set: true}
	switch query.Form {
	case algebra.Select:
		w = want{vars: algebra.Possible(pattern)}
	case algebra.Ask:
		pattern = &algebra.Slice{Input: pattern, Limit: 1}
	case algebra.Describe:
		pattern, template = p.describe(query.Described, pattern)
		p.survey(pattern, template)
	}
	for _, t := range template {
		w.vars = w.vars.With(algebra.TripleVars(t)...)
		// Each solution gets its own blank nodes, so each counts.
		algebra.MapTriple(t, func(term rdf.Term) rdf.Term { w.set = w.set && !term.IsBlank(); return term })
	}

	assignment := p.assignOutside(pattern)
	if p.err != nil {
		return nil, p.err
	}
	p.probe(assignment)
	root := project(p.build(assignment, keysOf(nil, 1), w), w.vars)
	if query.Form == algebra.Construct || query.Form == algebra.Describe {
		triples := &plan.Construct{Unary: over(root), Template: template}
		triples.Vars = algebra.Vars{"subject", "predicate", "object"}
		triples.Certain, triples.Rows = triples.Vars, triples.Rows*float64(len(template))
		root = &plan.Distinct{Unary: over(triples)}
	}
	if p.err != nil {
		return nil, p.err
	}
	assigned := func() *algebra.Query {
		form, pattern := query.Form, p.publicNames(assignment)
		if form == algebra.Describe {
			form = algebra.Construct
		} else if form == algebra.Select && !slices.Equal(algebra.Possible(pattern), w.vars) {
			pattern = &algebra.Project{Input: pattern, Vars: w.vars}
		}
		return &algebra.Query{Form: form, Pattern: pattern, Template: template, Prefixes: query.Prefixes}
	}
	return &Plan{Root: root, Assignment: assigned, Pruned: p.pruned}, p.ctx.Err()
}

// describe returns a CONSTRUCT for the triples whose subjects are the described resources. In local data it also
// follows blank nodes, which a member could not be asked about.
func (p *planner) describe(described []rdf.Term, pattern algebra.Op) (algebra.Op, []rdf.Triple) {
	resource := rdf.Variable(p.fresh())
	var branches []algebra.Op
	for _, term := range described {
		var rows algebra.Op = &algebra.BGP{}
		if term.IsVariable() {
			rows = algebra.FilterOf(pattern, algebra.Apply("BOUND", &algebra.Term{Term: term}))
		}
		branches = append(branches, &algebra.Extend{Input: rows, Var: resource.Value(), Expr: &algebra.Term{Term: term}})
	}
	parts := []algebra.Op{&algebra.Distinct{Input: &algebra.Project{Input: algebra.UnionOf(branches...), Vars: []string{resource.Value()}}}}
	t := rdf.Triple{Subject: resource, Predicate: rdf.Variable(p.fresh()), Object: rdf.Variable(p.fresh())}
	if p.Data != nil {
		t.Subject = rdf.Variable(p.fresh())
		parts = append(parts, &algebra.PathPattern{Subject: resource, Path: &algebra.Repeat{Path: toBlankNode, Zero: true, More: true}, Object: t.Subject})
	}
	return algebra.JoinOf(append(parts, bgpOf(t))...), []rdf.Triple{t}
}
