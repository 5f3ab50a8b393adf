package algebra

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// Vars is a set of variable names in order of first appearance. Its methods never change their receiver.
type Vars []string

// Has reports whether name is in the set.
func (v Vars) Has(name string) bool { return slices.Contains(v, name) }

// hashFrom is the number of comparisons from which a hash table pays.
const hashFrom = 512

// lookup returns Has, in a form that is quick enough for the given number of calls.
func (v Vars) lookup(calls int) func(string) bool {
	if len(v)*calls < hashFrom || calls < 8 {
		return v.Has
	}
	set := make(map[string]bool, len(v))
	for _, name := range v {
		set[name] = true
	}
	return func(name string) bool { return set[name] }
}

// With returns the union of v and names.
func (v Vars) With(names ...string) Vars {
	all := collector{vars: slices.Clip(v)}
	all.add(names...)
	return all.vars
}

// Only returns the intersection of v and other.
func (v Vars) Only(other Vars) Vars { return v.where(other, true) }

// Without returns the names of v that are not in other.
func (v Vars) Without(other Vars) Vars { return v.where(other, false) }

func (v Vars) where(other Vars, inOther bool) (kept Vars) {
	has := other.lookup(len(v))
	for _, name := range v {
		if has(name) == inOther {
			kept = append(kept, name)
		}
	}
	return kept
}

// Covers reports whether every name of other is in v.
func (v Vars) Covers(other Vars) bool { return len(other.Without(v)) == 0 }

// Meets reports whether v and other share a name.
func (v Vars) Meets(other Vars) bool { return slices.ContainsFunc(other, v.lookup(len(other))) }

// collector builds a set in linear time, which keeps planning quick for generated queries with thousands of variables.
type collector struct {
	vars Vars
	// compared counts the steps of linear search. seen takes over once there have been many.
	compared int
	seen     map[string]bool
}

func (c *collector) add(names ...string) {
	for _, name := range names {
		if c.compared += len(c.vars); c.seen == nil && c.compared > hashFrom+8*len(c.vars) {
			c.seen = make(map[string]bool, 2*len(c.vars))
			for _, old := range c.vars {
				c.seen[old] = true
			}
		}
		if name == "" || c.seen[name] || c.seen == nil && c.vars.Has(name) {
			continue
		}
		if c.vars = append(c.vars, name); c.seen != nil {
			c.seen[name] = true
		}
	}
}

func (c *collector) terms(terms ...rdf.Term) {
	for _, t := range terms {
		if t.IsVariable() {
			c.add(t.Value())
		} else if t.IsTriple() {
			c.triples(t.Triple())
		}
	}
}

func (c *collector) triples(patterns ...rdf.Triple) {
	for _, t := range patterns {
		c.terms(t.Subject, t.Predicate, t.Object)
	}
}

func (c *collector) expr(e Expr) {
	for part := range Parts(e) {
		switch part := part.(type) {
		case *Term:
			c.terms(part.Term)
		case *Exists:
			c.mentioned(part.Pattern)
		}
	}
}

// TermVars returns the variables among terms, those inside triple terms included.
func TermVars(terms ...rdf.Term) Vars {
	var c collector
	c.terms(terms...)
	return c.vars
}

// TripleVars returns the variables of triple patterns.
func TripleVars(patterns ...rdf.Triple) Vars {
	var c collector
	c.triples(patterns...)
	return c.vars
}

// ExprVars returns the variables that an expression reads, those mentioned inside EXISTS included.
func ExprVars(e Expr) Vars {
	var c collector
	c.expr(e)
	return c.vars
}

// Possible returns the variables in scope after op: those that some solution may bind.
func Possible(op Op) Vars {
	var c collector
	c.possible(op)
	return c.vars
}

func (c *collector) possible(op Op) {
	switch op := op.(type) {
	case *Minus:
		c.possible(op.Left)
	case *Project, *Group:
		c.own(op)
	case *Graph:
		c.own(op)
		c.possible(op.Input)
	case *Service:
		c.possible(op.Input)
	default:
		for _, input := range Inputs(op) {
			c.possible(input)
		}
		c.own(op)
	}
}

// Certain returns the variables that every solution of op binds.
func Certain(op Op) Vars {
	switch op := op.(type) {
	case *BGP, *PathPattern:
		return Possible(op)
	case *Union:
		vars := Certain(op.Inputs[0])
		for _, input := range op.Inputs[1:] {
			vars = vars.Only(Certain(input))
		}
		return vars
	case *LeftJoin:
		return Certain(op.Left)
	case *Minus:
		return Certain(op.Left)
	case *Graph:
		return Certain(op.Input).With(TermVars(op.Name)...)
	case *Values:
		return filledColumns(op)
	case *Extend:
		vars := Certain(op.Input)
		if term, ok := op.Expr.(*Term); ok && vars.Covers(TermVars(term.Term)) {
			return vars.With(op.Var)
		}
		return vars
	case *Group:
		return Certain(op.Input).Only(op.Keys)
	case *Project:
		return Certain(op.Input).Only(op.Vars)
	case *Service:
		if op.Silent {
			return nil
		}
	}
	var all collector
	for _, input := range Inputs(op) {
		all.add(Certain(input)...)
	}
	return all.vars
}

// Mentioned returns every variable that appears anywhere in op, whatever its scope.
func Mentioned(op Op) Vars {
	var c collector
	c.mentioned(op)
	return c.vars
}

func (c *collector) mentioned(op Op) {
	c.own(op)
	for _, input := range Inputs(op) {
		c.mentioned(input)
	}
	for _, e := range Exprs(op) {
		c.expr(e)
	}
}

// own adds the variables that op names itself, outside its inputs and expressions.
func (c *collector) own(op Op) {
	switch op := op.(type) {
	case *BGP:
		c.triples(op.Patterns...)
	case *PathPattern:
		c.terms(op.Subject, op.Object)
	case *Extend:
		c.add(op.Var)
	case *Unfold:
		c.add(op.First, op.Second)
	case *Graph:
		c.terms(op.Name)
	case *Values:
		c.add(op.Vars...)
	case *Project:
		c.add(op.Vars...)
	case *Service:
		c.terms(op.Name)
		for _, param := range op.Params {
			c.terms(param.Value)
		}
	case *Group:
		c.add(op.Keys...)
		for _, aggregate := range op.Aggregates {
			c.add(aggregate.Var)
		}
	}
}

func filledColumns(table *Values) (vars Vars) {
	for column, name := range table.Vars {
		if !slices.ContainsFunc(table.Rows, func(row []rdf.Term) bool { return row[column].IsZero() }) {
			vars = append(vars, name)
		}
	}
	return vars
}
