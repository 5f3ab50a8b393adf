package sources

import (
	"fmt"
	"sync"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// Catalog tells the planner about the federation. Its errors are for the user to read.
type Catalog interface {
	// Listed returns the described member with the given service IRI, or nil.
	Listed(iri string) *plan.Member
	// Unlisted returns a member for an IRI that is not described, if that is allowed.
	Unlisted(iri string) (*plan.Member, error)
	// MayForward returns nil if a nested SERVICE clause with the given IRI may be sent to the member.
	MayForward(member *plan.Member, iri string) error
}

// Federation is the members as one query sees them. The plans that are made while the query runs share it.
type Federation struct {
	Catalog Catalog
	// Patterns outside SERVICE match the local data if there is any, and otherwise the union of Home.
	HasLocalData bool
	Home         []*plan.Member
	// Query is the whole pattern, and Dataset holds its FROM clauses.
	Query   algebra.Op
	Dataset *algebra.Dataset
	// Summaries, unless nil, returns the summary of a member if there is one that has not expired.
	Summaries func(*plan.Member) *summary.Member
	Cache     *stats.Cache
	// Offline makes no request.
	Offline bool
	// SkipDialectChecks sends members all that they accept, also what their store may get wrong.
	SkipDialectChecks bool
	tuning.Knobs

	// Patterns is filled by [Selection.HomeScope].
	Patterns stats.Patterns
	// learned maps a member to the function that has it learn once, and predicates to the result of predicatesFor.
	learned, predicates sync.Map
}

// Selection selects the sources of one plan. It is not safe for concurrent use.
type Selection struct {
	*Federation
	*logical.Planning
	// Merge joins the requests of a plan as far as their members allow.
	Merge func(logical.Node) logical.Node
	// Pruned lists what summaries have ruled out.
	Pruned []Pruning

	undecided map[*plan.Member]bool
	verbatims map[verbatimKey]logical.Node
	// conditions holds those of the filters that are being translated, for each BGP whose solutions they test.
	conditions map[*algebra.BGP][]algebra.Expr
}

// Pruning names the members that are not asked for a triple pattern, on the word of their summaries.
type Pruning struct {
	Pattern rdf.Triple
	Members []string
}

// HomeScope returns the scope of the query's patterns outside SERVICE. For a union of members it first finds out what
// each of them holds.
func (s *Selection) HomeScope() logical.Scope {
	scope := logical.Scope{Remote: true, Target: logical.Target{Members: s.Home, Dataset: s.Dataset}, Outside: true, Clause: s.Query}
	if s.HasLocalData || !s.readsData(s.Query, scope) {
		return logical.Scope{}
	}
	if len(s.Home) == 0 {
		s.Fail(diag.Errorf("the query has patterns outside SERVICE, and nothing to match them against: " +
			"put them in a SERVICE clause, or give --data FILE, --at IRI or a federation with --fd"))
	}
	// FROM picks named graphs, so a member that has none has nothing to add.
	if s.Dataset != nil {
		s.withGraphs(s.Home)
		s.Learn()
		scope.Members = s.withGraphs(s.Home)
	}
	if sole := soleEvaluator(scope); sole != nil {
		scope.Omissible = fillsParameters(sole)
		s.checkPredicates(scope.Members[0], s.Query)
	} else if !s.Offline {
		s.gatherStatistics(scope.Target)
	}
	return scope
}

// soleEvaluator returns the scope's member if it has just one, and that is an Evaluator.
func soleEvaluator(scope logical.Scope) *plan.Member {
	if len(scope.Members) == 1 && isEvaluator(scope.Members[0]) {
		return scope.Members[0]
	}
	return nil
}

func isEvaluator(member *plan.Member) bool {
	_, ok := member.Source.(members.Evaluator)
	return ok
}

// readsData reports whether the solutions of a pattern depend on the graphs of its scope.
func (s *Selection) readsData(op algebra.Op, scope logical.Scope) bool {
	for part := range ownPatterns(op) {
		switch part := part.(type) {
		case *algebra.BGP:
			if len(part.Patterns) > 0 {
				return true
			}
		case *algebra.PathPattern, *algebra.Graph:
			return true
		case *algebra.Service:
			if isBuiltin(part, soleEvaluator(scope)) {
				return true
			}
		}
	}
	return false
}

// warn gives a warning once, however often a query is planned.
func (s *Selection) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	journal.WarnOnce(s.Context, text, "%s", text)
}
