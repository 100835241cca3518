package steps

import (
	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Step runs from its first device work to the next step's first.
type Step struct {
	Index int `json:"index"`
	// Start and End count from zero on a rank that has only the vendor's table.
	Start profile.Time `json:"start_us"`
	End   profile.Time `json:"end_us"`
	// FirstWork up to EndWork are its positions in the rank's Work.
	FirstWork int `json:"-"`
	EndWork   int `json:"-"`
	// HostStart is when the host began the step, as nearly as the capture tells.
	HostStart profile.Time `json:"-"`
	// Trailing is the idle time from its last work to the next step.
	Trailing profile.Time `json:"trailing_idle_us,omitzero"`

	Phase    profile.Phase `json:"phase"`
	Tokens   int           `json:"tokens,omitzero"`
	Requests int           `json:"requests,omitzero"`

	Warmup  bool `json:"warmup,omitzero"`
	Outlier bool `json:"outlier,omitzero"`
	// Partial marks a step of which the capture holds only a part.
	Partial bool `json:"partial,omitzero"`
	// GraphMiss marks an eager decode step among replayed ones.
	GraphMiss bool `json:"graph_miss,omitzero"`

	Execution Execution `json:"execution,omitzero"`
	// Kernels counts compute kernels and collectives, and GraphKernels the replayed ones among them.
	Kernels      int `json:"kernels,omitzero"`
	GraphKernels int `json:"graph_kernels,omitzero"`
	// Launches counts the calls that started device work. A graph launch is one.
	Launches      int `json:"launches,omitzero"`
	GraphLaunches int `json:"graph_launches,omitzero"`
	Syncs         int `json:"syncs,omitzero"`

	Time    breakdown.Times      `json:"time_us"`
	Classes breakdown.ClassTimes `json:"-"`
	Causes  breakdown.CauseTimes `json:"-"`
	// Waiting is the time that its collectives spent waiting for other ranks.
	Waiting profile.Time `json:"collective_wait_us,omitzero"`
}

// Typical reports whether the step counts in typical figures.
func (s *Step) Typical() bool { return !s.Warmup && !s.Outlier && !s.Partial }

// Loaded is the step's time without the wait for a request to arrive.
func (s *Step) Loaded() profile.Time { return s.Time.Wall - s.Causes[breakdown.CauseNoLoad] }

// Replayed reports whether the step ran from graphs, in whole or in part.
func (s *Step) Replayed() bool { return s.Execution == Piecewise || s.Execution == FullGraph }

// Execution is how work reaches the device. It is empty when the capture does not tell.
type Execution = string

// The kinds of execution. Piecewise replays everything but attention.
const (
	Eager     Execution = "eager"
	Piecewise Execution = "piecewise"
	FullGraph Execution = "full_graph"
)

// Method says how steps and phases were found, and how sure that is.
type Method struct {
	Signal          string `json:"signal,omitempty"`
	Confidence      string `json:"confidence,omitempty"`
	PhaseSignal     string `json:"phase_signal,omitempty"`
	PhaseConfidence string `json:"phase_confidence,omitempty"`
	// Anchor is the kernel whose repetition gave the steps.
	Anchor   string `json:"anchor,omitempty"`
	Training bool   `json:"training,omitzero"`
}

// The values of Method.Signal.
const (
	ByEngineMarker = "engine_marker"
	ByScope        = "scope"
	ByFrame        = "execute_model"
	ByProfilerStep = "profiler_step"
	ByStepID       = "step_id"
	ByRepetition   = "repetition"
	ByVendorTable  = "vendor_table"
	// ByNothing makes the whole capture one step.
	ByNothing = "none"
)

// The values of Method.PhaseSignal, besides ByEngineMarker, ByVendorTable and ByNothing.
const (
	ByShapes      = "shapes"
	ByKernelNames = "kernel_names"
	ByLength      = "length"
	ByUser        = "user"
)

// The degrees of confidence.
const (
	High   = "high"
	Medium = "medium"
	Low    = "low"
)

// Options are the user's corrections.
type Options struct {
	// Phases overrides the phase by step index. AllSteps stands for every step.
	Phases map[int]profile.Phase `json:"phases,omitempty"`
}

// AllSteps is the key in Options.Phases that applies to every step.
const AllSteps = -1
