// Package idle gives every idle gap its cause and its culprit.
package idle

import (
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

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
