// Package journal holds the state of one query. It travels in the query's context, which is how members, the access
// layer and the executor reach it without knowing each other:
//
//   - warnings, and whether the answer is partial ([Journal.Warn], [Journal.WarnPartial]);
//   - the requests made, with totals for each member ([Record]), and the rows that were skipped ([Reject]);
//   - whatever a package keeps for the length of a query ([PerQuery]);
//   - the query's identity, by which queries take turns at a member's slots.
//
// A [Watch] travels the same way, and shows requests while they run.
//
// The nil Journal records nothing.
package journal
