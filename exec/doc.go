// Package exec runs plans as streaming operators. It knows no protocol.
//
// # The operator contract
//
// An operator is a function that pushes batches of rows to emit and returns when its stream has ended.
//
//   - Rows and batches are immutable once emitted, so the receiver may keep them.
//   - emit is never called concurrently, nor after the operator has returned. A slow emit is the back-pressure.
//   - A nil result means that every row was emitted. An error of emit comes back unchanged.
//   - An operator returns only after all goroutines that it started have ended. A panic on one of them is its error.
//   - A loop that can go on for long without emitting checks the context.
//   - One compiled operator may run many times, and concurrently, for different keys.
//
// # Memory
//
// All operators of a query share one budget (package budget), which counts a batch while it is being emitted. An operator
// that keeps rows for longer opens an account, and closes it before it returns. It counts what it keeps with
//
//   - ShouldSpill, if it can move that to disk;
//   - Buffer, if that will soon move on;
//   - Charge, if neither holds.
//
// Two things outlast the run that made them: the graphs of a Loader, and the fetched right side of a join that runs
// many times. They stay counted until the plan ends (planMemory).
//
// It is part of the engine's inside and may change in any release.
package exec
