// Package replay computes step time under a change from a capture's dependency graph.
package replay

import (
	"stepscope/analyzer/idle"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Graph is what a replay needs of one rank once its slices are gone.
type Graph struct {
	Steps int
}

// Extract builds a rank's graph.
func Extract(*profile.Rank, []steps.Step, *idle.Gaps) *Graph { return &Graph{} }
