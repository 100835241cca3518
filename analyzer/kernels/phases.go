package kernels

import (
	"cmp"
	"maps"
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// PhaseStats holds counts and totals over the typical steps of one phase.
type PhaseStats struct {
	Steps   int
	Kernels []Stat
	// Operators covers HostSteps of them.
	HostSteps int
	Operators []Stat
}

// LoadStats is the part of a PhaseStats that steps with the same work make up.
type LoadStats struct {
	// Members are positions among the rank's steps.
	Members []int
	Stats   PhaseStats
}

// mostLoads bounds the parts of a phase, since each takes a pass over the steps.
const mostLoads = 16

func (r *Result) addPhases(rank *profile.Rank, found []steps.Step, kernelTypes, operatorTypes *grouping) {
	sum := func(members []int) PhaseStats {
		stats := PhaseStats{Steps: len(members)}
		if len(members) == 0 || len(rank.Work) == 0 {
			return stats
		}
		chosen := make([]bool, len(found))
		for _, i := range members {
			chosen[i] = true
		}
		stats.Kernels = selectRuns(rank, Device, runsIn(rank, Device, found, chosen)).totals(kernelTypes)
		stats.HostSteps = stats.Steps - dropAfterPhaseChange(found, chosen, stats.Steps)
		stats.Operators = selectRuns(rank, Host, runsIn(rank, Host, found, chosen)).totals(operatorTypes)
		return stats
	}
	var typical [profile.PhaseCount][]int
	for i := range found {
		if found[i].Typical() {
			typical[found[i].Phase] = append(typical[found[i].Phase], i)
		}
	}
	for phase, members := range typical {
		r.ByPhase[phase] = sum(members)
		if loads := splitByLoad(found, members); len(loads) > 1 && len(rank.Work) > 0 {
			for _, load := range loads {
				r.ByLoad[phase] = append(r.ByLoad[phase], LoadStats{load, sum(load)})
			}
		}
	}
}

// splitByLoad groups steps by token count and pools the rarest counts. A few prefill
// steps each stand alone, because a prompt's later chunks attend to more.
func splitByLoad(found []steps.Step, members []int) [][]int {
	if len(members) > 0 && len(members) <= mostLoads && found[members[0]].Phase == profile.PhasePrefill {
		return slices.Collect(slices.Chunk(members, 1))
	}
	byTokens := map[int][]int{}
	for _, i := range members {
		byTokens[found[i].Tokens] = append(byTokens[found[i].Tokens], i)
	}
	loads := slices.SortedFunc(maps.Values(byTokens), func(a, b []int) int { return cmp.Or(len(b)-len(a), a[0]-b[0]) })
	if len(loads) > mostLoads {
		loads = append(loads[:mostLoads-1], slices.Concat(loads[mostLoads-1:]...))
	}
	return loads
}

// dropAfterPhaseChange unchooses the steps in which a host that runs ahead may
// still be waiting for another phase's work, while others remain. It counts them.
func dropAfterPhaseChange(found []steps.Step, chosen []bool, count int) (dropped int) {
	const runAhead = 2
	for i := range found {
		other := func(step steps.Step) bool { return step.Phase != found[i].Phase }
		if chosen[i] && dropped < count-1 && slices.ContainsFunc(found[max(i-runAhead, 0):i], other) {
			chosen[i] = false
			dropped++
		}
	}
	return dropped
}
