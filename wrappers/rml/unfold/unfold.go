package unfold

import (
	"errors"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// ErrUnsupported says that a pattern has no exact plan. A back end uses it too, for a plan that it cannot run.
var ErrUnsupported = errors.New("the pattern cannot be evaluated over the tables")

// Plan answers a request.
type Plan struct {
	// Query is nil if there can be no solution.
	Query *Query
	// Inexact is set for a Group whose groups may come in several parts, as members.Inexact describes.
	Inexact bool

	request members.Request
	// vars binds the variables to the columns of Query.
	vars scope
}

// Unfold returns the plan for a request. With KeyVars but no Keys, the plan shows where the keys would go.
func (v *View) Unfold(request members.Request) (*Plan, error) {
	plan, err := v.plan(request, keysOf(request))
	if err != nil && len(request.KeyVars) > 0 {
		return v.plan(request, nil) // The reader tests the keys in any case.
	}
	return plan, err
}

// unfolder is the state of one translation.
type unfolder struct {
	*View
	// declined says that some operator or value could not be translated, so that the result means nothing.
	declined bool
}

func (u *unfolder) unsupported() []block {
	u.declined = true
	return nil
}

func (v *View) plan(request members.Request, wanted keys) (*Plan, error) {
	plan, u := &Plan{request: request}, &unfolder{View: v}
	var blocks []block
	if group, ok := request.Pattern.(*algebra.Group); ok {
		blocks, plan.Inexact = u.group(group, wanted)
	} else {
		blocks = u.blocks(request.Pattern, wanted)
	}
	if u.declined {
		return nil, ErrUnsupported
	}
	if len(blocks) == 0 {
		return plan, nil
	}
	p := pack(blocks, request.Vars, false)
	p.query.Selects[0].OrderBy = blocks[0].order
	plan.Query, plan.vars = p.query, p.vars
	plan.unwrap()
	if !plan.Query.isExpressible() {
		return nil, ErrUnsupported
	}
	return plan, nil
}

func keysOf(request members.Request) keys {
	wanted := keys{}
	for i, name := range request.KeyVars {
		wanted[name] = nil
		seen := map[rdf.Term]bool{}
		for _, key := range request.Keys {
			if !seen[key[i]] {
				wanted[name], seen[key[i]] = append(wanted[name], key[i]), true
			}
		}
	}
	return wanted
}

// unwrap drops the outermost select if it only passes on the rows of a subquery.
func (p *Plan) unwrap() {
	outer := p.Query.Selects[0]
	if len(p.Query.Selects) > 1 || len(outer.Sources) != 1 || len(outer.Optional)+len(outer.Where) > 0 {
		return
	}
	source := outer.Sources[0]
	if source.Query == nil || !all(outer.exprs(), func(e *Expr) bool { return e.Op == ColumnValue }) {
		return
	}
	inner := source.Query.Selects[0]
	sameOrder := slices.EqualFunc(outer.OrderBy, inner.OrderBy, func(a, b SortKey) bool {
		return a.Descending == b.Descending && same(inner.Columns[a.Value.Index], b.Value)
	})
	if len(outer.OrderBy) > 0 && !sameOrder || len(outer.Columns) < len(inner.Columns) && inner.Limit < 0 {
		return
	}
	for name, b := range p.vars {
		p.vars[name] = b.mapColumns(func(column *Expr) *Expr { return outer.Columns[column.Index] })
	}
	p.Query = source.Query
}

// blocks translates a pattern. Keys go down only to where leaving out a solution cannot add another.
func (u *unfolder) blocks(op algebra.Op, wanted keys) []block {
	switch op := op.(type) {
	case *algebra.BGP:
		return u.bgp(op.Patterns, wanted)
	case *algebra.PathPattern:
		return u.path(op, wanted)
	case *algebra.Join:
		return u.joinAll(op.Inputs, wanted)
	case *algebra.Union:
		blocks := slices.Concat(mapped(op.Inputs, func(input algebra.Op) []block { return u.blocks(input, wanted) })...)
		if len(blocks) > maxBlocks {
			return u.unsupported()
		}
		return mapped(blocks, func(b block) block { b.order = nil; return b })
	case *algebra.LeftJoin:
		right := u.blocks(op.Right, wanted.only(algebra.Certain(op.Left)))
		return mapped(u.blocks(op.Left, wanted), func(left block) block {
			return u.leftJoin(left, right, op.Condition)
		})
	case *algebra.Minus:
		right := u.blocks(op.Right, nil)
		return filter(u.blocks(op.Left, wanted), func(left block) *Expr { return notSubtracted(left, right) })
	case *algebra.Filter:
		return filter(u.blocks(op.Input, wanted), func(b block) *Expr { return u.holds(op.Condition, b) })
	case *algebra.Extend:
		return mapped(u.blocks(op.Input, wanted), func(b block) block {
			b.vars = merged(scope{op.Var: u.value(op.Expr, b)}, b.vars)
			return b
		})
	case *algebra.Project:
		return mapped(u.blocks(op.Input, wanted.only(op.Vars)), func(b block) block {
			b.vars = maps.Clone(b.vars)
			maps.DeleteFunc(b.vars, func(name string, _ binding) bool { return !slices.Contains(op.Vars, name) })
			return b
		})
	case *algebra.Group:
		blocks, inexact := u.group(op, wanted)
		if inexact {
			return u.unsupported()
		}
		return blocks
	case *algebra.OrderBy:
		return u.orderBy(u.blocks(op.Input, wanted), op.Keys)
	case *algebra.Distinct:
		return u.distinctInOrder(u.blocks(op.Input, wanted))
	case *algebra.Slice:
		return slice(u.blocks(op.Input, nil), op.Offset, op.Limit)
	}
	return u.unsupported()
}

func (u *unfolder) distinctInOrder(blocks []block) []block {
	if len(blocks) == 0 {
		return nil
	}
	names := varsOf(blocks)
	if len(blocks[0].order) > 0 && !algebra.Vars(names).Covers(blocks[0].orderVars) {
		return u.unsupported() // The first of equal solutions decides their place, and SQL has no such DISTINCT.
	}
	return []block{distinct(blocks, names)}
}

func slice(blocks []block, offset, limit int64) []block {
	if len(blocks) == 0 {
		return nil
	}
	b := single(blocks)
	p := pack([]block{b}, b.vars.names(), false)
	s := p.query.Selects[0]
	s.OrderBy, s.Offset, s.Limit = b.order, offset, limit
	return []block{p.ordered()}
}
