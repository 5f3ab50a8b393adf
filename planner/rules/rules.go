package rules

// phases run one after the other. Each rewrites the plan from the leaves up, until none of its rules applies.
var phases = [...][]rule{
	// Make requests as large as their members take exactly.
	{
		named("filter-into-request", filterIntoRequest),
		named("filter-into-join", filterIntoJoin),
		named("filter-into-union", filterIntoUnion),
		named("filter-into-call", filterIntoCall),
		named("filter-into-silent", filterIntoSilent),
		named("filter-through", filterThrough),
		named("exists-into-request", existsIntoRequest),
		named("filter-joins-requests", filterJoinsRequests),
		named("optional-last", optionalLast),
		named("merge-joins", mergeJoins),
		named("merge-unions", mergeUnions),
		named("condition-into-optional", conditionIntoOptional),
		named("optional-into-request", optionalIntoRequest),
		named("group-into-request", groupIntoRequest),
		named("modifier-into-request", modifierIntoRequest),
	},
	// Have members reduce their replies where the engine must finish the job. Nothing can be added to such requests.
	{
		named("partial-aggregates", partialAggregates),
		named("aggregate-beneath-join", aggregateBeneathJoin),
		named("top-k-into-request", topKIntoRequest),
		named("top-k-into-union", topKIntoUnion),
		named("limit-through-optional", limitThroughOptional),
	},
	// Send the filters that are left, where a member can apply them loosely.
	{
		named("inexact-filter", inexactFilter),
	},
}

// These rules depend on the join order, or on what a step's consumer needs. Package physical applies them last.
const (
	DistinctIntoRequest = "distinct-into-request"
	LimitIntoRequest    = "limit-into-request"
	TopKThroughJoin     = "top-k-through-join"
	TopKForEachBatch    = "top-k-for-each-batch"
	FewRowsUnsorted     = "few-rows-unsorted"
	KeysFromFilter      = "keys-from-filter"
	HashOnEquality      = "hash-on-equality"
	KeysAhead           = "keys-ahead"
	Replan              = "replan"
)

// Names returns the names of all rules, in order.
func Names() (names []string) {
	for _, phase := range phases {
		for _, r := range phase {
			names = append(names, r.name)
		}
	}
	return append(names, DistinctIntoRequest, LimitIntoRequest, TopKThroughJoin, TopKForEachBatch,
		FewRowsUnsorted, KeysFromFilter, HashOnEquality, KeysAhead, Replan)
}
