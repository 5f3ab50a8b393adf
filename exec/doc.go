// Package exec runs plans as streaming operators. It knows no protocol.
//
// # The operator contract
//
// An operator is a function that pushes batches of rows to emit and returns when its stream has ended.
//
//   - Rows and batches are immutable once emitted, so the receiver may keep them.
//   - emit is never called concurrently, nor after the operator has returned. A slow emit is the back-pressure.
//   - A nil result means that every row was emitted. An error of emit comes back unchanged.
//   - An operator returns only after all goroutines that it started have ended, and has then given back all memory
//     that it charged to the query's budget.
//   - One compiled operator may run many times, and concurrently, for different keys.
//
// It is part of the engine's inside and may change in any release.
package exec
