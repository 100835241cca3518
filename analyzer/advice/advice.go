// Package advice turns the findings about a capture into a short, ranked list of changes.
package advice

import (
	"stepscope/analyzer/launch"
	"stepscope/analyzer/replay"
	"stepscope/parser/profile"
)

// Recommendation is one change that the capture gives evidence for.
type Recommendation struct {
	ID string `json:"id"`
	// Area is what it addresses: capture, host, communication, compute, copy or memory.
	Area  Area            `json:"area"`
	Title profile.Message `json:"title"`
	// Gain is the share of the capture's time that the change should save, and
	// lies within Range. Both are absent when Basis is BasisNone.
	Gain  profile.Optional[float64] `json:"gain_percent,omitzero"`
	Range profile.Optional[Range]   `json:"gain_range_percent,omitzero"`
	Basis Basis                     `json:"gain_basis"`
	// OfKernelTime says that the capture has only kernel totals, and the gain is a share of those.
	OfKernelTime bool `json:"gain_of_kernel_time,omitzero"`
	// Estimate says how the gain was found, or why there is none.
	Estimate  profile.Message `json:"estimate"`
	Evidence  []Evidence      `json:"evidence"`
	Mechanism profile.Message `json:"mechanism"`
	Remedies  []Remedy        `json:"remedies"`
	Risk      profile.Message `json:"risk"`
	// Metric must move if the change worked.
	Metric Reading `json:"metric"`
	// Changes is what was replayed for Gain.
	Changes []replay.Change `json:"changes,omitempty"`
	// Settings is what it adds to the launch command.
	Settings []launch.Setting `json:"-"`
}

// Area is the kind of waste that a rule addresses.
type Area string

// The areas. AreaCapture holds the rules about the capture itself, which come first.
const (
	AreaCapture       Area = "capture"
	AreaHost          Area = "host"
	AreaCommunication Area = "communication"
	AreaCompute       Area = "compute"
	AreaCopy          Area = "copy"
	AreaMemory        Area = "memory"
)

// Range bounds a gain, in percent.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Basis says what a gain rests on.
type Basis string

// The bases.
const (
	// BasisReplay is a replay of a change whose size the capture gives.
	BasisReplay Basis = "replay"
	// BasisAssumed is a replay of a speed-up whose size the capture cannot give.
	BasisAssumed Basis = "assumed"
	// BasisUpperBound is the exposed time, which no change can exceed.
	BasisUpperBound Basis = "upper_bound"
	BasisNone       Basis = "none"
)

// Evidence is one measurement that made a rule fire.
type Evidence struct {
	// Finding is the sentence, with the value and the threshold in it.
	Finding   profile.Message                `json:"finding"`
	Value     profile.Optional[float64]      `json:"value,omitzero"`
	Threshold profile.Optional[float64]      `json:"threshold,omitzero"`
	Span      profile.Optional[profile.Span] `json:"span,omitzero"`
}

// Remedy is one way to make the change. The first is the one to try first.
type Remedy struct {
	Note profile.Message `json:"note"`
	// Paste is the exact flags, variables or code, if there are any.
	Paste string `json:"paste,omitempty"`
	// Versions names the releases that read Paste, such as "vLLM-Ascend ≥ 0.11.0rc1".
	Versions string `json:"versions,omitempty"`
}

// Reading is the value of a metric.
type Reading struct {
	// Name is the metric's catalog id.
	Name profile.Term `json:"name"`
	// Goal says which way it must move, and from what.
	Goal  profile.Message           `json:"goal"`
	Value profile.Optional[float64] `json:"value,omitzero"`
	// Phases are the steps it is measured in. Empty is all.
	Phases []profile.Phase `json:"phases,omitempty"`
}

// Outcome tells what became of a recommendation in a later capture.
type Outcome struct {
	ID string `json:"id"`
	// Applied is known for changes that leave a signature in the capture or in the launch command.
	Applied profile.Optional[bool] `json:"applied,omitzero"`
	Moved   profile.Optional[bool] `json:"moved,omitzero"`
	Metric  profile.Term           `json:"metric"`
	// Before and After spell the metric with its unit, and are empty where it is unknown.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Synergy reports whether the joint gain exceeds the sum of its parts, as when two waits hide each other.
func (r *Result) Synergy() bool {
	var sum float64
	for i := range r.Recommendations {
		if one := &r.Recommendations[i]; one.joins() {
			sum += one.Gain.Value
		}
	}
	return r.Combined != nil && r.Combined.Gain > sum+1
}

// joins reports whether the recommendation is part of the joint replay.
func (r *Recommendation) joins() bool { return len(r.Changes) > 0 && r.Basis != BasisUpperBound }

// Result is the advice for a dataset.
type Result struct {
	// Recommendations is best first.
	Recommendations []Recommendation `json:"recommendations"`
	// Combined is one replay of all recommendations whose gain is not a mere bound.
	Combined *replay.Prediction `json:"combined_gain,omitempty"`
	Launch   *Review            `json:"launch,omitempty"`
}
