// Package access is the one way from a member to the network. It keeps the member's limits, authenticates, retries,
// applies timeouts, caches replies and counts requests.
//
//	Client.Do ─ cache ─ shared flight ─ redirects ─┐
//	                                               ├─ breaker ─ retries ─ limiter ─ one attempt ─ journal
//	Client.Run (Bolt, FTP) ────────────────────────┘
//
// The limiter keeps the slots, the rate and the pause: first the process's own, then those shared by all replicas.
// Every attempt of every protocol starts in Client.begin and ends in attempt.end. A reply drains into a buffer as it
// arrives, so a slot is never held while waiting for the reader, and none is held during a back-off.
//
// It is part of the engine's inside and may change in any release.
package access
