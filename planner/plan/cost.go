package plan

import (
	"math"

	"github.com/fedquery/fedquery/members"
)

// Costs are measured in round trips, of which a typical one takes 20 ms.
const (
	// requestCost is the burden of one more request that runs beside others.
	requestCost = 0.15
	// RowCost is the cost of moving one row or key over the network.
	RowCost = 0.0005
)

// BindCost is the cost of sending keys to a member that answers with rows.
func BindCost(traits members.Traits, keys, rows float64) float64 {
	requests := math.Ceil(keys / float64(traits.MaxKeys))
	return math.Ceil(requests/float64(traits.Parallel)) + requests*requestCost + (keys+rows)*RowCost
}

// FetchCost is the cost of fetching a whole pattern. Its first page has to arrive before the others are asked for.
func FetchCost(traits members.Traits, rows, requests float64) float64 {
	requests = max(requests, 1)
	return 1 + math.Ceil((requests-1)/float64(traits.Parallel)) + requests*requestCost + rows*RowCost
}
