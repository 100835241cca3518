// Package analyzer runs the analyses in order and returns the one result that
// pages, reports and JSON all show.
package analyzer

import (
	"stepscope/analyzer/advice"
	"stepscope/analyzer/agreement"
	"stepscope/analyzer/breakdown"
	"stepscope/analyzer/idle"
	"stepscope/analyzer/kernels"
	"stepscope/analyzer/memory"
	"stepscope/analyzer/ranks"
	"stepscope/analyzer/replay"
	"stepscope/analyzer/sketch"
	"stepscope/analyzer/steps"
	"stepscope/analyzer/sweep"
	"stepscope/parser/profile"
)

// Schema is the version of the public JSON.
const Schema = 1

// RulesVersion changes whenever a stored Analysis must be computed again.
const RulesVersion = 1

// Options are what the user can tell the analyses.
type Options struct {
	Steps   steps.Options   `json:"steps"`
	Kernels kernels.Options `json:"kernels"`
	Memory  memory.Options  `json:"memory"`
	Advice  advice.Options  `json:"advice"`
}

// Analysis is a Result and the bulk data behind it. Nothing in it refers to the
// memory of a profile.Rank.
type Analysis struct {
	Result *Result
	// Details runs parallel to Result.Ranks.
	Details []*Detail
}

// Detail is the part of a rank's analysis that grows with the capture. The
// timeline and the what-if controls read it.
type Detail struct {
	Cover   *breakdown.Cover
	Gaps    *idle.Gaps
	Traffic *ranks.Traffic
	Graph   *replay.Graph
}

// Advice and Attribution name the results that are embedded below.
type (
	Advice      = advice.Result
	Attribution = kernels.Result
)

// Result is the answer for one dataset.
type Result struct {
	Schema int            `json:"schema"`
	Vendor profile.Vendor `json:"vendor"`
	breakdown.Verdict
	// Time is summed over the ranks.
	Time profile.Optional[breakdown.Times] `json:"time_us,omitzero"`
	// Origin and End bound all slices. Pages count time from Origin.
	Origin profile.Time `json:"origin_us,omitzero"`
	End    profile.Time `json:"end_us,omitzero"`
	// Phases pools the steps of all ranks, the phase with most time first.
	Phases    []Phase            `json:"phases"`
	LateRanks []int              `json:"late_ranks"`
	Cluster   ranks.Result       `json:"cluster"`
	Experts   *kernels.Imbalance `json:"expert_imbalance,omitempty"`
	Ranks     []*Rank            `json:"ranks"`
	// Service is the benchmark result that lay beside the capture.
	Service *sweep.Service `json:"service,omitempty"`
	Advice
	// Warnings holds those of every rank too.
	Warnings []profile.Message `json:"warnings"`
}

// Rank is the answer for one rank.
type Rank struct {
	Rank   int            `json:"rank"`
	Vendor profile.Vendor `json:"vendor"`
	Slices int            `json:"slices"`
	Facts  profile.Facts  `json:"facts"`
	Has    Contents       `json:"has"`
	breakdown.Verdict
	Time       profile.Optional[breakdown.Times] `json:"time_us,omitzero"`
	Origin     profile.Time                      `json:"origin_us,omitzero"`
	End        profile.Time                      `json:"end_us,omitzero"`
	Phases     []Phase                           `json:"phases"`
	StepMethod steps.Method                      `json:"step_method"`
	Steps      []steps.Step                      `json:"steps"`
	IdleCauses []idle.CauseTotal                 `json:"idle_causes"`
	Idle       idle.Summary                      `json:"idle"`
	Attribution
	Memory    *memory.Result    `json:"memory,omitempty"`
	Agreement *agreement.Result `json:"vendor_agreement,omitempty"`
	Warnings  []profile.Message `json:"-"`
	// Sketches picture a typical step of each phase, for reports.
	Sketches []sketch.Step `json:"-"`
}

// Contents tells which data a rank has, and so which views it supports.
type Contents struct {
	Device   bool `json:"device_timeline"`
	Host     bool `json:"host_timeline"`
	Links    bool `json:"launch_links"`
	Queue    bool `json:"launch_queue"`
	Kernels  bool `json:"kernels"`
	Shapes   bool `json:"shapes"`
	Counters bool `json:"pipe_counters"`
	Memory   bool `json:"memory"`
}

// Phase sums up the steps of one phase.
type Phase struct {
	Phase profile.Phase `json:"phase"`
	// Steps and Typical count steps per rank.
	Steps   int `json:"steps"`
	Typical int `json:"typical_steps"`
	// Median and P99 are step times, the first over typical steps only.
	Median profile.Time `json:"median_us"`
	P99    profile.Time `json:"p99_us"`
	// Example is the typical step nearest to the median.
	Example profile.Span `json:"example"`
	// The verdict and Time cover all steps of the phase.
	breakdown.Verdict
	Time breakdown.Times `json:"time_us"`
}
