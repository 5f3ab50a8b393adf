package sources

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// Over the set union of members, a BGP is the join of its triple patterns, each the duplicate-free union of its matches
// at all members. This file makes that cheap without changing it: members that cannot match are left out, patterns
// that can only join within one member go there together, and duplicates are removed only where there can be some.

// candidate is a triple pattern with the members that may match it, and what is known of its matches at each.
type candidate struct {
	triple  rdf.Triple
	members []*plan.Member
	matches []stats.Pattern
}

// overUnion returns nil if there are no solutions.
func (s *Selection) overUnion(patterns []rdf.Triple, conditions []algebra.Expr, scope logical.Scope) logical.Node {
	candidates := make([]candidate, len(patterns))
	for i, t := range patterns {
		c, shape := candidate{triple: t, matches: make([]stats.Pattern, 0, len(scope.Members))}, stats.ShapeOf(t, scope.Graph)
		for _, member := range scope.Members {
			if found := s.Patterns.Members[member].About(shape); !found.None {
				c.members, c.matches = append(c.members, member), append(c.matches, found)
			}
		}
		if len(c.members) == 0 && scope.Graph.IsZero() && scope.Dataset == nil {
			s.checkUnionHas(t.Predicate, scope.Members)
		}
		candidates[i] = c
	}
	if s.Patterns.Members != nil && !slices.ContainsFunc(candidates, candidate.isEmpty) {
		reduce(candidates, conditions)
	}
	for i := range candidates {
		s.notePruned(candidates[i], scope)
		s.withoutLookups(&candidates[i])
	}
	pruneByTemplates(candidates)
	return s.decompose(candidates, scope, 0)
}

func (c candidate) isEmpty() bool { return len(c.members) == 0 }

// notePruned lists the members with a summary that are not among a candidate's, which are in the scope's order.
func (s *Selection) notePruned(c candidate, scope logical.Scope) {
	pruned := make([]string, 0, len(scope.Members)-len(c.members))
	for _, member := range scope.Members {
		if len(c.members) > 0 && c.members[0] == member {
			c.members = c.members[1:]
		} else if s.Patterns.Members[member].Summary != nil && scope.Graph.IsZero() {
			pruned = append(pruned, member.Name)
		}
	}
	if len(pruned) > 0 {
		s.Pruned = append(s.Pruned, Pruning{c.triple, pruned})
	}
}

// maxBlankSplits bounds the cases that decompose tells apart, which double with each variable.
const maxBlankSplits = 6

// decompose returns nil if there are no solutions. A join through a blank node has to be made in one request, so it
// treats apart the solutions in which a join variable is blank and those in which it is not.
func (s *Selection) decompose(candidates []candidate, scope logical.Scope, splits int) logical.Node {
	if !s.Step(4*len(candidates)) || slices.ContainsFunc(candidates, candidate.isEmpty) {
		return nil
	}
	groups := colocatedGroups(candidates)
	if name := blankJoinVariable(groups); name != "" && splits < maxBlankSplits {
		var branches []logical.Node
		isBlank := algebra.Apply("ISBLANK", algebra.Var(name))
		for i, condition := range [...]algebra.Expr{algebra.Apply("!", isBlank), isBlank} {
			if branch := s.decompose(restricted(candidates, name, i == 1), scope, splits+1); branch != nil {
				branches = append(branches, logical.FilterOf(branch, logical.NewExpr(condition)))
			}
		}
		return unionOfAny(branches...)
	}
	if len(groups) > 1 {
		if isolated, linked := splitIsolated(candidates); isolated != nil {
			return unionOfAny(s.atEachMember(isolated, scope), s.decompose(linked, scope, splits))
		}
	}
	parts := make([]logical.Node, len(groups))
	for i, group := range groups {
		parts[i] = s.atEachMember(group, scope)
		if parts[i] == nil {
			return nil
		}
	}
	return logical.JoinOf(parts...)
}

// unionOfAny returns the union of the branches that are not nil, or nil.
func unionOfAny(branches ...logical.Node) logical.Node {
	if branches = slices.DeleteFunc(branches, func(n logical.Node) bool { return n == nil }); len(branches) == 0 {
		return nil
	}
	return logical.UnionOf(branches...)
}

// maxPartners bounds the earlier uses of a variable that each use is compared with.
const maxPartners = 32

// colocatedGroups groups the patterns whose joint matches always lie within one member.
func colocatedGroups(candidates []candidate) (groups [][]candidate) {
	type use struct{ candidate, position int }
	uses, sets := map[rdf.Term][]use{}, logical.NewSets(len(candidates))
	for i, c := range candidates {
		for position, term := range c.triple.Terms() {
			if !term.IsVariable() && (position != 0 || !c.isSingleFact()) {
				continue
			}
			earlier := uses[term]
			for _, u := range earlier[max(0, len(earlier)-maxPartners):] {
				other := candidates[u.candidate]
				if sets.Find(u.candidate) != sets.Find(i) && isColocated(c.members, c.terms(position), other.members, other.terms(u.position)) &&
					(term.IsVariable() || c.members[0] == other.members[0]) {
					sets.Unite(u.candidate, i)
				}
			}
			uses[term] = append(earlier, use{i, position})
		}
	}
	positions := make([]int, len(candidates))
	for i, c := range candidates {
		first := sets.Find(i)
		if first == i {
			positions[i], groups = len(groups), append(groups, nil)
		}
		groups[positions[first]] = append(groups[positions[first]], c)
	}
	return groups
}

