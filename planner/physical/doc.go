// Package physical turns a logical plan into one that exec runs. It orders joins by cost, decides which variables
// travel as keys, and tells each step what its consumer needs of it.
//
// It is part of the engine's inside and may change in any release.
package physical
