// Package install fetches the programs that the testbed and the benchmark run. Each set of packages gets a folder of
// its own in the user's cache, or under $FEDQUERY_TOOLS, and is installed once.
//
// It is part of the engine's inside and may change in any release.
package install
