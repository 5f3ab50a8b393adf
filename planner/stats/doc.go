// Package stats estimates the sizes of logical plans.
//
// One [Estimator] draws on everything that is known: summaries and the probes of source selection ([Patterns]),
// members' own estimates ([Estimator.Probe]), and the counts that earlier queries observed. An estimate only steers a
// plan. It never changes an answer, and never rules a member out.
//
// It is part of the engine's inside and may change in any release.
package stats
