package fedquery

import (
	"maps"
	"slices"
	"time"
)

// Stats say where a query's time went. In JSON, durations are nanoseconds.
type Stats struct {
	// Planning, FirstRow and Total count from the call of Query. FirstRow is 0 if there has been no row.
	Planning time.Duration `json:"planning"`
	FirstRow time.Duration `json:"firstRow"`
	Total    time.Duration `json:"total"`
	Rows     int64         `json:"rows"`
	// Members has an entry for each member that was asked, in the order of their IRIs.
	Members []MemberStats `json:"members"`
	// Requests lists the first 10,000 requests, in the order in which they began to wait.
	Requests []RequestStats `json:"requests"`
	Pruned   []Pruning      `json:"pruned,omitempty"`
}

// MemberStats sum up the requests to one member.
type MemberStats struct {
	Member   string `json:"member"`
	Requests int64  `json:"requests"`
	Retries  int64  `json:"retries"`
	Failures int64  `json:"failures"`
	Bytes    int64  `json:"bytes"`
	// Rows is how many solutions the member contributed.
	Rows int64 `json:"rows"`
	// Busy is the time spent in requests, and Queued the time that they waited for the member's limits.
	Busy   time.Duration `json:"busy"`
	Queued time.Duration `json:"queued"`
	// CacheHits is how many replies came from the cache. One that the member had to confirm is also a request.
	CacheHits int64 `json:"cacheHits"`
	// Shared is how many requests were spared because the same one was in flight.
	Shared int64 `json:"shared"`
}

// RequestStats describe one attempt to reach a member.
type RequestStats struct {
	Member  string `json:"member"`
	Summary string `json:"summary"`
	// Queued, Started and Ended count from the call of Query.
	Queued  time.Duration `json:"queued"`
	Started time.Duration `json:"started"`
	Ended   time.Duration `json:"ended"`
	Status  int           `json:"status,omitempty"`
	Bytes   int64         `json:"bytes"`
	Failure string        `json:"failure,omitempty"`
}

// Stats returns the figures so far.
func (r *Result) Stats() Stats {
	stats := Stats{
		Planning: r.planned, FirstRow: time.Duration(r.firstRow.Load()), Total: time.Duration(r.ended.Load()), Rows: r.rows.Load(),
		Members: []MemberStats{}, Requests: []RequestStats{}, Pruned: r.pruned(),
	}
	if stats.Total == 0 {
		stats.Total = time.Since(r.began)
	}
	requests, totals := r.journal.Requests()
	rows := r.execution.Received()
	asked := slices.Collect(maps.Keys(totals))
	for member, count := range rows {
		if count > 0 {
			asked = append(asked, member)
		}
	}
	slices.Sort(asked)
	for _, member := range slices.Compact(asked) {
		t := totals[member]
		stats.Members = append(stats.Members, MemberStats{
			member, t.Requests, t.Retries, t.Failures, t.Bytes, rows[member], t.Busy, t.Queued, t.CacheHits, t.Shared,
		})
	}
	for _, q := range requests {
		stats.Requests = append(stats.Requests, RequestStats{
			q.Member, q.Summary, q.Queued.Sub(r.began), q.Started.Sub(r.began), q.Ended.Sub(r.began), q.Status, q.Bytes, q.Failure,
		})
	}
	slices.SortStableFunc(stats.Requests, func(a, b RequestStats) int { return int(a.Queued - b.Queued) })
	return stats
}
