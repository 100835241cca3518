// Package ranks compares the ranks of a dataset: who waits for whom, and why.
package ranks

import (
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Collective is one collective call of one rank.
type Collective struct {
	Start, Dur profile.Time
	// Wait is the part of Dur spent waiting for other ranks. Compare fills it.
	Wait  profile.Time
	Slice profile.SliceID
	// Match is the same for one collective on all its ranks, or -1. Compare fills it.
	Match int32
}

// Traffic is what Compare needs of a rank once its slices are gone.
type Traffic struct {
	// Collectives is ordered by start.
	Collectives []Collective
}

// Collect extracts a rank's traffic.
func Collect(*profile.Rank) *Traffic { return &Traffic{} }

// Member is one rank of the dataset.
type Member struct {
	Rank    int
	Facts   profile.Facts
	Cover   *breakdown.Cover
	Steps   []steps.Step
	Gaps    *idle.Gaps
	Traffic *Traffic
}

// Late is a rank that the others wait for.
type Late struct {
	Rank int `json:"rank"`
	// Cost is the waiting that it causes on each of the other ranks.
	Cost     profile.Time    `json:"cost_us"`
	Why      profile.Message `json:"why"`
	Evidence profile.Span    `json:"evidence"`
}

// Result is what comparing the ranks shows.
type Result struct {
	Late []Late `json:"late,omitempty"`
	// Stages lists the ranks of each pipeline stage, if stages take turns.
	Stages [][]int `json:"stages,omitempty"`
	// Waiting and Transfer split the time in collectives, as a mean over ranks.
	Waiting  profile.Optional[profile.Time] `json:"waiting_us,omitzero"`
	Transfer profile.Optional[profile.Time] `json:"transfer_us,omitzero"`
	Warnings []profile.Message              `json:"-"`
}

// Compare matches collectives across members. It changes the cause of gaps in
// which a member was waiting for another.
func Compare([]Member) Result { return Result{} }
