package plan

import (
	"math"
	"time"
)

// Costs are measured in typical round trips.
const (
	typicalRoundTrip = 20 * time.Millisecond
	// requestCost is the burden of one more request that runs beside others.
	requestCost = 0.15
	// RowCost is the cost of moving one row or key over the network.
	RowCost = 0.001
)

// NoteLatency records the time of a member's quickest request in one query. A slow one may have been slow for its
// size, so the latency falls at once and rises by steps.
func (m *Member) NoteLatency(measured time.Duration) {
	if known := time.Duration(m.latency.Load()); known != 0 && measured > known {
		measured = known + (measured-known)/4
	}
	m.latency.Store(int64(measured))
}

// RoundTrip is the cost of waiting for one reply of the member. It is a power of two, so that noise does not change
// plans, and at least 1, since a member that is nearer than that still has to do the work.
func (m *Member) RoundTrip() float64 {
	latency := m.latency.Load()
	for _, one := range m.Each {
		latency = max(latency, one.latency.Load())
	}
	return math.Exp2(math.Floor(math.Log2(max(1, float64(latency)/float64(typicalRoundTrip)))))
}

// BindCost is the cost of sending keys to a member that answers with rows.
func BindCost(member *Member, keys, rows float64) float64 {
	batches, copies := math.Ceil(keys/float64(member.Traits.MaxKeys)), float64(max(len(member.Each), 1))
	requests := batches * copies
	switch member.Routing {
	case ToHolders:
		requests, copies = min(requests, math.Ceil(max(keys, rows))), 1
	case ToOne:
		requests, copies = min(requests, math.Ceil(keys)), 1
	case ToAll:
	}
	rounds := math.Ceil(batches / float64(member.Traits.Parallel))
	return rounds*member.RoundTrip() + requests*requestCost + (keys*copies+rows)*RowCost
}

// FetchCost is the cost of fetching a whole pattern. Its first page has to arrive before the others are asked for.
func FetchCost(member *Member, rows, requests float64) float64 {
	requests = max(requests, 1)
	rounds := 1 + math.Ceil((requests-1)/float64(member.Traits.Parallel))
	return rounds*member.RoundTrip() + max(requests, float64(len(member.Each)))*requestCost + rows*RowCost
}
