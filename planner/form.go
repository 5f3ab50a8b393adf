package planner

import (
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/sources"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// form is a query of any form as a pattern, and what is made of its solutions.
type form struct {
	query     *algebra.Query
	pattern   algebra.Op
	template  []rdf.Triple
	variables *logical.Variables
	// vars are the variables that are needed. set says that it does not matter how often a solution occurs.
	vars algebra.Vars
	set  bool
}

func formOf(query *algebra.Query, pattern algebra.Op, local bool) *form {
	f := &form{query: query, pattern: pattern, template: query.Template, variables: logical.VariablesOf(pattern, query.Template)}
	switch query.Form {
	case algebra.Select:
		f.vars = algebra.Possible(pattern)
		return f
	case algebra.Ask:
		f.pattern = &algebra.Slice{Input: pattern, Limit: 1}
	case algebra.Describe:
		f.describe(local)
		f.variables = logical.VariablesOf(f.pattern, f.template)
	}
	f.vars, f.set = algebra.TripleVars(f.template...), true
	for _, t := range f.template {
		// Each solution gets its own blank nodes, so each counts.
		algebra.MapTriple(t, func(term rdf.Term) rdf.Term {
			f.set = f.set && !term.IsBlank()
			return term
		})
	}
	return f
}

// describe makes a CONSTRUCT for the triples whose subjects are the described resources. In local data it also
// follows blank nodes, which a member could not be asked about.
func (f *form) describe(local bool) {
	fresh := func() rdf.Term { return rdf.Variable(f.variables.Fresh()) }
	resource := fresh()
	var branches []algebra.Op
	for _, term := range f.query.Described {
		var rows algebra.Op = &algebra.BGP{}
		if term.IsVariable() {
			rows = algebra.FilterOf(f.pattern, algebra.Apply("BOUND", &algebra.Term{Term: term}))
		}
		branches = append(branches, &algebra.Extend{Input: rows, Var: resource.Value(), Expr: &algebra.Term{Term: term}})
	}
	parts := []algebra.Op{&algebra.Distinct{Input: &algebra.Project{Input: algebra.UnionOf(branches...), Vars: []string{resource.Value()}}}}
	t := rdf.Triple{Subject: resource, Predicate: fresh(), Object: fresh()}
	if local {
		t.Subject = fresh()
		blanks := &algebra.Repeat{Path: sources.ToBlankNode, Zero: true, More: true}
		parts = append(parts, &algebra.PathPattern{Subject: resource, Path: blanks, Object: t.Subject})
	}
	f.template = []rdf.Triple{t}
	f.pattern = algebra.JoinOf(append(parts, &algebra.BGP{Patterns: f.template})...)
}

// finish returns the plan that makes the answer of the solutions.
func (f *form) finish(solutions plan.Node) plan.Node {
	if f.query.Form != algebra.Construct && f.query.Form != algebra.Describe {
		return solutions
	}
	vars := algebra.Vars{"subject", "predicate", "object"}
	output := plan.Output{Vars: vars, Certain: vars, Rows: solutions.Shape().Rows * float64(len(f.template))}
	triples := &plan.Construct{Unary: plan.Unary{Output: output, Input: solutions}, Template: f.template}
	return &plan.Distinct{Unary: plan.Unary{Output: output, Input: triples}}
}

// assignment returns the query with a logical plan as its pattern.
func (f *form) assignment(optimized logical.Node) *algebra.Query {
	query := &algebra.Query{Form: f.query.Form, Pattern: logical.Algebra(optimized), Template: f.template, Prefixes: f.query.Prefixes}
	if query.Form == algebra.Describe {
		query.Form = algebra.Construct
	} else if query.Form == algebra.Select && !slices.Equal(algebra.Possible(query.Pattern), f.vars) {
		query.Pattern = &algebra.Project{Input: query.Pattern, Vars: f.vars}
	}
	return query
}
