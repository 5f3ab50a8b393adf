// Package access is the one way from a member to the network. It keeps the member's limits, authenticates, retries,
// applies timeouts and counts requests.
//
//	Client.Do ── redirects ─┐
//	                        ├─ retries ─ budget (slots, rate, pause) ─ one attempt ─ journal
//	Client.Run (Bolt) ──────┘
//
// Every attempt of every protocol starts in Client.begin and ends in attempt.end. A reply drains into a buffer as it
// arrives, so a slot is never held while waiting for the reader, and none is held during a back-off.
//
// It is part of the engine's inside and may change in any release.
package access
