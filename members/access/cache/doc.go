// Package cache stores members' replies in memory, in a folder, or in any other [Store], and says how long they hold.
// It does not decide what is stored: package access does.
//
// It is part of the engine's inside and may change in any release. The stored format is not; see [Encode].
package cache
