package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Describe returns a node's name and its particulars, for people.
func Describe(node Node, prefixes map[string]string) (operator, detail string) {
	d := describer{prefixes}
	last := func() string { return listVars(node.Shape().Vars[len(node.Inputs()[0].Shape().Vars):]) }
	switch node := node.(type) {
	case *Keys:
		return "keys", listVars(node.Vars)
	case *Table:
		return "values", listVars(node.Vars)
	case *Request:
		return "request", d.request(node)
	case *Load:
		return "call", d.call(node)
	case *Match:
		return "match", sparql.PrintPattern(&algebra.BGP{Patterns: []rdf.Triple{node.Pattern}}, prefixes)
	case *InGraph:
		return "graph", d.term(node.Name)
	case *Silent:
		return "silent", d.term(rdf.IRI(node.Service))
	case *Deferred:
		return "plan for each", listVars(node.By) + ": " + sparql.PrintPattern(node.Pattern, prefixes)
	case *Closure:
		return "path", d.term(node.Path.Subject) + " to " + d.term(node.Path.Object)
	case *Join:
		return d.join(node)
	case *Widen:
		return "widen", fmt.Sprintf("from the first %d rows, until %d have joined", node.Size, node.Limit)
	case *Counted:
		return "replan", "the steps above, for this many rows"
	case *Union:
		return "union", ""
	case *Filter:
		return "filter", d.expr(node.Condition)
	case *Extend:
		return "bind", d.expr(node.Expr) + " as " + last()
	case *Unfold:
		return "unfold", d.expr(node.Expr) + " as " + last()
	case *Group:
		return "group", d.group(node)
	case *Sort:
		return "sort", d.sort(node)
	case *Project:
		return "project", listVars(node.Vars)
	case *Distinct:
		return "distinct", ""
	case *Slice:
		return "slice", strings.TrimPrefix(strings.TrimSuffix(fmt.Sprintf("offset %d limit %d", node.Offset, node.Limit), " limit -1"), "offset 0 ")
	case *Construct:
		return "construct", fmt.Sprintf("%d triple patterns", len(node.Template))
	}
	return fmt.Sprintf("%T", node), ""
}

type describer struct{ prefixes map[string]string }

func listVars(vars algebra.Vars) string {
	if len(vars) == 0 {
		return ""
	}
	return "?" + strings.Join(vars, " ?")
}

func (d describer) expr(e algebra.Expr) string { return sparql.PrintExpr(e, d.prefixes) }

func (d describer) term(t rdf.Term) string { return d.expr(&algebra.Term{Term: t}) }

func (d describer) member(m *Member) string {
	if len(m.Each) > 0 {
		const shown = 4
		names := make([]string, min(len(m.Each), shown))
		for i := range names {
			names[i] = d.term(rdf.IRI(m.Each[i].Name))
		}
		if len(m.Each) > shown {
			names = append(names, "…")
		}
		return fmt.Sprintf("to each of %s (%s): %s", m.Name, m.Traits.Kind, strings.Join(names, " "))
	}
	return fmt.Sprintf("%s (%s)", d.term(rdf.IRI(m.Name)), m.Traits.Kind)
}

func (d describer) request(node *Request) string {
	text := d.member(node.Member)
	if node.ForBatch != nil {
		text += ", for the first rows of each batch"
	}
	if _, shown := members.As[members.Explainer](node.Member.Source); shown {
		return text
	}
	return text + " " + sparql.PrintPattern(node.Pattern, d.prefixes)
}

func (d describer) call(node *Load) string {
	text := d.member(node.Member)
	for _, param := range node.Params {
		text += fmt.Sprintf(" %s=%s", param.Name, d.term(param.Value))
	}
	if node.Silent {
		text += " silent"
	}
	return text
}

func (d describer) join(node *Join) (operator, detail string) {
	kind := [...]string{Inner: "", Optional: "optional ", Minus: "minus ", Exists: "exists "}[node.Kind]
	operator, detail = kind+"bind join", fmt.Sprintf("on %s, batches of up to %d", listVars(node.KeyVars), node.MaxKeys)
	if node.MaxKeys == 1 {
		detail = fmt.Sprintf("on %s, one key at a time", listVars(node.KeyVars))
	}
	if shared := node.Left.Shape().Vars.Only(node.Right.Shape().Vars); node.Fetch || len(node.KeyVars) == 0 {
		operator, detail = kind+"hash join", "of all pairs"
		if len(shared) > 0 {
			detail = "on " + listVars(shared)
		} else if slices.ContainsFunc(algebra.Conjuncts(node.Condition), isEquality) {
			detail = "by value"
		}
	}
	if node.KeysFrom != nil {
		detail += ", sent ahead"
	}
	if node.Kind == Exists {
		detail += ", as " + listVars(node.Vars[len(node.Vars)-1:])
	}
	for _, condition := range []algebra.Expr{node.Precondition, node.Condition} {
		if condition != nil {
			detail += ", if " + d.expr(condition)
		}
	}
	return operator, detail
}

func isEquality(e algebra.Expr) bool {
	call, ok := e.(*algebra.Call)
	return ok && (call.Name == "=" || call.Name == "SAMETERM")
}

func (d describer) group(node *Group) string {
	var parts []string
	if len(node.Keys) > 0 {
		parts = append(parts, "by "+listVars(node.Keys))
	}
	for _, aggregate := range node.Aggregates {
		parts = append(parts, aggregate.Name+" as ?"+aggregate.Var)
	}
	return strings.Join(parts, ", ")
}

func (d describer) sort(node *Sort) string {
	parts := make([]string, len(node.Keys))
	for i, key := range node.Keys {
		if parts[i] = d.expr(key.Expr); key.Descending {
			parts[i] += " descending"
		}
	}
	if node.Limit > 0 {
		parts = append(parts, fmt.Sprintf("first %d", node.Limit))
	}
	return strings.Join(parts, ", ")
}
