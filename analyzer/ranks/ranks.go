// Package ranks compares the ranks of a dataset: who waits for whom, and why.
package ranks

import "stepscope/parser/profile"

// Collect extracts a rank's traffic.
func Collect(*profile.Rank) *Traffic { return &Traffic{} }

// Compare matches collectives across members.
func Compare([]Member) Result { return Result{} }
