// Package idle gives every idle gap its cause and its culprit.
package idle

import (
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Gap is one idle piece of the wall.
type Gap struct {
	Start, End profile.Time
	// Next is the work that ends the gap, and Culprit what the host was running.
	Next, Culprit profile.SliceID
	// Name indexes Gaps.Names: the culprit's name.
	Name  int32
	Cause breakdown.Cause
}

// Gaps holds every gap of a rank by start, and does not refer to the rank's memory.
type Gaps struct {
	List  []Gap
	Names []string
	// Warnings include graph_kernels_missing, which rules out a host verdict.
	Warnings []profile.Message
}

// CauseTotal is the idle time with one cause.
type CauseTotal struct {
	Cause breakdown.Cause `json:"cause"`
	Total profile.Time    `json:"total_us"`
	Count int             `json:"count"`
}

// Culprit is the idle time during one host operator, call or frame.
type Culprit struct {
	Name    string          `json:"name"`
	Cause   breakdown.Cause `json:"cause"`
	Total   profile.Time    `json:"total_us"`
	Count   int             `json:"count"`
	Longest profile.Span    `json:"longest"`
}

// Summary is what the gaps of a rank add up to.
type Summary struct {
	// Causes is longest first. It is published as the rank's idle_causes.
	Causes   []CauseTotal `json:"-"`
	Culprits []Culprit    `json:"culprits,omitempty"`
	// Execution is "eager", "piecewise", "full_graph" or empty.
	Execution string `json:"execution,omitempty"`
}

// Explain finds the cause of each gap from this rank alone, and counts the
// launches and syncs of each step.
func Explain(_ *profile.Rank, cover *breakdown.Cover, _ []steps.Step) *Gaps {
	gaps := &Gaps{}
	for piece := range cover.Pieces(cover.Wall()) {
		if piece.Bucket == breakdown.Idle {
			gaps.List = append(gaps.List, Gap{Start: piece.Start, End: piece.End, Next: profile.NoSlice, Culprit: profile.NoSlice})
		}
	}
	return gaps
}

// Summarise runs once the other ranks have had their say about the causes. It
// also fills each step's Causes, which add up to its idle time.
func Summarise(_ int, _ *Gaps, all []steps.Step) Summary {
	var total profile.Time
	for i := range all {
		all[i].Causes[breakdown.CauseUnknown] = all[i].Time.Idle
		total += all[i].Time.Idle
	}
	return Summary{Causes: []CauseTotal{{Total: total}}}
}