// isSingleFact reports whether one member alone matches the pattern, about once. Such patterns with one subject go
// together though they share no variable, since their product is no larger than they are.
func (c candidate) isSingleFact() bool {
	return len(c.members) == 1 && c.matches[0].Counted && !c.matches[0].Capped && c.matches[0].Rows < 1.5
}

// isDisjoint reports whether no two members can have the same match.
func (c candidate) isDisjoint() bool {
	for position, term := range c.triple.Terms() {
		if term.IsVariable() && isColocated(c.members, c.terms(position), c.members, c.terms(position)) {
			return true
		}
	}
	return false
}

func (c candidate) terms(position int) []*summary.Terms {
	terms := make([]*summary.Terms, len(c.matches))
	for i, found := range c.matches {
		terms[i] = found.Terms[position]
	}
	return terms
}

// blankJoinVariable returns a variable that joins two groups, and may be a blank node that a later request could not
// refer to.
func blankJoinVariable(groups [][]candidate) string {
	firstGroup, joins := map[rdf.Term]int{}, map[rdf.Term]bool{}
	for g, group := range groups {
		for _, c := range group {
			for _, term := range c.triple.Terms() {
				if first, seen := firstGroup[term]; !seen {
					firstGroup[term] = g
				} else if first != g && term.IsVariable() {
					joins[term] = true
				}
			}
		}
	}
	for _, c := range slices.Concat(groups...) {
		for position, term := range c.triple.Terms() {
			if joins[term] && c.hasResponseScopedBlanks(position) {
				return term.Value()
			}
		}
	}
	return ""
}

// hasResponseScopedBlanks holds where such blank nodes have been seen, and where nothing has been seen of a member
// that could make the join itself.
func (c candidate) hasResponseScopedBlanks(position int) bool {
	for i, member := range c.members {
		evaluator, ok := member.Source.(members.Evaluator)
		if !ok || member.Traits.Blanks != members.BlanksPerResponse || position == 1 {
			continue
		}
		found := c.matches[i]
		if found.Blanks[position] == stats.Present ||
			found.Blanks[position] == stats.Unseen && !found.Sampled && evaluator.Accepts(bgpOf(c.triple, c.triple)) {
			return true
		}
	}
	return false
}

// restricted returns the candidates for the case that a variable is, or is not, a blank node.
func restricted(candidates []candidate, name string, blank bool) []candidate {
	narrowed := make([]candidate, len(candidates))
	for n, c := range candidates {
		narrowed[n].triple = c.triple
		for i, found := range c.matches {
			possible := true
			for position, term := range c.triple.Terms() {
				switch {
				case term != rdf.Variable(name):
				case blank:
					possible = possible && found.Blanks[position] != stats.Absent
					found.Terms[position] = &summary.Terms{Blanks: true}
				default:
					possible = possible && (found.Terms[position] == nil || len(found.Terms[position].Families) > 0)
					found.Blanks[position] = stats.Absent
				}
			}
			if possible {
				narrowed[n].members, narrowed[n].matches = append(narrowed[n].members, c.members[i]), append(narrowed[n].matches, found)
			}
		}
	}
	return narrowed
}

// atEachMember returns the set union of a group's matches at the members that may match all of it, or nil.
func (s *Selection) atEachMember(group []candidate, scope logical.Scope) logical.Node {
	patterns, matched := make([]rdf.Triple, len(group)), map[*plan.Member]int{}
	for i, c := range group {
		patterns[i] = c.triple
		for _, member := range c.members {
			matched[member]++
		}
	}
	holders, _ := logical.Partition(group[0].members, func(member *plan.Member) bool { return matched[member] == len(group) })
	if len(holders) == 0 {
		return nil
	}
	var branches []logical.Node
	for _, alike := range groupAlike(holders) {
		branches = append(branches, s.atAlike(patterns, alike, scope)...)
	}
	all := logical.UnionOf(branches...)
	if len(holders) == 1 || slices.ContainsFunc(group, candidate.isDisjoint) {
		return all
	}
	return logical.DistinctOf(all, algebra.TermVars(scope.Graph).With(algebra.TripleVars(patterns...)...))
}

// atAlike returns the branches that match triple patterns at each of some members that are alike.
func (s *Selection) atAlike(patterns []rdf.Triple, alike []*plan.Member, scope logical.Scope) (branches []logical.Node) {
	if !isEvaluator(alike[0]) {
		return []logical.Node{logical.New(s.call(alike[0], loaded(patterns, scope)))}
	}
	target, whole := logical.Target{Members: alike, Dataset: scope.Dataset}, inGraph(logical.ScanOf(patterns...), scope.Graph)
	target.Omissible = fillsParameters(alike[0])
	if s.takes(target, whole) {
		target.Selected = true
		return []logical.Node{request(target, whole)}
	}
	for i := range alike {
		target.Members = alike[i : i+1]
		branches = append(branches, s.oneByOne(patterns, target, scope.Graph))
	}
	return branches
}
