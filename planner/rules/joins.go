package rules

import (
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
)

// optionalLast turns (A OPTIONAL B) JOIN C into (A JOIN C) OPTIONAL B, and likewise for MINUS, so that A and C can be
// ordered freely. What B shares with C must be certain in A: if B and C both bind ?x, C may contradict a match of B.
func optionalLast(o *Optimizer, join *logical.Join) logical.Node {
	if o.KeepOrder || !logical.Has(join, logical.HasNegation) {
		return nil
	}
	operands, conditions := logical.Flatten(join)
	mentions := map[string]int{}
	for _, operand := range operands {
		for _, name := range operand.Props().Mentioned {
			mentions[name]++
		}
	}
	for i, operand := range operands {
		if !isOptionalOrMinus(operand) || logical.Has(operand, logical.HasVolatile) || len(operands) == 1 {
			continue
		}
		if !slices.ContainsFunc(logical.Blocked(operand), func(name string) bool { return mentions[name] > 1 }) {
			operands[i] = logical.Inputs(operand)[0]
			return logical.FilterOf(logical.WithInput(operand, 0, logical.JoinOf(operands...)), conditions...)
		}
	}
	return nil
}

func isOptionalOrMinus(n logical.Node) bool {
	switch n.(type) {
	case *logical.LeftJoin, *logical.Minus:
		return true
	}
	return false
}

// maxPartners bounds the earlier requests that each one is offered together with.
const maxPartners = 16

// mergeJoins joins at the member the requests that share a variable. Others stay apart, since their cross product is
// cheaper to form here than to transfer.
func mergeJoins(o *Optimizer, join *logical.Join) logical.Node {
	if !logical.Has(join, logical.HasRemote) {
		return nil
	}
	operands, conditions := logical.Flatten(join)
	// A merged request takes the place of its first part, which is also what its set goes by.
	sets, users := logical.NewSets(len(operands)), map[string][]int{}
	for i, operand := range operands {
		if _, ok := operand.(*logical.Request); !ok {
			continue
		}
		var partners []int
		for _, name := range operand.Props().Possible {
			for _, user := range users[name][max(0, len(users[name])-maxPartners):] {
				partners = append(partners, sets.Find(user))
			}
			users[name] = append(users[name], i)
		}
		slices.Sort(partners)
		for _, partner := range slices.Backward(slices.Compact(partners)) {
			first, second := min(partner, sets.Find(i)), max(partner, sets.Find(i))
			if o.KeepOrder && sets.Find(second-1) != first {
				break
			}
			if both := o.absorb(logical.JoinOf(operands[first], operands[second])); both != nil {
				operands[first], operands[second] = both, nil
				sets.Unite(first, second)
			}
		}
	}
	if !slices.Contains(operands, nil) {
		return nil
	}
	return logical.FilterOf(logical.JoinOf(slices.DeleteFunc(operands, func(n logical.Node) bool { return n == nil })...), conditions...)
}

// mergeUnions sends the branches of a union that are for one member as one request.
func mergeUnions(o *Optimizer, union *logical.Union) logical.Node {
	type group struct {
		target   logical.Target
		branches []logical.Node
	}
	var groups []*group
	byFirstMember := map[int][]*group{}
	for _, branch := range union.Inputs {
		request, ok := branch.(*logical.Request)
		if !ok {
			groups = append(groups, &group{branches: []logical.Node{branch}})
			continue
		}
		id := request.Target.Members[0].ID
		i := slices.IndexFunc(byFirstMember[id], func(g *group) bool { return g.target.Equal(request.Target) })
		if i < 0 {
			added := &group{target: request.Target}
			i, groups, byFirstMember[id] = len(byFirstMember[id]), append(groups, added), append(byFirstMember[id], added)
		}
		byFirstMember[id][i].branches = append(byFirstMember[id][i].branches, branch)
	}
	var branches []logical.Node
	for _, g := range groups {
		if len(g.branches) > 1 {
			if merged := o.absorb(logical.UnionOf(g.branches...)); merged != nil {
				g.branches = []logical.Node{merged}
			}
		}
		branches = append(branches, g.branches...)
	}
	if len(branches) == len(union.Inputs) {
		return nil
	}
	return logical.UnionOf(branches...)
}

// optionalIntoRequest evaluates an OPTIONAL or MINUS at its member, as part of a request on its left side. That request
// must certainly bind all that the two sides share. It saves a round trip, and keeps joins on blank nodes possible.
func optionalIntoRequest(o *Optimizer, n logical.Node) logical.Node {
	if !isOptionalOrMinus(n) {
		return nil
	}
	left, right := logical.Inputs(n)[0], logical.Inputs(n)[1]
	if _, ok := right.(*logical.Request); !ok {
		return nil
	}
	shared := logical.OwnVars(n).Only(left.Props().Mentioned)
	if len(shared) == 0 {
		return nil
	}
	if _, direct := left.(*logical.Request); direct {
		return o.absorb(n)
	}
	if o.KeepOrder || logical.Has(n, logical.HasVolatile) {
		return nil
	}
	return logical.ReplaceRequest(left, func(request *logical.Request) logical.Node {
		if !request.Props().Certain.Covers(shared) {
			return nil
		}
		return o.absorb(logical.WithInput(n, 0, request))
	})
}
