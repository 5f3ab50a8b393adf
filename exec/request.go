package exec

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func (c compiler) request(node *plan.Request) operator {
	return func(ctx context.Context, in scope, emit emitFunc) error {
		if node.Member.Each == nil {
			return c.ask(ctx, node, node, in.keys, emit)
		}
		if node.Ranking != nil && node.Vars.Has(node.Ranking.Var) {
			return c.askRanked(ctx, node, emit)
		}
		var dealt [][]Row
		if node.Route != nil {
			dealt = node.Route(in.keys)
		}
		var asked []*plan.Member
		var keys [][]Row
		for i, member := range node.Member.Each {
			if dealt == nil {
				asked, keys = append(asked, member), append(keys, in.keys)
			} else if len(dealt[i]) > 0 {
				asked, keys = append(asked, member), append(keys, dealt[i])
			}
		}
		return sideBySide(ctx, len(asked), emit, func(ctx context.Context, i int, emit emitFunc) error {
			one := *node
			one.Member = asked[i]
			return c.ask(ctx, node, &one, keys[i], emit)
		})
	}
}

// askRanked asks the most promising members of a fan-out, and then those whose rows may still be among the first.
func (c compiler) askRanked(ctx context.Context, node *plan.Request, emit emitFunc) error {
	round := func(positions []int, emit emitFunc) error {
		return sideBySide(ctx, len(positions), emit, func(ctx context.Context, i int, emit emitFunc) error {
			one := *node
			one.Member = node.Member.Each[positions[i]]
			return c.ask(ctx, node, &one, nil, emit)
		})
	}
	var values []rdf.Term
	column := slices.Index(node.Vars, node.Ranking.Var)
	err := round(node.Ranking.First, func(rows []Row) error {
		for _, row := range rows {
			values = append(values, row[column])
		}
		return emit(rows)
	})
	if err != nil {
		return err
	}
	return round(node.Ranking.Rest(values), emit)
}

// ask sends node, which is the step itself or its copy for one of its members.
func (c compiler) ask(ctx context.Context, step, node *plan.Request, keys []Row, emit emitFunc) error {
	request := members.Request{Pattern: node.Pattern, Vars: node.Vars, Dataset: node.Dataset, Wanted: c.wanted}
	if err := c.addKeys(&request, node, keys); err != nil || len(request.KeyVars) > 0 && len(request.Keys) == 0 {
		return err
	}
	observe := node.Observe
	if node.ForBatch != nil && len(request.Keys) > 0 {
		if pattern := node.ForBatch(request.KeyVars, request.Keys); pattern != nil {
			request.Pattern, observe = pattern, nil
		}
	}
	requestCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	requestCtx = journal.ForStep(requestCtx, step, func() journal.Cargo {
		return cargoOfKeys(request.KeyVars, request.Keys)
	})
	received := counter(c.Execution, c.received, node.Member.Name)
	out := &sink{x: c.Execution, node: node, cancel: cancel, blanks: c.nextScope(node.Member)}
	out.expectKeys(request)
	count := 0
	// A member may call the sink on a goroutine of its own, and so may the sink's timer.
	out.batch.emit = func(rows []Row) (err error) {
		defer panics.Catch(&err)
		received.Add(int64(len(rows)))
		count += len(rows)
		return emit(rows)
	}
	err := panics.Call(func() error {
		if node.Started != nil {
			if adopted, err := node.Started(requestCtx, out); adopted {
				return err
			}
		}
		return node.Member.Source.(members.Evaluator).Evaluate(requestCtx, request, out)
	})
	if emitErr := out.close(err == nil); emitErr != nil {
		return emitErr
	}
	err = blame(ctx, node.Member.Name, cmp.Or(out.breach, err))
	if err == nil && observe != nil {
		observe(request.KeyVars, len(request.Keys), count)
	}
	if c.skips(ctx, err) {
		return nil
	}
	return err
}

// addKeys gives the request the bound columns of those keys that can match at the member.
func (x *Execution) addKeys(request *members.Request, node *plan.Request, keys []Row) error {
	if len(node.KeyVars) == 0 {
		return nil
	}
	columns := boundColumns(keys[0])
	if len(columns) == 0 {
		return nil
	}
	for _, column := range columns {
		request.KeyVars = append(request.KeyVars, node.KeyVars[column])
	}
	var memory arena
	for _, key := range keys {
		sent, unknowable, foreign := pick(memory.row(len(columns)), key, columns), "", false
		for i, term := range sent {
			if !term.IsBlank() && !term.IsTriple() {
				continue
			}
			sent[i] = algebra.MapTerm(term, func(part rdf.Term) rdf.Term {
				if !part.IsBlank() {
					return part
				}
				if label, own := strings.CutPrefix(part.Value(), queryScope(node.Member)); own {
					return rdf.Blank(label)
				}
				if strings.HasPrefix(part.Value(), responseScopes(node.Member)) {
					unknowable = request.KeyVars[i]
				} else {
					foreign = true
				}
				return part
			})
		}
		switch {
		case foreign: // A blank node from another source equals nothing here.
		case unknowable != "":
			return x.blankIdentityError(strconv.Itoa(node.Member.ID), unknowable)
		default:
			request.Keys = append(request.Keys, sent)
		}
	}
	return nil
}
