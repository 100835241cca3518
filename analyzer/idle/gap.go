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
	// Name indexes Gaps.Names: the culprit's name, which is empty without one.
	Name  int32
	Cause breakdown.Cause
}

// Length is how long the device was idle.
func (g *Gap) Length() profile.Time { return g.End - g.Start }

// Gaps holds every gap of a rank by start, and does not refer to the rank's memory.
type Gaps struct {
	List    []Gap
	Names   []string
	Latency profile.Optional[Latency]
	// Warnings include graph_kernels_missing, which rules out a host verdict.
	Warnings []profile.Message
}

// CauseTotal is the idle time with one cause.
type CauseTotal struct {
	Cause breakdown.Cause `json:"cause"`
	Total profile.Time    `json:"total_us"`
	Count int             `json:"count,omitzero"`
	// Longest is the longest gap with this cause.
	Longest profile.Span `json:"longest,omitzero"`
}

// Culprit is the idle time during one host operator, call or frame. Name is
// empty where the host ran code that the capture does not show.
type Culprit struct {
	Name    string          `json:"name"`
	Cause   breakdown.Cause `json:"cause"`
	Total   profile.Time    `json:"total_us"`
	Count   int             `json:"count"`
	Longest profile.Span    `json:"longest"`
}

// LongGap is one of a rank's longest gaps.
type LongGap struct {
	profile.Span
	Step    int             `json:"step"`
	Cause   breakdown.Cause `json:"cause"`
	Culprit string          `json:"culprit,omitempty"`
}

// Latency is the time from a launch call to the start of its work. It is short
// when the device waits for the host, and long when work queues up.
type Latency struct {
	P50 profile.Time `json:"p50_us"`
	P95 profile.Time `json:"p95_us"`
	// PromptPercent is the share of launches whose work began within PromptWithin.
	PromptPercent float64 `json:"prompt_percent"`
}

// PromptWithin is the latency up to which work is taken not to have queued.
const PromptWithin = 50 * profile.Microsecond

// Summary is what the gaps of a rank add up to.
type Summary struct {
	// Causes is longest first. It is published as the rank's idle_causes.
	Causes []CauseTotal `json:"-"`
	// Culprits and Longest are longest first.
	Culprits []Culprit `json:"culprits,omitempty"`
	Longest  []LongGap `json:"longest_gaps,omitempty"`
	// Execution and the counts describe the typical decode steps, or all steps without those.
	Execution       steps.Execution           `json:"execution,omitempty"`
	LaunchesPerStep profile.Optional[float64] `json:"launches_per_step,omitzero"`
	GraphsPerStep   profile.Optional[float64] `json:"graph_launches_per_step,omitzero"`
	SyncsPerStep    profile.Optional[float64] `json:"syncs_per_step,omitzero"`
	Latency         profile.Optional[Latency] `json:"launch_latency,omitzero"`
}
