// Package kernels attributes time to classes, kernels and host operators, and
// says what limits each kernel.
package kernels

import (
	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Stat sums up the calls of one kernel type, class or host operator.
type Stat struct {
	// Name is the symbol's Type; Short is given where it differs.
	Name  string                         `json:"name"`
	Short string                         `json:"short,omitempty"`
	Class profile.Class                  `json:"class"`
	Count int64                          `json:"count"`
	Total profile.Time                   `json:"total_us"`
	Mean  profile.Time                   `json:"mean_us"`
	P50   profile.Optional[profile.Time] `json:"p50_us,omitzero"`
	P95   profile.Optional[profile.Time] `json:"p95_us,omitzero"`
	Max   profile.Optional[profile.Time] `json:"max_us,omitzero"`
	Self  profile.Optional[profile.Time] `json:"self_us,omitzero"`
}

// PhaseStats holds counts and totals over the typical steps of one phase.
type PhaseStats struct {
	Steps     int
	Kernels   []Stat
	Operators []Stat
}

// Result is a rank's attribution. Every list is longest first.
type Result struct {
	// Kernels holds all device work: collectives and copies too.
	Kernels   []Stat `json:"kernels"`
	Classes   []Stat `json:"classes"`
	Operators []Stat `json:"operators,omitempty"`
	// ByPhase is indexed by profile.Phase.
	ByPhase [profile.PhaseCount]PhaseStats `json:"-"`
}

// Options hold the peak rates that the user has entered.
type Options struct{}

// Summarise attributes a rank's time, from its Totals if it has no slices.
func Summarise(*profile.Rank, []steps.Step, Options) Result {
	return Result{Kernels: []Stat{}, Classes: []Stat{}}
}

// Imbalance tells how unevenly the ranks' experts are loaded.
type Imbalance struct{}

// ExpertImbalance compares the ranks with the given ids.
func ExpertImbalance([]int, []*Result) *Imbalance { return nil }
