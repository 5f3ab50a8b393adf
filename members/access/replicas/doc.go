// Package replicas lets several processes share members' limits and cached replies through Redis or Valkey.
// Nothing depends on Redis being there: while it is not, each process keeps its own limits, and every lookup is a miss.
//
// It is part of the engine's inside and may change in any release. The keys in Redis carry a version, since replicas of
// two releases run side by side during an upgrade.
package replicas
