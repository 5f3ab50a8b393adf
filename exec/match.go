package exec

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// termPattern is one position of a triple pattern, compiled against a row's columns.
type termPattern struct {
	constant rdf.Term
	column   int
	// parts is set for a triple term with variables in it.
	parts *triplePattern
}

type triplePattern [3]termPattern

func compileTriple(t rdf.Triple, vars algebra.Vars) (compiled triplePattern) {
	for i, term := range t.Terms() {
		compiled[i] = termPattern{column: noColumn}
		switch {
		case term.IsVariable():
			compiled[i].column = columnOf(vars, term.Value())
		case term.IsTriple() && len(algebra.TermVars(term)) > 0:
			parts := compileTriple(term.Triple(), vars)
			compiled[i].parts = &parts
		default:
			compiled[i].constant = term
		}
	}
	return compiled
}

// known returns the term that the row fixes for the position, or the zero Term.
func (p *termPattern) known(row Row) rdf.Term {
	if p.parts != nil {
		t := p.parts.known(row)
		if t.Subject.IsZero() || t.Predicate.IsZero() || t.Object.IsZero() {
			return rdf.Term{}
		}
		return rdf.TripleTerm(t)
	}
	if p.column != noColumn {
		return row[p.column]
	}
	return p.constant
}

func (p *triplePattern) known(row Row) rdf.Triple {
	return rdf.Triple{Subject: p[0].known(row), Predicate: p[1].known(row), Object: p[2].known(row)}
}

// bind extends row so that the pattern equals t, if it can.
func (p *triplePattern) bind(t rdf.Triple, row Row) bool {
	for i, term := range t.Terms() {
		switch position := &p[i]; {
		case position.parts != nil:
			if !term.IsTriple() || !position.parts.bind(term.Triple(), row) {
				return false
			}
		case position.column != noColumn && row[position.column].IsZero():
			row[position.column] = term
		case position.known(row) != term:
			return false
		}
	}
	return true
}

// match expects the node's columns to be those of its input, followed by the pattern's new variables.
func (c compiler) match(node *plan.Match) operator {
	pattern, constant := compileTriple(node.Pattern, node.Vars), c.watchConstant(node.Pattern)
	return perRow(c.compile(node.Input), func(in scope, row Row, out *batcher) error {
		var space [16]rdf.Term
		wide := slices.Grow(space[:0], len(node.Vars))[:len(node.Vars)]
		copy(wide, row)
		wanted := pattern.known(wide)
		constant.see(in.graph, wanted)
		for t := range in.graph.Match(wanted) {
			if pattern.bind(t, wide) {
				if err := out.push(out.clone(wide)); err != nil {
					return err
				}
			}
			clear(wide[copy(wide, row):])
		}
		return nil
	})
}

func (c compiler) inGraph(node *plan.InGraph) operator {
	input := c.repeating().compileAs(node.Input, node.Vars)
	keyColumn, column := noColumn, noColumn
	if node.Name.IsVariable() {
		keyColumn, column = columnOf(node.KeyVars, node.Name.Value()), columnOf(node.Vars, node.Name.Value())
	}
	runIn := func(ctx context.Context, in scope, name rdf.Term, emit emitFunc) error {
		in.graph = in.dataset.Named[name]
		if err := ctx.Err(); err != nil || in.graph == nil {
			return err
		}
		return perRow(input, func(_ scope, row Row, out *batcher) error {
			if column != noColumn && row[column].IsZero() {
				row = out.clone(row)
				row[column] = name
			}
			if column != noColumn && row[column] != name {
				return nil
			}
			return out.push(row)
		})(ctx, in, emit)
	}
	return func(ctx context.Context, in scope, emit emitFunc) error {
		values, groups := groupKeys(in.keys, []int{keyColumn})
		for i, keys := range groups {
			names := values[i]
			if column == noColumn {
				names = Row{node.Name}
			} else if names[0].IsZero() {
				names = slices.SortedFunc(maps.Keys(in.dataset.Named), func(a, b rdf.Term) int {
					return strings.Compare(a.Value(), b.Value())
				})
			}
			for _, name := range names {
				if err := runIn(ctx, in.withKeys(keys), name, emit); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func (c compiler) construct(node *plan.Construct) operator {
	vars := node.Input.Shape().Vars
	template := make([]triplePattern, len(node.Template))
	// The template's blank nodes become variables in extra columns, which get new nodes for each row.
	var labels algebra.Vars
	for i, t := range node.Template {
		t = algebra.MapTriple(t, func(term rdf.Term) rdf.Term {
			if !term.IsBlank() {
				return term
			}
			labels, vars = labels.With(term.Value()), vars.With(term.String())
			return rdf.Variable(term.String())
		})
		template[i] = compileTriple(t, vars)
	}
	return perRow(c.compile(node.Input), func(_ scope, row Row, out *batcher) error {
		if len(labels) > 0 {
			prefix := c.newScope("t")
			row = slices.Grow(slices.Clip(row), len(labels))
			for _, label := range labels {
				row = append(row, rdf.Blank(prefix+label))
			}
		}
		for i := range template {
			if t := template[i].known(row); isLegal(t) {
				terms := t.Terms()
				if err := out.push(out.clone(terms[:])); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func isLegal(t rdf.Triple) bool {
	datatype := t.Object.Datatype()
	if (datatype == rdf.RDFLangString || datatype == rdf.RDFDirLangString) && t.Object.Language() == "" {
		return false
	}
	return (t.Subject.IsIRI() || t.Subject.IsBlank()) && t.Predicate.IsIRI() && !t.Object.IsZero() &&
		(!t.Object.IsTriple() || isLegal(t.Object.Triple()))
}
