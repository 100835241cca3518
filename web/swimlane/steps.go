package swimlane

import (
	"cmp"
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
	"stepscope/web/chart"
)

// Steps are those of the first rank that shows with a device timeline.
type Steps struct {
	// Step i runs from Edges[i] to Edges[i+1].
	Edges  []int64 `json:"edges"`
	Phases []int   `json:"phases"`
	Kept   []bool  `json:"kept"`
	// Slowest and Typical are among the kept steps, or -1.
	Slowest     int     `json:"slowest"`
	Typical     int     `json:"typical"`
	PhaseLabels []Label `json:"phaseLabels"`
}

func (a *Axis) steps(keep func(step int, phase profile.Phase) bool) Steps {
	wire := Steps{Edges: []int64{}, Phases: []int{}, Kept: []bool{}, Slowest: -1, Typical: -1}
	for phase := range profile.Phase(profile.PhaseCount) {
		label := Label{Paint: chart.Phase(phase)}
		if phase != profile.PhaseUnknown {
			label.Name = a.words.T("phase." + phase.String())
		}
		wire.PhaseLabels = append(wire.PhaseLabels, label)
	}
	for i, rank := range a.Ranks {
		if !rank.Has.Device || len(rank.Steps) == 0 {
			continue
		}
		var kept []*steps.Step
		wire.Edges = append(wire.Edges, int64(rank.Steps[0].Start-a.Members[i].Zero))
		for at := range rank.Steps {
			step := &rank.Steps[at]
			wire.Edges, wire.Phases = append(wire.Edges, int64(step.End-a.Members[i].Zero)), append(wire.Phases, int(step.Phase))
			if wire.Kept = append(wire.Kept, keep(at, step.Phase)); wire.Kept[at] {
				kept = append(kept, step)
			}
		}
		if len(kept) > 0 {
			wire.Slowest, wire.Typical = slices.MaxFunc(kept, steps.CompareLength).Index, typicalOf(kept).Index
		}
		break
	}
	return wire
}

// typicalOf returns the median step of the commonest phase.
func typicalOf(all []*steps.Step) *steps.Step {
	var byPhase [profile.PhaseCount][]*steps.Step
	for _, step := range all {
		if step.Typical() {
			byPhase[step.Phase] = append(byPhase[step.Phase], step)
		}
	}
	common := slices.MaxFunc(byPhase[:], func(a, b []*steps.Step) int { return cmp.Compare(len(a), len(b)) })
	if len(common) == 0 {
		common = all
	}
	return steps.Middle(common)
}
