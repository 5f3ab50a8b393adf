package plan

import "math"

// Costs are measured in round trips, of which a typical one takes 20 ms.
const (
	// requestCost is the burden of one more request that runs beside others.
	requestCost = 0.15
	// RowCost is the cost of moving one row or key over the network.
	RowCost = 0.001
)

// BindCost is the cost of sending keys to a member that answers with rows.
func BindCost(member *Member, keys, rows float64) float64 {
	batches, copies := math.Ceil(keys/float64(member.Traits.MaxKeys)), float64(max(len(member.Each), 1))
	requests := batches * copies
	if member.Routed {
		requests, copies = min(requests, math.Ceil(max(keys, rows))), 1
	}
	return math.Ceil(batches/float64(member.Traits.Parallel)) + requests*requestCost + (keys*copies+rows)*RowCost
}

// FetchCost is the cost of fetching a whole pattern. Its first page has to arrive before the others are asked for.
func FetchCost(member *Member, rows, requests float64) float64 {
	requests = max(requests, 1)
	rounds := 1 + math.Ceil((requests-1)/float64(member.Traits.Parallel))
	return rounds + max(requests, float64(len(member.Each)))*requestCost + rows*RowCost
}
