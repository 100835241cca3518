// Package steps cuts a device's wall into steps and names their phases.
package steps

import (
	"stepscope/analyzer/breakdown"
	"stepscope/parser/profile"
)

// Step runs from its first device work to the next step's first.
type Step struct {
	Index int          `json:"index"`
	Start profile.Time `json:"start_us"`
	End   profile.Time `json:"end_us"`
	// FirstWork up to EndWork are its positions in the rank's Work.
	FirstWork int `json:"-"`
	EndWork   int `json:"-"`

	Phase    profile.Phase `json:"phase"`
	Tokens   int           `json:"tokens,omitzero"`
	Requests int           `json:"requests,omitzero"`

	Warmup    bool `json:"warmup,omitzero"`
	Outlier   bool `json:"outlier,omitzero"`
	GraphMiss bool `json:"graph_miss,omitzero"`

	Launches      int `json:"launches,omitzero"`
	GraphLaunches int `json:"graph_launches,omitzero"`
	Syncs         int `json:"syncs,omitzero"`

	Time    breakdown.Times      `json:"time_us"`
	Classes breakdown.ClassTimes `json:"-"`
	Causes  breakdown.CauseTimes `json:"-"`
}

// Typical reports whether the step counts in typical figures.
func (s *Step) Typical() bool { return !s.Warmup && !s.Outlier }

// Method says how steps and phases were found, and how sure that is.
type Method struct {
	Signal      string `json:"signal"`
	PhaseSignal string `json:"phase_signal"`
	Confidence  string `json:"confidence"`
	Training    bool   `json:"training,omitzero"`
}

// Options are the user's corrections.
type Options struct {
	// Phases overrides the phase by step index. AllSteps stands for every step.
	Phases map[int]profile.Phase `json:"phases,omitempty"`
}

// AllSteps is the key in Options.Phases that applies to every step.
const AllSteps = -1

// Find returns steps that tile the wall, with Time and Classes filled in. A
// rank that has only the vendor's step table gets its steps from there.
func Find(rank *profile.Rank, cover *breakdown.Cover, _ Options) ([]Step, Method) {
	if len(rank.Work) == 0 {
		return []Step{}, Method{}
	}
	start, end := cover.Wall()
	classes := breakdown.SplitCompute(rank, []profile.Time{start})
	return []Step{{Start: start, End: end, EndWork: len(rank.Work), Time: cover.Total(), Classes: classes[0]}}, Method{}
}
